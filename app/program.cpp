#include "app/program.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <csignal>

#include <CLI/CLI.hpp>

#include "actors/log.hpp"
#include "app/change_command.hpp"
#include "app/check_command.hpp"
#include "app/completion.hpp"
#include "app/exit_code.hpp"
#include "app/import_command.hpp"
#include "app/job_graph.hpp"
#include "app/key_command.hpp"
#include "app/man_page.hpp"
#include "app/replay_command.hpp"
#include "app/run_command.hpp"
#include "app/status_command.hpp"
#include "app/test_command.hpp"
#include "app/version.hpp"
#include "app/watch_commands.hpp"
#include "config/load.hpp"

// The whole command line is declared here, since CLI11 is slow to compile.

namespace weir {
namespace {

void add_list(CLI::App& command, const std::string& flag, const std::string& type,
              std::vector<std::string>& values, const std::string& purpose) {
  command.add_option(flag, values, purpose + "; repeat for more")
      ->type_name(type)
      ->allow_extra_args(false);
}

CLI::App& add_command(CLI::App& app, const std::string& name, const std::string& purpose,
                      ConfigArguments& config) {
  CLI::App& command = *app.add_subcommand(name, purpose);
  command.add_option("CONFIG", config.file, "A YAML or INI file")->required();
  command.add_option("--set", config.overrides, "Override a key of the config")
      ->type_name("a.b.c=VALUE")
      ->allow_extra_args(false);
  add_list(command, "--job", "NAME", config.jobs, "Take this job only");
  return command;
}

void add_run(CLI::App& app, RunArguments& arguments) {
  CLI::App& run = add_command(app, "run", "Run a node with every enabled job", arguments.config);
  run.add_option("--state-dir", arguments.state_dir, "Where state lives (default ./weir-state)")
      ->type_name("DIR");
  auto* until_end = run.add_flag("--until-end", arguments.until_end,
                                 "Stop once the input, as it stands now, is committed");
  auto* drain = run.add_flag("--drain", arguments.kafka.drain,
                             "Bring all shards to one position, for an upgrade, and stop");
  run.add_flag("--create-topics", arguments.kafka.create_topics,
               "Create missing source and fixed sink topics");
  auto* input = run.add_option("--input", arguments.inputs,
                               "Use no broker: feed a source from a file (- is standard input, "
                               "gzip works); repeat for more")
                    ->type_name("STEP=FILE")
                    ->allow_extra_args(false);
  auto* output = run.add_option("--output-dir", arguments.output_dir,
                                "With --input: topic t is appended to DIR/t.jsonl")
                     ->type_name("DIR");
  drain->excludes(until_end, input);
  input->needs(output);
  output->needs(input);
  run.add_option("--summary", arguments.summary,
                 "Write the ledger as JSON at exit (- is standard output)")
      ->type_name("FILE");
  run.callback([&] { run_command(arguments); });
}

CLI::App& add_change(CLI::App& app, const std::string& name, const std::string& purpose,
                     ChangeArguments& arguments) {
  CLI::App& command = add_command(app, name, purpose, arguments.config);
  add_list(command, "--drop-state", "STEP", arguments.change.drop_state,
           "Discard a keyed step's state");
  command.add_flag("--force", arguments.change.force,
                   "Change the plan though shards stand at different positions");
  command.add_flag("--yes,-y", arguments.yes, "Do not ask before changing anything");
  return *command.callback([&] { change_command(arguments); });
}

CLI::Option* add_node_option(CLI::App& command, std::string& node) {
  return command
      .add_option("--node", node, "The HTTP address of any node (default: the config's node.http)")
      ->type_name("HOST:PORT");
}

void add_top(CLI::App& app, TopArguments& arguments) {
  CLI::App& top = add_command(app, "top", "Watch a running job's rates and lag", arguments.config);
  top.get_option("CONFIG")->required(false);
  add_node_option(top, arguments.node);
  top.add_flag("--once", arguments.once, "Print once, as when the output is no terminal");
  top.callback([&] { top_command(arguments); });
}

void add_tap(CLI::App& app, TapArguments& arguments) {
  CLI::App& tap =
      add_command(app, "tap", "Print a sample of the events on a port", arguments.config);
  tap.get_option("CONFIG")->required(false);
  tap.add_option("STEP", arguments.port, "STEP or STEP.PORT; it may be given alone");
  add_node_option(tap, arguments.node);
  tap.add_option("--rate", arguments.rate,
                 "The most events a second from each node, up to 4000 (default 100)")
      ->type_name("N")
      ->check(CLI::Range(1, 4000).description(""));
  tap.add_option("--count,-n", arguments.count, "Stop after this many events")
      ->type_name("N")
      ->check(CLI::PositiveNumber.description(""));
  tap.callback([&] {
    if (arguments.port.empty()) std::swap(arguments.port, arguments.config.file);
    if (arguments.port.empty()) throw CLI::RequiredError("STEP");
    tap_command(arguments);
  });
}

CLI::App& add_key_command(CLI::App& state, const std::string& name, const std::string& purpose,
                          KeyArguments& arguments) {
  CLI::App& command = add_command(state, name, purpose, arguments.config);
  command.add_option("STEP", arguments.step, "A dedup step")->required();
  // As a plain list, CLI11 would read the one part [1,2] as two.
  command.add_option("KEYPART", arguments.parts, "Each part of the key, in order")
      ->required()
      ->expected(1000, -1)
      ->take_all()
      ->allow_extra_args(false);
  add_node_option(command, arguments.node);
  command.add_flag("--json", arguments.json, "Write JSON");
  return *command.callback([&] { key_command(arguments); });
}

void add_check(CLI::App& app, CheckArguments& arguments) {
  CLI::App& check = add_command(app, "check", "Report every mistake in a config", arguments.config);
  check.add_flag("--connect", arguments.connect,
                 "Also try topics, permissions and limits on Kafka");
  check
      .add_option("--rate", arguments.rate,
                  "Size dedup's disk and memory for this many new keys a second")
      ->check(CLI::Range(1e-3, 1e9).description(""))
      ->type_name("N");
  check.callback([&] { check_command(arguments); });
}

void add_import(CLI::App& state, ImportArguments& arguments) {
  CLI::App& import = add_command(
      state, "import", "Seed a stopped job's keys from an old job's output", arguments.config);
  import.add_option("STEP", arguments.step, "A dedup step")->required();
  add_list(import, "--topic", "TOPIC", arguments.topics, "Read this topic");
  add_list(import, "--file", "FILE", arguments.files, "Read this file");
  import.add_option("--key", arguments.key, "The key's parts, if not as in the step")
      ->type_name("EXPRESSION");
  import.add_option("--where", arguments.where, "Take only these records")->type_name("CONDITION");
  import
      .add_option("--time", arguments.time, "When a key was seen (default: the record's timestamp)")
      ->type_name("EXPRESSION");
  import.add_option("--since", arguments.since, "Start topics at a time, or an age such as 6h")
      ->type_name("WHEN");
  import.add_flag("--as-source", arguments.as_source,
                  "The records are in the source's format, and not JSON");
  import.add_option("--state-dir", arguments.state_dir, "Where to keep the local copy of state")
      ->type_name("DIR");
  import.callback([&] { import_command(arguments); });
}

void add_replay(CLI::App& app, ReplayArguments& arguments) {
  CLI::App& replay =
      add_command(app, "replay", "Send dead letters back through their job", arguments.config);
  add_list(replay, "--reason", "REASON", arguments.request.reasons,
           "Only letters with this reason");
  add_list(replay, "--step", "STEP", arguments.request.steps, "Only letters from this step");
  replay
      .add_option("--since", arguments.since,
                  "Only letters from a time on, or up to an age such as 2h")
      ->type_name("WHEN");
  replay.add_option("--until", arguments.until, "Only letters before then")->type_name("WHEN");
  replay.add_flag("--dry-run", arguments.request.dry_run, "Only say what would be sent");
  replay.callback([&] { replay_command(arguments); });
}

CommandHelp help_of(const CLI::App& command) {
  CommandHelp help{command.get_name(), command.get_description()};
  for (const CLI::Option* option : command.get_options()) {
    if (option->get_positional()) {
      help.arguments.push_back({option->get_name(), option->get_description(),
                                option->get_required(), option->get_expected_max() > 1});
    } else if (option != command.get_help_ptr() || command.get_parent() == nullptr) {
      const bool is_flag = option->get_items_expected_max() == 0;
      help.options.push_back({CLI::detail::split(option->get_name(false, true), ','),
                              is_flag ? "" : option->get_type_name(), option->get_description()});
    }
  }
  const auto is_listed = [](const CLI::App* inner) { return !inner->get_group().empty(); };
  for (const CLI::App* inner : command.get_subcommands(is_listed))
    help.commands.push_back(help_of(*inner));
  return help;
}

/// The build and the shells call these, so --help does not list them.
void add_self_description(CLI::App& app) {
  app.add_subcommand("man-page")->group("")->callback([&] {
    fmt::print("{}", man_page(help_of(app)));
  });
  app.add_subcommand("complete")
      ->group("")
      ->add_option_function<std::string>("--line", [&](const std::string& line) {
        fmt::print("{}", completions(help_of(app), line));
      });
}

int dispatch(int argc, char** argv, const std::vector<StepType>& step_types) {
  CLI::App app("Deduplicates, routes and joins Kafka streams, exactly once.", "weir");
  app.set_version_flag("--version", version_text, "Print the versions of weir and its libraries");
  app.require_subcommand(1);
  app.fallthrough();

  LogLevel log_level = LogLevel::info;
  const std::map<std::string, LogLevel> levels{{"debug", LogLevel::debug},
                                               {"info", LogLevel::info},
                                               {"warning", LogLevel::warning},
                                               {"error", LogLevel::error}};
  app.add_option("--log-level", log_level, "The least that is logged (default info)")
      ->transform(CLI::CheckedTransformer(levels, CLI::ignore_case).description(""))
      ->type_name("debug|info|warning|error");
  app.parse_complete_callback([&] { start_logging(log_level); });

  const ConfigArguments config{.step_types = step_types};
  RunArguments run{config};
  add_run(app, run);
  CheckArguments check{config};
  add_check(app, check);

  std::vector<std::string> test_files;
  bool tests_pass = true;
  app.add_subcommand("test", "Run job tests, with a fake clock and no broker")
      ->callback([&] { tests_pass = test_command(test_files, step_types); })
      ->add_option("FILE", test_files, "A YAML file of test cases")
      ->required();

  StatusArguments status{config};
  CLI::App& status_app =
      add_command(app, "status", "Show each job's nodes, shards and lag", status.config);
  status_app.callback([&] { status_command(status); })
      ->add_flag("--json", status.json, "Write JSON");
  add_node_option(status_app, status.node);
  TopArguments top{config};
  add_top(app, top);
  TapArguments tap{config};
  add_tap(app, tap);
  ConfigArguments graph = config;
  std::string language;
  add_command(app, "graph", "Draw each job", graph)
      .callback([&] {
        fmt::print("{}", (language == "dot" ? draw_dot : draw_mermaid)(load(graph).jobs));
      })
      ->add_option("--format", language, "The drawing's language (default mermaid)")
      ->type_name("mermaid|dot")
      ->transform(CLI::IsMember({"mermaid", "dot"}, CLI::ignore_case).description(""));

  CLI::App& state = *app.add_subcommand("state", "Look up or change a dedup step's keys");
  state.require_subcommand(1);
  KeyArguments why{config};
  add_key_command(state, "why", "Say whether a key is held, since when and until when", why)
      .add_option("--state-dir", why.state_dir, "Read a stopped node's directory")
      ->type_name("DIR")
      ->excludes("--node");
  KeyArguments forget{config, true};
  add_key_command(state, "forget", "Let a key's next event pass", forget);
  ImportArguments import{config};
  add_import(state, import);
  ReplayArguments replay{config};
  add_replay(app, replay);

  ChangeArguments upgrade{config};
  add_change(app, "upgrade", "Give a stopped job this config's inputs, route and keys", upgrade);
  ChangeArguments reset{config, {.is_reset = true}};
  add_change(app, "reset", "Move a stopped job's positions, or confirm them", reset)
      .add_option(
          "--to", reset.to,
          "earliest, latest, an ISO 8601 time, an age such as 2h, or group:NAME (default: stay)")
      ->type_name("WHERE");

  add_self_description(app);

  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? 0 : exit_bad_usage;
  }
  return tests_pass ? 0 : exit_failed;
}

/// Or a file would take a closed stream's number. Each is opened the wrong way, so use still fails.
void reserve_standard_streams() {
  for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
    if (fcntl(stream, F_GETFD) < 0) open("/dev/null", stream == STDIN_FILENO ? O_WRONLY : O_RDONLY);
  }
}

}  // namespace
}  // namespace weir

int weir::run_program(int argc, char** argv, const std::vector<StepType>& step_types) {
  reserve_standard_streams();
  std::signal(SIGPIPE, SIG_IGN);
  try {
    const int code = dispatch(argc, argv, step_types);
    if (std::fflush(stdout) != 0 || std::ferror(stdout) != 0) throw lost_output();
    return code;
  } catch (const ConfigError& mistakes) {
    std::fprintf(stderr, "%s\n", mistakes.what());
    return exit_bad_usage;
  } catch (const Failure& failure) {
    return report_failure(failure);
  } catch (const std::exception& error) {
    return report_failure({Remedy::halt, "{}", error.what()});
  }
}
