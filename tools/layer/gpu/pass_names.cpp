#include "layer/gpu/pass_names.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace frameledger::layer {
namespace {

/// Further passes of one shape share the last name.
constexpr std::size_t most_twins = 32;
constexpr std::size_t targets_remembered = 8;

/// One shader that is dispatched in several command buffers in a row is one pass, run again.
bool repeats(const UnlabelledPass& pass, const UnlabelledPass& before) {
  return pass.dispatches != 0 && before.dispatches != 0 && pass.pipeline == before.pipeline;
}

}  // namespace

bool PassNames::Twin::drew_to(TargetId target) const {
  return std::find(targets.begin(), targets.end(), target) != targets.end();
}

void PassNames::assign(FrameWork& work, PassLabels& labels, const Targets& targets) {
  ++frame_;
  unnamed_.clear();
  const std::vector<UnlabelledPass>& passes = work.unlabelled;
  const auto is_repeat = [&](std::size_t at) {
    return at != 0 && repeats(passes[at], passes[at - 1]);
  };
  for (std::size_t at = 0; at < passes.size(); ++at) {
    const UnlabelledPass& pass = passes[at];
    if (pass.event == UnlabelledPass::continued || is_repeat(at)) continue;
    if (shapes_.size() == PassLabels::capacity && !shapes_.contains(pass.target.shape)) continue;
    unnamed_.push_back({&pass, &shapes_[pass.target.shape], &work.events[pass.event].label});
  }

  // The surest evidence first. The pipeline counts for more than the image, since passes swap
  // those.
  using Pass = const UnlabelledPass&;
  name_where([](Pass pass, const Twin& twin) {
    return pass.pipeline == twin.pipeline && twin.drew_to(pass.target.id);
  });
  name_where([](Pass pass, const Twin& twin) { return pass.pipeline == twin.pipeline; });
  name_where([](Pass pass, const Twin& twin) { return twin.drew_to(pass.target.id); });
  name_where([&](Pass /*pass*/, const Twin& twin) {
    const TargetId latest = twin.targets.back();
    return latest.image != TargetId::window && !targets.exists(latest);
  });
  add_twins(labels);

  for (std::size_t at = 0; at < passes.size(); ++at) {
    if (is_repeat(at))
      work.events[passes[at].event].label = work.events[passes[at - 1].event].label;
  }
}

/// Pairs each pass with the first twin that matches, and has not yet been seen in this frame.
template <class Matches>
void PassNames::name_where(Matches matches) {
  auto left = unnamed_.begin();
  for (const Unnamed& unnamed : unnamed_) {
    const auto twin = std::find_if(unnamed.twins->begin(), unnamed.twins->end(), [&](Twin& each) {
      return each.seen_in_frame != frame_ && matches(*unnamed.pass, each);
    });
    if (twin != unnamed.twins->end()) {
      name_as(*twin, unnamed);
    } else {
      *left++ = unnamed;
    }
  }
  unnamed_.erase(left, unnamed_.end());
}

void PassNames::name_as(Twin& twin, const Unnamed& unnamed) const {
  *unnamed.label = twin.label;
  twin.seen_in_frame = frame_;
  twin.pipeline = unnamed.pass->pipeline;
  if (twin.drew_to(unnamed.pass->target.id)) return;
  if (twin.targets.size() == targets_remembered) twin.targets.erase(twin.targets.begin());
  twin.targets.push_back(unnamed.pass->target.id);
}

/// They are numbered by the age of their images, which holds from run to run though passes move.
void PassNames::add_twins(PassLabels& labels) {
  std::stable_sort(unnamed_.begin(), unnamed_.end(), [](const Unnamed& a, const Unnamed& b) {
    return a.pass->target.id.image < b.pass->target.id.image;
  });
  for (const Unnamed& unnamed : unnamed_) {
    Twins& twins = *unnamed.twins;
    if (twins.size() == most_twins) {
      *unnamed.label = twins.back().label;
      continue;
    }
    std::string name = name_of(unnamed.pass->target.shape);
    if (!twins.empty()) name += fmt::format(" #{}", twins.size() + 1);
    Twin twin{.label = labels.intern(name)};
    name_as(twin, unnamed);
    twins.push_back(std::move(twin));
  }
}

}  // namespace frameledger::layer
