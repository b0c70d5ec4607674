#include "config/load.hpp"

#include <charconv>

#include <fmt/format.h>

#include "config/cluster_settings.hpp"
#include "config/encodings.hpp"
#include "config/kafka_settings.hpp"
#include "config/plan_hash.hpp"
#include "config/stages.hpp"
#include "config/text.hpp"
#include "config/topic_name.hpp"
#include "config/topic_pattern.hpp"
#include "config/wiring.hpp"
#include "messages/json_writer.hpp"
#include "messages/replay.hpp"

namespace weir::config {
namespace {

constexpr int64_t max_threads = 1024;
constexpr int64_t max_shards = 1024;
constexpr int64_t least_memory = 64 << 20;
constexpr size_t shortest_token = 16;

HttpSettings read_http_settings(Section& node) {
  HttpSettings settings;
  if (const Option http = node["http"]) {
    settings.listen = http.is("off") ? std::nullopt : read_address(http);
    settings.is_default = false;
  }
  const Option token = node["http-token"];
  settings.token = token.text().value_or("");
  const auto is_visible = [](char c) { return c > ' ' && c <= '~'; };
  if (!settings.token.empty() && (settings.token.size() < shortest_token ||
                                  !std::ranges::all_of(settings.token, is_visible))) {
    token.fail(
        fmt::format("needs at least {} ASCII characters and no space; `openssl rand -hex 16` "
                    "makes one",
                    shortest_token));
  }
  return settings;
}

std::optional<double> read_share(const Option& option) {
  const auto text = option.text();
  if (!text) return std::nullopt;
  double percent = 0;
  const auto [end, error] = std::from_chars(text->data(), text->data() + text->size(), percent);
  if (error == std::errc{} && trim(end) == "%" && percent >= 0 && percent < 100)
    return percent / 100;
  option.fail("expected a share below 100%, such as 5%, not " + excerpt(*text));
  return std::nullopt;
}

NodeSettings read_node_settings(const Option& node) {
  Section section(node);
  NodeSettings settings;
  if (const auto directory = section["state-dir"].text()) settings.state_dir = *directory;
  if (const auto threads = section["threads"].integer(1, max_threads)) {
    settings.threads = static_cast<unsigned>(*threads);
  }
  if (const auto memory = section["memory"].size()) {
    if (*memory < least_memory) {
      section["memory"].fail(fmt::format("must be at least {}MiB", least_memory >> 20));
    }
    settings.memory = static_cast<size_t>(*memory);
  }
  settings.http = read_http_settings(section);
  section.finish();
  return settings;
}

struct Job {
  JobPlan plan;
  bool runs = false;
  Option group;  ///< Its `group-id`, or else the job itself.
  std::vector<Output> outputs;
};

Job read_job(const Option& option, const LoadOptions& options) {
  option.check_name();
  Section section(option);
  const Option group = section["group-id"];
  Job job{.plan = {.name = option.name()}, .group = group ? group : option};
  JobPlan& plan = job.plan;

  const bool enabled = section["enabled"].boolean().value_or(true);
  job.runs = options.jobs.empty() ? enabled : std::ranges::count(options.jobs, plan.name) > 0;
  plan.start_at_latest =
      section["start"].choice<bool>({{"earliest", false}, {"latest", true}}).value_or(false);
  plan.shards =
      static_cast<ShardId>(section["shards"].integer(1, max_shards).value_or(plan.shards));
  plan.commit_interval = section["commit-interval"].duration().value_or(plan.commit_interval);
  plan.dead_letter_limit = read_share(section["dead-letter-limit"]);

  plan.group_id = group ? group.text().value_or("") : plan.name;
  plan.changelog_topic = plan.group_id + std::string(changelog_suffix);
  if (group && (!is_legal_topic_name(plan.group_id + std::string(replay_suffix)) ||
                is_internal_topic(plan.group_id))) {
    group.fail(excerpt(plan.changelog_topic) +
               " cannot name the changelog topic; use up to 237 letters, digits, dots, dashes and "
               "underscores, with no leading __");
  }

  job.outputs = read_steps(section.required("steps"), options.step_types, plan);
  const Option dead_letter = section["dead-letter"];
  plan.dead_letter_topic =
      dead_letter ? dead_letter.topic().value_or("") : plan.name + ".dead-letter";
  if (plan.group_id.size() > longest_staged_group && has_stages(plan)) {
    job.group.fail(fmt::format("names this job's link topics, so it takes at most {} characters",
                               longest_staged_group));
  }
  job.outputs.push_back({plan.dead_letter_topic, dead_letter ? dead_letter : option});
  section.finish();
  return job;
}

void check_topics_and_groups(const std::vector<Job>& jobs) {
  std::map<std::string, std::string> changelog_owners;
  for (const Job& job : jobs) {
    if (job.plan.group_id.empty()) continue;
    const auto [owner, is_new] = changelog_owners.emplace(job.plan.changelog_topic, job.plan.name);
    if (is_new) continue;
    job.group.fail(fmt::format("the job {} has the group-id {} too; give each job its own",
                               excerpt(owner->second), excerpt(job.plan.group_id)));
  }
  for (const Job& job : jobs) {
    const Names inputs = job.plan.input_topics();
    for (const std::string& topic : job.plan.source_topics()) {
      if (topic.ends_with(replay_suffix))
        job.group.fail(
            fmt::format("cannot read {}, which belongs to `weir replay`", excerpt(topic)));
    }
    for (const Output& output : job.outputs) {
      const auto refuse = [&](std::string_view what) {
        output.option.fail(fmt::format("cannot write to {}, which is {}; choose another topic",
                                       excerpt(output.topic), what));
      };
      if (output.topic.ends_with(replay_suffix)) {
        refuse("named like the topics of `weir replay`");
      } else if (std::ranges::binary_search(inputs, output.topic)) {
        refuse("this job's own input");
      } else if (changelog_owners.contains(output.topic)) {
        refuse("the changelog of the job " + excerpt(changelog_owners[output.topic]));
      } else if (is_internal_topic(output.topic)) {
        refuse("named like Kafka's own topics");
      }
    }
  }
}

std::vector<JobPlan> read_jobs(const Option& section, const LoadOptions& options,
                               Diagnostics& diagnostics) {
  std::vector<Job> jobs;
  Names names;
  for (const Option& entry : section.nonempty_entries("at least one job")) {
    jobs.push_back(read_job(entry, options));
    names.push_back(entry.name());
    if (jobs.back().runs) report_unset_variables(entry.tree(), diagnostics);
  }
  if (jobs.empty()) {
    if (section) report_unset_variables(section.tree(), diagnostics);
    return {};
  }
  check_topics_and_groups(jobs);
  for (const std::string& name : options.jobs) {
    if (std::ranges::count(names, name) > 0) continue;
    diagnostics.add({.flag = "--job"}, "unknown job " + excerpt(name) + suggestion(name, names));
  }

  std::vector<JobPlan> plans;
  for (Job& job : jobs) {
    if (job.runs) plans.push_back(std::move(job.plan));
  }
  if (plans.empty() && options.jobs.empty()) {
    section.fail("no job is enabled; enable one, or name one with --job");
  }
  return plans;
}

Plan read_plan(Tree& root, const std::filesystem::path& file, const LoadOptions& options,
               Diagnostics& diagnostics) {
  for (const std::string& assignment : options.overrides) {
    apply_override(root, assignment, diagnostics);
  }
  expand_variables(root, options, diagnostics);
  for (const Tree& child : root.children) {
    if (child.name != "jobs") report_unset_variables(child, diagnostics);
  }
  Section top(Option(&root, diagnostics));
  Plan plan{read_node_settings(top["node"]), read_cluster_settings(top["cluster"]),
            read_kafka_settings(top["kafka"], options),
            read_jobs(top.required("jobs"), options, diagnostics)};
  open_schemas(plan, top["jobs"], file.parent_path());
  top.finish();
  return plan;
}

}  // namespace
}  // namespace weir::config

namespace weir {

Plan load_plan(const std::filesystem::path& file, const LoadOptions& options) {
  config::Diagnostics diagnostics(file.string());
  auto root = config::read_tree(file, diagnostics);
  if (root && root->shape != config::Tree::Shape::section) {
    diagnostics.add(root->where, R"(expected keys such as "kafka:" and "jobs:")");
    root.reset();
  }
  if (!root) diagnostics.raise();
  Plan plan = config::read_plan(*root, file, options, diagnostics);
  if (!diagnostics.empty()) diagnostics.raise();
  for (JobPlan& job : plan.jobs) {
    keep_patterns_off_own_topics(job);
    job.hash = config::plan_hash(job);
  }
  return plan;
}

}  // namespace weir
