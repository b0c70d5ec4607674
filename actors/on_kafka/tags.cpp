#include "actors/on_kafka/tags.hpp"

namespace weir {
namespace {

constexpr std::string_view tag_prefix = "weir:";

std::string tag(uint64_t job_id) {
  return fmt::format("{}{:016x}", tag_prefix, job_id);
}

}  // namespace

kafka::GroupOffsets tagged(const Positions& positions, uint64_t job_id) {
  kafka::GroupOffsets offsets;
  for (const auto& [input, position] : positions) offsets[input] = {position.offset, tag(job_id)};
  return offsets;
}

Positions start_positions(const KafkaJob& kafka, const std::vector<Input>& inputs,
                          bool may_have_run) {
  const JobPlan& plan = kafka.plan();
  Positions positions = kafka.admin().offsets_at(
      inputs, plan.start_at_latest ? kafka::Admin::latest : kafka::Admin::earliest);
  for (const auto& [input, committed] : kafka.group().offsets(inputs)) {
    if (!may_have_run && committed.metadata.starts_with(tag_prefix)) {
      throw Failure(Remedy::halt,
                    "group {} has run before, but its changelog {} is empty, so its state is lost; "
                    "to go on with no state, run `weir reset CONFIG`",
                    plan.group_id, plan.changelog_topic);
    }
    positions[input].offset = committed.offset;
  }
  return positions;
}

void rewind_tables(const KafkaJob& kafka, Positions& positions) {
  std::vector<Input> tables;
  for (const auto& [input, position] : positions) {
    if (kafka.plan().is_table(input)) tables.push_back(input);
  }
  for (const auto& [input, first] : kafka.admin().offsets_at(tables, kafka::Admin::earliest))
    positions[input] = first;
}

void check_tags(const KafkaJob& kafka, const std::vector<Input>& inputs, uint64_t job_id) {
  const std::string& group = kafka.plan().group_id;
  const kafka::GroupOffsets offsets = kafka.group().offsets(inputs);
  for (const Input& input : inputs) {
    const auto found = offsets.find(input);
    // A partition that was added later has no offset until its first commit.
    if (found == offsets.end() ? input.partition != 0 : found->second.metadata == tag(job_id))
      continue;
    throw Failure(Remedy::halt,
                  "the offset of group {} in {}/{} {}; run `weir reset CONFIG` to carry on where "
                  "the job stopped, or add `--to` to move it",
                  group, input.topic, input.partition,
                  found == offsets.end()
                      ? "is gone: the topic was re-created, or the group was deleted or expired"
                      : "was set by something other than this job");
  }
}

}  // namespace weir
