#include "actors/testing/test_file.hpp"

#include "actors/testing/case_reader.hpp"
#include "actors/testing/test_values.hpp"
#include "config/encodings.hpp"
#include "messages/json_writer.hpp"

namespace weir::testing {
namespace {

using config::Names;
using config::Option;
using config::Section;
using config::Tree;

constexpr int64_t most_partitions = 1024;

TopicSettings read_topic(const Option& option) {
  Section section(option);
  TopicSettings topic;
  topic.partitions =
      static_cast<int32_t>(section["partitions"].integer(1, most_partitions).value_or(1));
  topic.missing = section["missing"].boolean().value_or(false);
  topic.compacted = section["compacted"].boolean().value_or(false);
  if (const auto size = section["max-size"].size()) topic.max_bytes = static_cast<size_t>(*size);
  topic.retention = section["retention"].duration().value_or(forever);
  section.finish();
  return topic;
}

DriverOptions read_driver_options(Section& top) {
  DriverOptions options{.start_time = read_time(top["start"]).value_or(default_start_time)};
  for (const Option& topic : top["topics"].entries())
    options.topics[topic.name()] = read_topic(topic);
  return options;
}

Names read_overrides(const Option& set) {
  Names overrides;
  for (const Option& entry : set.dotted_entries()) {
    if (const auto value = entry.verbatim()) overrides.push_back(entry.name() + '=' + *value);
  }
  return overrides;
}

/// The config's own mistakes follow a line that says where it is named.
std::optional<Plan> load_one_job(const Option& config, const std::filesystem::path& file,
                                 const Names& overrides, const Names& jobs, const LoadConfig& load,
                                 std::string& config_mistakes) {
  try {
    Plan plan = load(file, overrides, jobs);
    spell_records_as_json(plan);
    if (plan.jobs.size() == 1) return plan;
    Names names;
    for (const JobPlan& job : plan.jobs) names.push_back(job.name);
    config.fail("has several jobs; add \"job:\" with " + config::alternatives(names));
  } catch (const ConfigError& error) {
    config.fail("cannot load " + excerpt(file.filename().string()));
    config_mistakes += fmt::format("\n{}", error.what());
  }
  return std::nullopt;
}

}  // namespace

std::vector<TestSuite> read_test_file(const std::filesystem::path& file, const LoadConfig& load) {
  config::Diagnostics diagnostics(file.string());
  std::optional<Tree> root = config::read_tree(file, diagnostics);
  if (!root) diagnostics.raise();
  if (root->shape != Tree::Shape::section || root->find("jobs") != nullptr) {
    diagnostics.add(root->where, R"(this is not a test file, which has "config:" and "cases:")");
    diagnostics.raise();
  }
  root->name = "test file";

  Section top(Option(&*root, diagnostics));
  const std::vector<Option> configs = top.required("config").items();
  const auto job = top["job"].text();
  const Names overrides = read_overrides(top["set"]);
  const DriverOptions options = read_driver_options(top);
  const Option defaults = top["defaults"];
  const Option cases = top.required("cases");
  top.finish();

  std::vector<TestSuite> suites;
  std::string config_mistakes;
  for (const Option& config : configs) {
    const auto name = config.text();
    auto plan = name ? load_one_job(config, file.parent_path() / *name, overrides,
                                    job ? Names{*job} : Names{}, load, config_mistakes)
                     : std::nullopt;
    if (!plan) continue;
    TestSuite& suite = suites.emplace_back(file.string(), configs.size() > 1 ? *name : "",
                                           std::move(*plan), options);
    suite.cases = read_cases(cases, defaults, suite, diagnostics);
  }
  if (diagnostics.empty()) return suites;
  try {
    diagnostics.raise();
  } catch (const ConfigError& own_mistakes) {
    throw ConfigError(own_mistakes.what() + config_mistakes);
  }
}

}  // namespace weir::testing
