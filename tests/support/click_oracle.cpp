#include "tests/support/click_oracle.hpp"

#include <rapidjson/document.h>

#include <unordered_set>

namespace weir::testing {

Outputs click_oracle(const bench::Clicks& clicks) {
  Outputs outputs;
  std::unordered_set<std::string> seen;
  for (uint64_t index = 0; index < clicks.count; ++index) {
    const std::string text = clicks.text(index);
    rapidjson::Document click;
    click.Parse(text.c_str());
    // Generated strings need no escapes.
    const auto field = [&](const char* name) -> std::string { return click[name].GetString(); };
    const std::string platform = field("platform");
    const std::string timestamp = std::to_string(click["timestamp"].GetInt64());

    if (platform != "WEB" && platform != "APP") {
      outputs["unknown-platform"].push_back(text);
    } else if (platform == "WEB" || seen.insert(field("userId") + timestamp).second) {
      std::string product = "{";
      for (const char* name : {"userId", "productName", "object", "platform"}) {
        product.append("\"").append(name).append("\":\"").append(field(name)).append("\",");
      }
      product.append("\"timestamp\":").append(timestamp).append("}");
      outputs[field("productTopic")].push_back(std::move(product));
    }
  }
  return outputs;
}

}  // namespace weir::testing
