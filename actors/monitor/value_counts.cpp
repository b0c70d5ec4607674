#include "actors/monitor/value_counts.hpp"

#include <unordered_map>

#include "messages/json_reader.hpp"
#include "messages/json_writer.hpp"

namespace weir {
namespace {

std::string_view text_of(Value value, Arena& arena) {
  if (value.is(Kind::string)) return value.text();
  std::string json;
  return append_json(json, value) ? arena.copy(json) : "(error)";
}

}  // namespace

void ValueCounts::count(const Step& step, Batch& batch) {
  for (const PortId port : step.ports) {
    if (batch.ports[port].empty()) continue;
    std::unordered_map<std::string_view, int64_t> in_batch;
    for (const Event* event : batch.ports[port])
      ++in_batch[text_of(step.count_by->evaluate(*event, batch.arena), batch.arena)];

    const std::scoped_lock lock(mutex_);
    auto& counts = counts_[port];
    for (const auto& [text, count] : in_batch) {
      const bool fits = text.size() <= longest_value && is_utf8(text) &&
                        (counts.size() < most_values || counts.contains(std::string(text)));
      counts[std::string(fits ? text : "(other)")] += count;
    }
  }
}

ValueCounts::ByPort ValueCounts::counts() const {
  const std::scoped_lock lock(mutex_);
  return counts_;
}

}  // namespace weir
