// A scripted host with a timeline, and what its capture says.
#pragma once

#include <map>
#include <set>
#include <sstream>
#include <string>
#include <vector>

#include "core/scripted_host.hpp"
#include "frameledger/capture.hpp"
#include "frameledger/timeline.hpp"

inline constexpr TimelineOptions little{
    .spans = 16384, .frame_spans = 1024, .threads = 72, .thread_events = 2048, .names = 64};

template <class... Features>
using SmallRecorder = Recorder<FakeCpuClock, 4096, Timeline<little>, Scopes<4>, Features...>;

struct TableRow {
  int frame, thread, depth;
  std::string kind, label;
  std::uint64_t start_ns, duration_ns;
  int cut;
  std::string weight;
};

/// Reads a capture's CPU table, and requires it to keep the format's promises.
struct CpuCapture {
  explicit CpuCapture(std::string capture) : text(std::move(capture)) {
    const std::size_t table = text.find("\n\nframe\tthread\tdepth\tkind\tlabel\t");
    REQUIRE(table != std::string::npos);
    std::istringstream lines(text.substr(text.find('\n', table + 2) + 1));
    std::size_t count = 0;
    for (TableRow row; lines >> row.frame >> row.thread >> row.depth >> row.kind; ++count) {
      std::getline(lines.ignore(), row.label, '\t');
      lines >> row.start_ns >> row.duration_ns >> row.cut >> row.weight;
      frames[row.frame].push_back(row);
    }
    REQUIRE(count == counter("cpu_spans"));
    std::string fault;
    for (const auto& [frame, rows] : frames) fault += fault_in(rows);
    REQUIRE(fault == "");
  }

  std::size_t counter(const std::string& name) const {
    const std::size_t at = text.find(" " + name + "=", text.find("# frames="));
    return at == std::string::npos ? 0 : std::stoul(text.substr(at + name.size() + 2));
  }

  std::string thread_name(int thread) const {
    const std::size_t note = text.find("# thread_" + std::to_string(thread) + ":");
    REQUIRE(note != std::string::npos);
    const std::size_t name = text.find("name=", note) + 5;
    return text.substr(name, text.find('\n', name) - name);
  }

  /// A frame in short: "update 0+5 >load 1+3 | worker: job <0+2>", in milliseconds from its start.
  /// `<` and `>` mark the ends that were cut, and a `>` before a name each level of nesting.
  std::string story(int frame) const {
    const std::vector<TableRow>& rows = frames.at(frame);
    std::string told;
    int thread = rows[0].thread;
    for (const TableRow& row : rows) {
      if (row.depth == 0) continue;
      if (!told.empty()) told += ' ';
      if (row.thread != thread) told += "| " + thread_name(thread = row.thread) + ": ";
      told += fmt::format("{}{} {}{}+{}{}", std::string(row.depth - 1, '>'), row.label,
                          row.cut % 2 ? "<" : "", (row.start_ns - rows[0].start_ns) / ms,
                          row.duration_ns / ms, row.cut / 2 ? ">" : "");
    }
    return told;
  }

  int weight(int frame) const { return std::stoi(frames.at(frame)[0].weight); }

  std::string text;
  std::map<int, std::vector<TableRow>> frames;

 private:
  static std::string fault_in(const std::vector<TableRow>& rows) {
    const std::string where = " in frame " + std::to_string(rows[0].frame);
    if (rows[0].depth != 0) return "no row of depth 0" + where;
    std::uint64_t end_ns = rows[0].start_ns;
    std::set<int> threads;
    std::vector<std::pair<std::uint64_t, std::uint64_t>> room;  // left in each open span
    int thread = -1;
    for (const TableRow& row : rows) {
      if (row.depth == 0) {
        if (row.start_ns != end_ns || thread != -1) return "a stretch is out of place" + where;
        end_ns += row.duration_ns;
        continue;
      }
      if (row.thread != thread) room = {{rows[0].start_ns, end_ns}};
      if (row.thread != thread && !threads.insert(thread = row.thread).second) {
        return "a thread's rows are apart" + where;
      }
      if (row.depth > std::ssize(room)) return "a span has no parent" + where;
      room.resize(row.depth);
      if (row.start_ns < room.back().first || row.start_ns + row.duration_ns > room.back().second) {
        return "a span overlaps a sibling, or leaves its parent" + where;
      }
      room.back().first = row.start_ns + row.duration_ns;
      room.emplace_back(row.start_ns, row.start_ns + row.duration_ns);
    }
    return "";
  }
};

template <class RecorderType = SmallRecorder<>>
struct TimelineHost : ScriptedHost<RecorderType> {
  void scope(Name name, std::uint64_t ns) {
    const Scope open(this->recorder, name);
    this->spend(ns);
  }

  /// The frame is `ns` long, and has `scopes` scopes.
  void busy_frame(std::uint64_t ns, int scopes) {
    this->frame_of([&] {
      for (int index = 0; index < scopes; ++index) {
        FRAMELEDGER_SCOPE("work");
        this->spend(ns / scopes);
      }
    });
  }

  CpuCapture capture() {
    this->recorder.stop();
    std::string text;
    REQUIRE(render_capture([&](std::string_view piece) { text += piece; }, this->recorder));
    return CpuCapture(text);
  }
};
