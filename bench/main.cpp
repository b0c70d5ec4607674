#include <CLI/CLI.hpp>
#include <fstream>
#include <iostream>
#include <random>

#include "bench/bare_loop.hpp"
#include "bench/clicks.hpp"
#include "bench/kafka/admin.hpp"
#include "bench/kafka/producer.hpp"
#include "bench/observers.hpp"

namespace weir::bench {
namespace {

struct Options {
  Clicks clicks;
  std::string brokers;
  std::string file;
  std::string input;
  std::string output;
  std::vector<std::string> topics;
  std::string compression = "none";
  int partitions = 0;
  uint64_t number = 0;
};

void load(const Options& options) {
  Producer producer(options.brokers, options.output, "",
                    {{"compression.type", options.compression}});
  const int partitions = Admin(options.brokers).partition_count(options.output);
  options.clicks.send(producer, partitions, 0, options.clicks.count);
}

void load_lines(const Options& options) {
  Producer producer(options.brokers, options.output);
  const int partitions = Admin(options.brokers).partition_count(options.output);
  std::ifstream file(options.file);
  std::minstd_rand random(options.clicks.seed);
  for (std::string line; std::getline(file, line);)
    producer.send(line, static_cast<int32_t>(random() % partitions));
  producer.flush();
}

void recreate(const Options& options) {
  Admin admin(options.brokers);
  for (const std::string& topic : options.topics) {
    admin.delete_topic(topic);
    admin.create_topic(topic, options.partitions);
  }
}

CLI::App* with_clicks(CLI::App* command, Clicks& clicks) {
  command->add_option("--count", clicks.count, "How many clicks")->required();
  command->add_option("--seed", clicks.seed, "One seed always gives the same clicks");
  command->add_option("--duplicates", clicks.duplicate_share, "The share that repeat a click")
      ->check(CLI::Range(0.0, 1.0));
  command->add_option("--size", clicks.size, "Bytes in a click")->check(CLI::Range(0, 900'000));
  using enum Clicks::Shape;
  command->add_option("--shape", clicks.shape)
      ->transform(CLI::CheckedTransformer(std::map<std::string, Clicks::Shape>{
          {"plain", plain}, {"bare", bare}, {"nested", nested}, {"unicode", unicode}}));
  command->add_option("--users", clicks.users)->check(CLI::PositiveNumber);
  command->add_option("--topics", clicks.topics, "How many product topics")
      ->check(CLI::Range(1, 1000));
  command->add_option("--hot", clicks.hot_share, "The share that repeat one click")
      ->check(CLI::Range(0.0, 1.0));
  return command;
}

int run(int argc, char** argv) {
  Options options;
  CLI::App app("The tools behind bench/run");
  app.require_subcommand(1);
  app.option_defaults()->always_capture_default();
  const auto kafka_command = [&](const std::string& name, const std::string& description) {
    auto* command = app.add_subcommand(name, description);
    command->add_option("--brokers", options.brokers)
        ->envname("KAFKA_BOOTSTRAP_SERVERS")
        ->required();
    return command;
  };

  auto* command =
      with_clicks(app.add_subcommand("write", "Write clicks to a file"), options.clicks);
  command->add_option("file", options.file)->required();
  command->add_option("--from", options.number, "Leave out this many at the start");
  command->callback([&] { options.clicks.write(options.file, options.number); });

  command = with_clicks(kafka_command("load", "Send clicks to a topic"), options.clicks);
  command->add_option("topic", options.output)->required();
  command->add_option("--compression", options.compression);
  command->callback([&] { load(options); });

  command = kafka_command("load-lines", "Send a file's lines to a topic");
  command->add_option("file", options.file)->required()->check(CLI::ExistingFile);
  command->add_option("topic", options.output)->required();
  command->callback([&] { load_lines(options); });

  command = with_clicks(app.add_subcommand("expect", "Count the click job's outputs for clicks"),
                        options.clicks);
  command->callback([&] { std::cout << options.clicks.expected_outputs() << '\n'; });

  command = kafka_command("recreate", "Delete topics, and create them empty");
  command->add_option("--partitions", options.partitions)->required()->check(CLI::PositiveNumber);
  command->add_option("topics", options.topics)->required();
  command->callback([&] { recreate(options); });

  command = kafka_command("digest", "Count the committed records in topics, and hash their values");
  command->add_option("topics", options.topics)->required();
  command->callback([&] { print_digest(options.brokers, options.topics); });

  command = kafka_command("watch", "Keep printing how many records topics hold, committed or not");
  command->add_option("topics", options.topics)->required();
  command->callback([&] { watch_topics(options.brokers, options.topics); });

  command =
      with_clicks(kafka_command("latency", "Send clicks at a fixed rate, and time their outputs"),
                  options.clicks);
  command->add_option("--rate", options.number, "Clicks a second")
      ->required()
      ->check(CLI::PositiveNumber);
  command->add_option("input", options.input)->required();
  command->add_option("topics", options.topics)->required();
  command->callback([&] {
    print_latency(options.brokers, options.clicks, options.number, options.input, options.topics);
  });

  command = kafka_command("bare-loop", "Copy a topic exactly once, doing nothing else");
  command->add_option("input", options.input)->required();
  command->add_option("output", options.output)->required();
  command->callback([&] { run_bare_loop(options.brokers, options.input, options.output); });

  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? 0 : 2;
  }
  return 0;
}

}  // namespace
}  // namespace weir::bench

int main(int argc, char** argv) {
  try {
    return weir::bench::run(argc, argv);
  } catch (const std::exception& error) {
    std::cerr << "weir-bench: " << error.what() << '\n';
    return 1;
  }
}
