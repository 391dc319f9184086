// A name with the names of its parents, such as bloom > blur.
#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

namespace frameledger::analysis {

/// It shares its parents with its siblings and its copies, so its cost does not grow with depth.
class NamePath {
 public:
  /// No name yet. It serves as the parent of an outermost one.
  NamePath() = default;
  explicit NamePath(std::string_view name) : NamePath(NamePath().child(name)) {}
  NamePath child(std::string_view name) const {
    NamePath path;
    path.last_ = std::make_shared<const Link>(Link{
        last_, std::string(name), size() + 1, 31 * hash() + std::hash<std::string_view>()(name)});
    return path;
  }

  /// The innermost one.
  const std::string& name() const { return last_->name; }
  std::size_t size() const { return last_ ? last_->size : 0; }
  /// Outermost first.
  std::vector<std::string_view> names() const {
    std::vector<std::string_view> names(size());
    for (const Link* link = last_.get(); link != nullptr; link = link->parent.get()) {
      names[link->size - 1] = link->name;
    }
    return names;
  }

  std::size_t hash() const { return last_ ? last_->hash : 0; }
  bool operator==(const NamePath& other) const {
    if (size() != other.size() || hash() != other.hash()) return false;
    const Link* theirs = other.last_.get();
    for (const Link* ours = last_.get(); ours != theirs; ours = ours->parent.get()) {
      if (ours->name != theirs->name) return false;
      theirs = theirs->parent.get();
    }
    return true;
  }

 private:
  struct Link {
    std::shared_ptr<const Link> parent;
    std::string name;
    std::size_t size;
    std::size_t hash;
  };
  std::shared_ptr<const Link> last_;
};

}  // namespace frameledger::analysis
