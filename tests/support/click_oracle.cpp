#include "tests/support/click_oracle.hpp"

#include <rapidjson/document.h>

#include <unordered_set>

namespace weir::testing {

ClickOutcome click_outcome(const std::string& text) {
  rapidjson::Document click;
  click.Parse(text.c_str());
  // Generated strings need no escapes.
  const auto field = [&](const char* name) -> std::string { return click[name].GetString(); };
  const std::string platform = field("platform");
  if (platform != "WEB" && platform != "APP") return {"unknown-platform", text};

  const std::string timestamp = std::to_string(click["timestamp"].GetInt64());
  ClickOutcome outcome{field("productTopic"), "{"};
  for (const char* name : {"userId", "productName", "object", "platform"}) {
    outcome.value.append("\"").append(name).append("\":\"").append(field(name)).append("\",");
  }
  outcome.value.append("\"timestamp\":").append(timestamp).append("}");
  if (platform == "APP") outcome.dedup_key = field("userId") + timestamp;
  return outcome;
}

Outputs click_oracle(const bench::Clicks& clicks) {
  Outputs outputs;
  std::unordered_set<std::string> seen;
  for (uint64_t index = 0; index < clicks.count; ++index) {
    auto [topic, value, dedup_key] = click_outcome(clicks.text(index));
    if (!dedup_key || seen.insert(*dedup_key).second) outputs[topic].push_back(std::move(value));
  }
  return outputs;
}

}  // namespace weir::testing
