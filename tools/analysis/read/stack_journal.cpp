#include "analysis/read/stack_journal.hpp"

#include <fmt/format.h>

#include <cstdlib>
#include <fstream>
#include <map>
#include <string>
#include <utility>

namespace frameledger::analysis {
namespace {

constexpr std::string_view counters_start = "# frames=";

/// Hands on the capture, with `rewrite(line)` in place of each line up to its counters.
Result render_with_head(const RenderText& render,
                        const std::function<std::string(const std::string&)>& rewrite,
                        const Sink& put) {
  std::string line;
  bool is_in_head = true;
  const Result rendered = render([&](std::string_view piece) {
    while (is_in_head) {
      const std::size_t end = piece.find('\n');
      line += piece.substr(0, end);
      if (end == std::string_view::npos) return;
      is_in_head = !line.starts_with(counters_start);
      put(rewrite(std::exchange(line, {})) + '\n');
      piece.remove_prefix(end + 1);
    }
    put(piece);
  });
  return rendered && is_in_head ? Result{Error::cannot_read} : rendered;
}

std::string with_note(std::string_view note, std::string_view counters) {
  return fmt::format("# stacks: {}\n{}", note, counters);
}

class Journal {
 public:
  explicit Journal(const std::filesystem::path& path) : input_(path, std::ios::binary) {}

  /// Takes the capture's lines up to its counters, and gives what stands in their place.
  std::string extended(const std::string& line) {
    if (line.starts_with("# process: ")) process_ = line;
    if (!line.starts_with(counters_start)) return line;
    frames_ = std::atoll(line.c_str() + counters_start.size());
    for_each_line([this](char kind, std::string_view text) {
      ++counts_[kind];
      last_[kind] = text;
      return true;
    });
    if (!process_.starts_with("# process: pid=" + last_[journal_line::process] + ' ') ||
        counts_[journal_line::note] == 0) {
      return line;
    }
    has_tables_ = true;
    return fmt::format("{} stack_functions={} stacks={} stack_samples={}{}",
                       with_note(last_[journal_line::note], line), counts_[journal_line::function],
                       counts_[journal_line::stack], counts_[journal_line::sample],
                       last_[journal_line::counters]);
  }

  Result write_tables(const Sink& put) {
    if (!has_tables_) return {};
    const bool is_whole =
        write_table(journal_line::function, "function\tname\tlibrary\toffset\tfile", put) &&
        write_table(journal_line::stack, "stack\tcaller\tfunction\tline", put) &&
        write_table(journal_line::sample,
                    "frame\tstack\ttid\tthread_name\trole\tactivity\tin_wait\tstart_ns\t"
                    "duration_ns\tsamples\tdue_ns\tusual_ns",
                    put);
    return {is_whole ? Error::none : Error::cannot_read};
  }

 private:
  /// Until `visit` returns false. A frame that has not ended has samples, but no row.
  void for_each_line(const std::function<bool(char, std::string_view)>& visit) {
    input_.clear();
    input_.seekg(0);
    for (std::string line; std::getline(input_, line) && !input_.eof() && line.size() >= 2;) {
      if (line[0] == journal_line::sample && std::atoll(line.c_str() + 2) >= frames_) continue;
      if (!visit(line[0], std::string_view(line).substr(2))) return;
    }
  }

  /// Only the rows that were counted: more may have come since.
  bool write_table(char wanted, std::string_view header, const Sink& put) {
    constexpr std::size_t piece_bytes = std::size_t{1} << 16;
    std::string piece = fmt::format("\n{}\n", header);
    std::int64_t left = counts_[wanted];
    for_each_line([&](char kind, std::string_view text) {
      if (left == 0 || kind != wanted) return left != 0;
      (piece += text) += '\n';
      if (piece.size() >= piece_bytes) put(std::exchange(piece, {}));
      return --left != 0;
    });
    put(piece);
    return left == 0;
  }

  std::ifstream input_;
  std::string process_;
  std::int64_t frames_ = 0;
  bool has_tables_ = false;
  std::map<char, std::int64_t> counts_;
  std::map<char, std::string> last_;
};

}  // namespace

Result render_with_note(const RenderText& render, std::string_view note, const Sink& put) {
  const auto rewrite = [note](const std::string& line) {
    return line.starts_with(counters_start) ? with_note(note, line) : line;
  };
  return render_with_head(render, rewrite, put);
}

Result render_with_stacks(const RenderText& render, const std::filesystem::path& journal_path,
                          const Sink& put) {
  Journal journal(journal_path);
  const Result rendered = render_with_head(
      render, [&](const std::string& line) { return journal.extended(line); }, put);
  return rendered ? journal.write_tables(put) : rendered;
}

}  // namespace frameledger::analysis
