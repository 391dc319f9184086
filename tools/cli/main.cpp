// The command line. CLI11 is slow to compile, so the commands themselves are in commands.cpp.
#include <CLI/CLI.hpp>
#include <memory>

#include "analysis/error.hpp"
#include "analysis/text.hpp"
#include "cli/commands.hpp"
#include "cli/terminal.hpp"
#include "run/run.hpp"

namespace frameledger::cli {
namespace {

struct Subcommand {
  CLI::App* parser = nullptr;
  std::function<int()> run;  ///< Called after the parse. Returns the exit status.
};

/// Unlike CLI11's own numbers, these refuse `nan` and read the same in every locale.
template <class Target>
CLI::Option* add_number(CLI::App& parser, const std::string& name, const std::string& unit,
                        Target& target, int least, int most, const std::string& help) {
  const auto store = [&target, name, least, most](const std::string& text) {
    const std::optional<double> value = analysis::to_decimal(text);
    if (!value || !(*value >= least && *value <= most)) {
      throw CLI::ValidationError(name, "give a number from " + std::to_string(least) + " to " +
                                           std::to_string(most) + ", not " +
                                           analysis::quote_cell(text));
    }
    target = *value;
  };
  return parser.add_option_function<std::string>(name, store, help)->type_name(unit);
}

CLI::Option* add_path(CLI::App& parser, const std::string& name, std::filesystem::path& target,
                      const std::string& help) {
  const auto store = [&target](const std::string& text) {
    target = std::u8string(text.begin(), text.end());  // or Windows would not take it as UTF-8
  };
  return parser.add_option_function<std::string>(name, store, help)->type_name("PATH");
}

void add_read_options(CLI::App& parser, analysis::ReadOptions& options) {
  parser.add_flag("--partial", options.partial, "Read what is sound in an incomplete capture");
  parser.add_option("--process", options.process, "Pick one stream of a PresentMon file")
      ->type_name("NAME|PID");
  add_number(parser, "--skip", "SECONDS", options.skip_seconds, 0, 100'000'000,
             "Leave out the start, such as a loading screen");
  parser
      .add_option("--from", options.range.from,
                  "Start at 12.5 (seconds), -10 (before the end), boss (a mark) or boss-5")
      ->type_name("TIME|MARK");
  parser.add_option("--to", options.range.to, "End there, in the same forms")
      ->type_name("TIME|MARK");
}

void add_input(CLI::App& parser, std::filesystem::path& file, analysis::ReadOptions& options) {
  add_path(
      parser, "FILE", file,
      "A capture, another tool's log, or - for a pipe. Except for export, also a folder of runs")
      ->required();
  add_read_options(parser, options);
  const auto store = [&options](const std::string& build) { options.expect_build = build; };
  parser
      .add_option_function<std::string>("--expect-build", store,
                                        "Refuse a capture of another build")
      ->type_name("ID");
}

void add_refresh_rate(CLI::App& parser, std::optional<double>& refresh_hz) {
  add_number(parser, "--refresh-hz", "HZ", refresh_hz, 1, 10'000, "The display's refresh rate");
}

void add_print_options(CLI::App& parser, PrintOptions& options) {
  CLI::Option* full =
      parser.add_flag("--full", options.full, "Print all figures, not just one screen");
  CLI::Option* json = parser.add_flag("--json", options.json, "Print JSON");
  parser.add_flag("--markdown", options.markdown, "Print a comment for a pull request")
      ->excludes(json, full);
}

void add_compare_options(CLI::App& parser, CompareOptions& options) {
  add_print_options(parser, options.print);
  parser
      .add_option(
          "--fail-over", options.limits,
          "Exit 3 if the frames, or the pass, scope or counter NAME, grew by more than this")
      ->type_name("[NAME=]PERCENT")
      ->allow_extra_args(false);
}

Subcommand add_analyze(CLI::App& app) {
  const auto options = std::make_shared<AnalyzeOptions>();
  CLI::App& parser =
      *app.add_subcommand("analyze", "Say what limits the frame rate, and why frames stutter");
  add_input(parser, options->file, options->read);
  add_refresh_rate(parser, options->refresh_hz);
  add_print_options(parser, options->print);
  parser
      .add_option(
          "--budget", options->budgets,
          "Exit 3 if the p99 (or :mean, :p50, :max) of a phase, pass, scope or counter is over MS")
      ->type_name("NAME=MS")
      ->allow_extra_args(false);
  parser.footer(
      "Examples:\n"
      "  frameledger analyze game.tsv\n"
      "  frameledger analyze game.tsv --from stutter-5 --to stutter\n"
      "  frameledger analyze game.tsv --budget interval=16.7 --budget shadow:max=2\n"
      "  frameledger analyze presentmon.csv --process game.exe --json");
  return {&parser, [options] { return analyze(*options); }};
}

Subcommand add_compare(CLI::App& app) {
  const auto options = std::make_shared<CompareOptions>();
  CLI::App& parser = *app.add_subcommand("compare", "Say whether a change made the frames worse");
  add_path(parser, "BASE", options->base, "A capture from before, or a folder of them")->required();
  add_path(parser, "NEW", options->changed, "A capture from after, or a folder of them")
      ->required();
  add_read_options(parser, options->read);
  add_compare_options(parser, *options);
  parser.footer(
      "Examples:\n"
      "  frameledger compare before.tsv after.tsv\n"
      "  frameledger compare runs/main runs/branch --fail-over 2 --fail-over shadow=10");
  return {&parser, [options] { return compare(*options); }};
}

Subcommand add_report(CLI::App& app) {
  const auto options = std::make_shared<ReportOptions>();
  CLI::App& parser = *app.add_subcommand("report", "Write one self-contained HTML page");
  add_input(parser, options->file, options->read);
  add_path(parser, "NEW", options->changed, "A later capture or folder, to compare with FILE");
  add_path(parser, "-o,--output", options->output, "The page to write")->required();
  add_refresh_rate(parser, options->refresh_hz);
  parser.footer(
      "Examples:\n"
      "  frameledger report game.tsv -o game.html\n"
      "  frameledger report before.tsv after.tsv -o change.html");
  return {&parser, [options] { return report(*options); }};
}

Subcommand add_export(CLI::App& app) {
  const auto options = std::make_shared<ExportOptions>();
  CLI::App& parser = *app.add_subcommand("export", "Write a trace for Perfetto, or a CSV");
  add_input(parser, options->file, options->read);
  parser.add_option("--format", options->format, "Chrome trace JSON, or CSV")
      ->required()
      ->check(CLI::IsMember({"trace", "csv"}));
  parser
      .add_option("--table", options->table,
                  "For CSV: a row for each frame (the default) or GPU span")
      ->check(CLI::IsMember({"frames", "spans"}));
  add_path(parser, "-o,--output", options->output, "The file to write")->required();
  parser.footer(
      "Examples:\n"
      "  frameledger export game.tsv --format trace -o game.json\n"
      "  frameledger export game.tsv --format csv --table spans -o passes.csv");
  return {&parser, [options] { return export_capture(*options); }};
}

#ifdef FRAMELEDGER_HAS_RUN
template <class Target>
CLI::Option* add_frame_count(CLI::App& parser, const std::string& name, Target& target, int least,
                             const std::string& help, int most = 1'000'000'000) {
  const auto is_whole = [](const std::string& text) {
    return analysis::to_integer(text) ? ""
                                      : "give a whole number, not " + analysis::quote_cell(text);
  };
  return add_number(parser, name, "N", target, least, most, help)->check(is_whole);
}

/// Returns those that only the layer can follow.
std::vector<CLI::Option*> add_layer_options(CLI::App& parser, run::Options& options) {
  using layer::GpuDetail;
  const auto gpu_flag = [&](const char* name, GpuDetail detail, const char* help) {
    return parser.add_flag_callback(
        name, [&options, detail] { options.gpu = detail; }, help);
  };
  CLI::Option* no_gpu = gpu_flag("--no-gpu", GpuDetail::off, "Leave submissions untouched");
  CLI::Option* passes =
      gpu_flag("--passes", GpuDetail::passes, "Also time render passes and debug labels")
          ->excludes(no_gpu);
  CLI::Option* budget =
      add_number(parser, "--pass-budget", "PERCENT", options.budget_percent, 0, 100,
                 "GPU time that timing passes may add (1); 0 times all regardless")
          ->needs(passes);
  CLI::Option* one_in = add_frame_count(parser, "--gpu-one-in", options.gpu_one_in, 1,
                                        "Give GPU time to only one frame in N, chosen at random",
                                        layer::sparsest_gpu_one_in)
                            ->excludes(no_gpu, passes);
  const std::vector<std::string> calls(std::begin(layer::frame_boundary_names),
                                       std::end(layer::frame_boundary_names));
  const auto store_call = [&options, calls](const std::string& call) {
    options.boundary =
        layer::FrameBoundary(std::find(calls.begin(), calls.end(), call) - calls.begin());
  };
  CLI::Option* stacks = parser.add_flag("--stacks", options.stacks,
                                        "Name the functions behind slow frames, by tracing");
  add_number(parser, "--stacks-rate", "HZ", options.stacks_hz, 0, 1000,
             "Sample ordinary frames too, this many times a second")
      ->needs(stacks);
  return {stacks,
          no_gpu,
          passes,
          budget,
          one_in,
          parser
              .add_option_function<std::string>(
                  "--frame-end", store_call, "The call that ends a frame, for off-screen programs")
              ->type_name("CALL")
              ->check(CLI::IsMember(calls)),
          parser.add_option("--process", options.process, "Capture only programs of this name")
              ->type_name("NAME")};
}

/// Returns --seconds, --frames and --watch.
std::array<CLI::Option*, 3> add_length_options(CLI::App& parser, run::Options& options) {
  CLI::Option* seconds = add_number(parser, "--seconds", "N", options.seconds, 0, 100'000'000,
                                    "How long to capture (10)");
  CLI::Option* frames =
      add_frame_count(parser, "--frames", options.frames, 1, "How many frames to capture")
          ->excludes(seconds);
  parser.add_option("--warmup", options.warmup, "Frames to skip first (120), or seconds, as in 5s")
      ->type_name("N|Ns")
      ->check(check_warmup);
  CLI::Option* watch = add_number(parser, "--watch", "N", options.watch_seconds, 0, 1'000'000'000,
                                  "Seconds for the whole run, after which the program is killed");
  parser.add_flag("--concurrent", options.concurrent, "Start though another run is measuring");
  return {seconds, frames, watch};
}

/// CLI11 takes an argument such as `[a,b]` for a list, so the words after `--` are copied as typed.
void restore_command(const std::vector<std::string>& typed, std::vector<std::string>& command) {
  auto first = std::find(typed.begin(), typed.end(), "--");
  if (first == typed.end() || ++first == typed.end()) return;
  if (command.empty() || command.front() == *first) command.assign(first, typed.end());
}

Subcommand add_run(CLI::App& app, const std::vector<std::string>& typed) {
  const auto options = std::make_shared<run::Options>();
  CLI::App& parser = *app.add_subcommand("run", "Capture a Vulkan program, with no change to it");
  parser.add_option("PROGRAM", options->command, "The program and its arguments, after --")
      ->required();
  add_path(parser, "-o,--output", options->output, "The capture to write")->required();
  const auto [seconds, frames, watch] = add_length_options(parser, *options);
  CLI::Option* until_exit =
      parser
          .add_flag("--until-exit", options->until_exit,
                    "Record for as long as the program runs, and never end it")
          ->excludes(seconds, frames, watch);
  const std::vector<CLI::Option*> for_layer = add_layer_options(parser, *options);
  CLI::Option* control = add_path(parser, "--control", options->control,
                                  "Drive a program that embeds the library, with no layer")
                             ->excludes(frames, until_exit);
  for (CLI::Option* option : for_layer) control->excludes(option);
  const auto store_build = [options](const std::string& build) { options->expect_build = build; };
  parser
      .add_option_function<std::string>("--expect-build", store_build,
                                        "Refuse a capture or log of another build")
      ->type_name("ID");
  const auto print = std::make_shared<PrintOptions>();
  parser.add_flag("--full", print->full, "Print all figures, not just one screen");
  parser.footer(
      "Examples:\n"
      "  frameledger run --seconds 10 -o game.tsv -- ./game --level 3\n"
      "  frameledger run --frames 500 --passes -o cube.tsv -- vkcube\n"
      "  frameledger run --frame-end wait --warmup 10 -o bake.tsv -- ./light-baker\n"
      "  frameledger run --control emu.control --expect-build 3f9c2e1 -o emu.tsv -- ./emulator\n\n"
      "To record while you play, give Steam these launch options:\n  " +
      steam_launch_options());
  return {&parser, [options, print, typed] {
            restore_command(typed, options->command);
            if (options->command.empty()) throw analysis::UsageError("name a program, after --.");
            return run_program(*options, *print);
          }};
}

Subcommand add_versus(CLI::App& app) {
  const auto options = std::make_shared<VersusOptions>();
  const auto each_run = std::make_shared<run::Options>();
  CLI::App& parser = *app.add_subcommand("versus", "Run two builds in turn, and compare them");
  parser.add_option("BASE", options->base, "The command for the old build, in quotes")->required();
  parser.add_option("NEW", options->changed, "The command for the new build")->required();
  add_frame_count(parser, "--runs", options->runs, 1, "How often to run each (5)", 1000);
  add_path(parser, "-o,--output", options->folder, "A new folder for the captures (versus-N)");
  add_length_options(parser, *each_run);
  add_layer_options(parser, *each_run);
  add_compare_options(parser, options->compare);
  parser.footer(
      "Example:\n"
      "  frameledger versus --runs 5 --fail-over 3 'old/game --demo' 'new/game --demo'");
  return {&parser, [options, each_run] { return versus(*options, *each_run); }};
}

Subcommand add_mark(CLI::App& app) {
  const auto name = std::make_shared<std::string>();
  CLI::App& parser = *app.add_subcommand("mark", "Mark this moment in the capture that is running");
  parser.add_option("NAME", *name, "For --from and --to. By default mark1, mark2 and so on");
  parser.footer(
      "Bind it to a key in your desktop's settings, and press that just after a stutter:\n"
      "  frameledger mark\n"
      "  frameledger analyze game.tsv --from mark1-5 --to mark1");
  return {&parser, [name] { return mark(*name); }};
}
#endif

int parse_and_run(int argc, char** argv) {
  CLI::App app("Where the time of each frame went, on the CPU and on the GPU.", "frameledger");
  app.set_version_flag("--version", "frameledger " FRAMELEDGER_VERSION);
  app.require_subcommand(0, 1);
  const std::vector<Subcommand> commands = {
#ifdef FRAMELEDGER_HAS_RUN
      add_run(app, {argv, argv + argc}),
      add_mark(app),
      add_versus(app),
#endif
      add_analyze(app),
      add_compare(app),
      add_report(app),
      add_export(app),
  };
  app.footer(
      "Examples:\n"
#ifdef FRAMELEDGER_HAS_RUN
      "  frameledger run --seconds 10 -o game.tsv -- ./game\n"
#endif
      "  frameledger analyze game.tsv\n"
      "  frameledger compare before.tsv after.tsv --fail-over 3\n"
      "  frameledger report game.tsv -o game.html\n"
      "  frameledger COMMAND --help\n\n"
      "Exit status: 0 done, 1 missing or bad capture or failed run, 2 wrong usage,\n"
      "3 a regression or budget gate tripped.");

  try {
    app.parse(argc, argv);
  } catch (const CLI::Success& help_or_version) {
    return app.exit(help_or_version);
  } catch (const CLI::ParseError& error) {
    const std::vector<CLI::App*> chosen = app.get_subcommands();
    const std::string command = chosen.empty() ? "" : chosen.front()->get_name() + " ";
    const bool may_be_the_programs =
        command == "run " && dynamic_cast<const CLI::ExtrasError*>(&error) != nullptr;
    print_error(
        std::string(error.what()) +
        (may_be_the_programs ? "\nIf that is for your program, put -- before its name." : "") +
        "\nRun 'frameledger " + command + "--help' for the usage.");
    return exit_usage;
  }
  for (const Subcommand& command : commands) {
    if (command.parser->parsed()) return command.run();
  }
  std::fputs(app.help().c_str(), stderr);
  return exit_usage;
}

}  // namespace
}  // namespace frameledger::cli

int main(int argc, char** argv) {
  return frameledger::cli::run_reporting_errors(
      [=] { return frameledger::cli::parse_and_run(argc, argv); });
}
