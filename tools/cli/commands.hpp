// What each command does, once its arguments are parsed. Each returns an exit status, and throws
// `analysis::Error` for a bad file.
#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "analysis/read/read.hpp"

namespace frameledger::run {
struct Options;
struct Outcome;
}  // namespace frameledger::run

namespace frameledger::cli {

inline constexpr int exit_done = 0;
inline constexpr int exit_failed = 1;
inline constexpr int exit_usage = 2;
inline constexpr int exit_gate_tripped = 3;

/// How a result is printed. With none of these, it is one screen of text.
struct PrintOptions {
  bool full = false;
  bool json = false;
  bool markdown = false;
};

struct AnalyzeOptions {
  std::filesystem::path file;
  analysis::ReadOptions read;
  std::optional<double> refresh_hz;
  std::vector<std::string> budgets;
  PrintOptions print;
};
/// Prints the summary of a file, or of a folder of runs: `analyze({.file = path})`.
int analyze(const AnalyzeOptions& options);

struct CompareOptions {
  std::filesystem::path base;
  std::filesystem::path changed;
  analysis::ReadOptions read;
  std::vector<std::string> limits;
  PrintOptions print;
};
int compare(const CompareOptions& options);

struct ReportOptions {
  std::filesystem::path file;
  std::filesystem::path changed;  ///< If not empty, `file` is the base that it is compared with.
  std::filesystem::path output;
  analysis::ReadOptions read;
  std::optional<double> refresh_hz;
};
int report(const ReportOptions& options);

struct ExportOptions {
  std::filesystem::path file;
  std::filesystem::path output;
  analysis::ReadOptions read;
  std::string format;            ///< `trace` or `csv`.
  std::string table = "frames";  ///< Or `spans`, for CSV.
};
int export_capture(const ExportOptions& options);

/// Captures a program, and prints the summary. Linux only.
int run_program(const run::Options& options, const PrintOptions& print);
/// The capture alone. `place` stands before each line of progress.
run::Outcome capture_program(const run::Options& options, const std::string& place);

struct VersusOptions {
  std::string base;  ///< A line for the shell, like the next.
  std::string changed;
  double runs = 5;
  std::filesystem::path folder;  ///< Empty for a new one in the current folder.
  CompareOptions compare;
};
/// Captures two programs in turn, and compares them. Linux only.
int versus(const VersusOptions& options, const run::Options& each_run);

/// What is wrong with the text of --warmup, if anything.
std::string check_warmup(const std::string& text);
/// With this program's whole path, since Steam has a PATH of its own.
std::string steam_launch_options();
int mark(const std::string& name);

/// Runs a command, and turns what it throws into a message and an exit status.
int run_reporting_errors(const std::function<int()>& command);

}  // namespace frameledger::cli
