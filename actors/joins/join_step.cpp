#include "actors/joins/join_step.hpp"

#include <algorithm>
#include <map>

#include "actors/joins/kinds.hpp"

namespace weir {
namespace joins {
namespace {

struct JoinKind {
  std::string name;
  api::MakeTwoInput (*configure)(StepOptions&);
  std::vector<std::string> options;
};

const std::vector<JoinKind>& join_kinds() {
  static const std::vector<JoinKind> kinds{{"nearest", nearest, {"wait", "ttl", "limit"}},
                                           {"interval", interval, {"before", "after", "pick"}},
                                           {"tumbling", tumbling, {"size", "limit"}},
                                           {"sliding", sliding, {"size", "slide", "limit"}},
                                           {"session", session, {"gap", "limit"}},
                                           {"table", table, {}}};
  return kinds;
}

/// With no valid kind, it only keeps those options from being reported as unknown.
void refuse_other_options(StepOptions& options, const JoinKind* chosen) {
  std::map<std::string, std::string> owners;
  for (const JoinKind& kind : join_kinds()) {
    for (const std::string& key : kind.options)
      owners[key] += (owners[key].empty() ? "" : " or ") + kind.name;
  }
  for (const auto& [key, kinds] : owners) {
    if (chosen != nullptr && std::ranges::count(chosen->options, key) > 0) continue;
    if (options.text(key) && chosen != nullptr) options.fail(key, "goes only with kind " + kinds);
  }
}

api::MakeTwoInput configure(StepOptions& options) {
  // In the order of Ports and Counters.
  options.add_port("others", /*drop_if_unread=*/true);
  options.add_port("unpaired");
  options.add_port("overflow");
  for (const auto* counter : {"paired", "repeated", "held"}) options.add_counter(counter);

  std::vector<std::string> names;
  for (const JoinKind& kind : join_kinds()) names.push_back(kind.name);
  options.require("kind");
  const auto index = options.choice("kind", names);
  const JoinKind* kind = index ? &join_kinds()[*index] : nullptr;
  refuse_other_options(options, kind);
  if (kind == nullptr) return {};
  options.state_depends_on(kind->name);
  return kind->configure(options);
}

}  // namespace

Millis required_duration(StepOptions& options, const std::string& key) {
  options.require(key);
  return options.duration(key).value_or(1);
}

size_t read_limit(StepOptions& options) {
  return static_cast<size_t>(options.integer("limit", 1, 100'000).value_or(1'000));
}

}  // namespace joins

StepType join_step() {
  return api::two_input_step("join", joins::configure);
}

}  // namespace weir
