#include "actors/monitor/key_lookup.hpp"

#include <fmt/ranges.h>

#include "actors/heads.hpp"
#include "actors/monitor/json.hpp"
#include "actors/steps/factory.hpp"
#include "actors/steps/field_types.hpp"
#include "config/diagnostics.hpp"
#include "messages/failure.hpp"
#include "messages/json_writer.hpp"
#include "messages/key.hpp"

namespace weir {
namespace {

using Readings = std::vector<std::string>;

constexpr size_t most_readings = 256;
/// Enough to rebuild one index, and too little to load many.
constexpr size_t look_up_memory = 16 << 20;

Readings part_readings(const JobPlan& plan, const Step& step, const Expression& part,
                       const std::string& text) {
  Arena arena;
  Readings readings;
  const auto add = [&](Value value) {
    if (value.is_null()) return;
    std::string bytes;
    append_key_part(bytes, value, arena);
    if (std::ranges::count(readings, bytes) == 0) readings.push_back(bytes);
  };
  const Value json = parse_json_value(text, arena);
  for (const size_t source : step.keying.sources) {
    for (const DeclaredField& field : std::get<SourceSpec>(plan.steps[source].spec).fields) {
      Value typed = json.is_null() ? Value::string(text) : json;
      if (field.name == part.text() && !apply_declaration(field, typed, arena)) add(typed);
    }
  }
  add(json);
  add(Value::string(text));
  return readings;
}

Readings key_readings(const JobPlan& plan, const Step& step,
                      const std::vector<std::string>& texts) {
  const auto& parts = step.keying.sides.front().key;
  if (texts.size() != parts.size()) {
    throw Failure(Remedy::refuse, "the key of step {} has {} part{}, not {}", step.name,
                  parts.size(), parts.size() == 1 ? "" : "s", texts.size());
  }
  Readings keys{""};
  for (size_t index = 0; index < parts.size(); ++index) {
    const Readings endings = part_readings(plan, step, parts[index], texts[index]);
    for (const std::string& beginning : std::exchange(keys, {})) {
      for (const std::string& ending : endings) keys.push_back(beginning + ending);
    }
    if (keys.size() > most_readings)
      throw Failure(Remedy::refuse, "the parts' types allow over {} readings", most_readings);
  }
  return keys;
}

KeyVerdict judge(const Step& step, const std::string& key, ShardId shard, const KeyAnswer& answer) {
  const auto& spec = std::get<DedupSpec>(step.spec);
  KeyVerdict verdict{.key = key_json(key).value_or("null"),
                     .shard = shard,
                     .recorded = answer.recorded,
                     .renews = spec.renew,
                     .compares = !spec.compare.empty(),
                     .event_clock = step.keying.event_clock};
  if (answer.recorded && spec.ttl != forever) verdict.expires = *answer.recorded + spec.ttl;
  verdict.held = answer.recorded && answer.now < verdict.expires.value_or(forever);
  return verdict;
}

}  // namespace

FoundStep find_step(const Jobs& jobs, const std::string& job, const std::string& step) {
  std::map<std::string, FoundStep> by_job;
  config::Names names;
  for (const Job& stage : jobs) {
    if (!job.empty() && stage.plan.name != job) continue;
    for (const Step& candidate : stage.plan.steps) {
      if (candidate.elsewhere) continue;
      names.push_back(candidate.name);
      if (candidate.name == step) by_job.emplace(stage.plan.name, FoundStep{stage, candidate});
    }
  }
  if (by_job.size() == 1) return by_job.begin()->second;
  if (names.empty()) throw Failure(Remedy::halt, "this node does not run job {}", excerpt(job));
  if (by_job.empty()) {
    throw Failure(Remedy::refuse, "unknown step {}{}", excerpt(step),
                  config::suggestion(step, names));
  }
  throw Failure(Remedy::refuse, "several jobs have a step {}; name one with --job", step);
}

KeyVerdict look_up_key(const FoundStep& found, const KeyRequest& request,
                       const std::function<KeyAnswer(ShardId, const KeyQuestion&)>& ask) {
  const Step& step = found.step;
  if (!std::holds_alternative<DedupSpec>(step.spec)) {
    throw Failure(Remedy::refuse, "the type of step {} is {}; only a dedup remembers keys",
                  step.name, step.type);
  }
  std::optional<KeyVerdict> best;
  for (const std::string& key : key_readings(found.stage.plan, step, request.parts)) {
    const ShardId shard = shard_of_key(key, found.stage.plan.shards);
    KeyVerdict verdict = judge(step, key, shard, ask(shard, {step.name, key}));
    if (verdict.held && request.forget) ask(shard, {step.name, key, true});
    if (verdict.held) return verdict;
    if (!best || (verdict.recorded && !best->recorded)) best = verdict;
  }
  return *best;
}

KeyVerdict look_up_stored_key(const FoundStep& found, const KeyRequest& request,
                              const std::filesystem::path& state_dir) {
  const JobPlan& plan = found.stage.plan;
  auto store = store_path(state_dir, plan.label(), StoreKind::kafka);
  if (!file_exists(store)) store = store_path(state_dir, plan.label(), StoreKind::files);
  std::optional<LocalState> state;
  return look_up_key(found, request, [&](ShardId shard, KeyQuestion question) {
    if (!file_exists(store / "head") && !file_exists(store / "format"))
      throw Failure(Remedy::halt, "{} holds no state of job {}", state_dir.string(), plan.name);
    // With sync, a store that cannot be trusted is reported rather than wiped.
    if (!state) state.emplace(store, found.stage.store_options(true));
    const auto stored = state->stored(shard);
    if (!stored || !stored->head || !stored->head->keyed_steps.contains(question.step)) {
      throw Failure(Remedy::halt,
                    "the key belongs to shard {}, which is not in {}; ask another node", shard,
                    state_dir.string());
    }
    require_usable_state(*stored->head, plan);
    const Millis now = std::max(stored->head->clock, found.stage.clock());
    question.answer.now = now;
    make_operator(plan, found.step, {shard, *stored->head, nullptr, &*state, look_up_memory, now})
        ->answer(question);
    return question.answer;
  });
}

}  // namespace weir
