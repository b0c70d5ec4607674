#include "config/kafka_settings.hpp"

#include <fmt/format.h>

#include "config/registry_settings.hpp"
#include "config/text.hpp"

namespace weir::config {
namespace {

constexpr std::string_view exactly_once = "exactly-once delivery depends on it";

constexpr std::pair<std::string_view, std::string_view> reserved_properties[] = {
    {"acks", exactly_once},
    {"allow.auto.create.topics", R"(use --create-topics, or a sink's "create")"},
    {"auto.offset.reset", R"(use the job's "start")"},
    {"client.id", "it names each client after its work"},
    {"delivery.report.only.error", exactly_once},
    {"enable.auto.commit", exactly_once},
    {"enable.auto.offset.store", exactly_once},
    {"enable.idempotence", exactly_once},
    {"enable.partition.eof", exactly_once},
    {"group.id", R"(use the job's "group-id")"},
    {"group.instance.id", exactly_once},
    {"group.protocol", exactly_once},
    {"isolation.level", exactly_once},
    {"partition.assignment.strategy", exactly_once},
    {"request.required.acks", exactly_once},
    {"transactional.id", exactly_once},
};

std::optional<std::string_view> why_reserved(std::string_view name) {
  // librdkafka also takes a topic's settings under this prefix.
  constexpr std::string_view prefix = "topic.";
  if (name.starts_with(prefix)) name.remove_prefix(prefix.size());
  for (const auto& [reserved, reason] : reserved_properties) {
    if (reserved == name) return reason;
  }
  return std::nullopt;
}

/// librdkafka quotes the value that it refuses, and any value may be a secret.
std::string redact(std::string message, const std::string& value) {
  constexpr std::string_view mask = "***";
  const auto in_word = [&](size_t i) {
    return i < message.size() && is_word_character(message[i]);
  };
  if (value.empty()) return message;
  for (size_t at = message.find(value); at != std::string::npos; at = message.find(value, at + 1)) {
    if (in_word(at - 1) || in_word(at + value.size())) continue;
    message.replace(at, value.size(), mask);
    at += mask.size() - 1;
  }
  return message;
}

Properties read_properties(const Option& section, const LoadOptions& options) {
  Properties properties;
  for (const Option& entry : section.dotted_entries()) {
    if (const auto reason = why_reserved(entry.name())) {
      entry.fail(fmt::format("weir sets this itself; {}", *reason));
      continue;
    }
    const auto value = entry.verbatim();
    if (!value) continue;
    properties[entry.name()] = *value;
    if (!options.check_kafka_property) continue;
    if (const auto problem = options.check_kafka_property(entry.name(), *value)) {
      entry.fail(redact(*problem, *value));
    }
  }
  return properties;
}

void read_token_command(const Option& option, Properties& properties) {
  const auto command = option.source();
  if (!command) return;
  properties[token_command_property] = *command;
  const auto& protocol = properties.try_emplace("security.protocol", "SASL_SSL").first->second;
  const char* name = properties.contains("sasl.mechanisms") ? "sasl.mechanisms" : "sasl.mechanism";
  const auto& mechanism = properties.try_emplace(name, "OAUTHBEARER").first->second;
  if (!lower_case(protocol).starts_with("sasl") || mechanism != "OAUTHBEARER")
    option.fail("needs security.protocol SASL_SSL and sasl.mechanism OAUTHBEARER; leave both out");
}

}  // namespace

KafkaSettings read_kafka_settings(const Option& kafka, const LoadOptions& options) {
  Section section(kafka);
  KafkaSettings settings;
  Names servers;
  for (const Option& item : section["bootstrap-servers"].items()) {
    servers.push_back(item.text().value_or(""));
    if (servers.back().find_first_of(" \t;#") != std::string::npos) {
      item.fail("expected HOST:PORT, or several with commas between them");
    }
  }
  if (!servers.empty()) settings.bootstrap_servers = fmt::to_string(fmt::join(servers, ","));
  if (const auto factor = section["replication-factor"].integer(1, INT16_MAX)) {
    settings.replication_factor = static_cast<int>(*factor);
  }
  settings.properties = read_properties(section["properties"], options);
  read_token_command(section["token-command"], settings.properties);
  settings.consumer = read_properties(section["consumer"], options);
  settings.producer = read_properties(section["producer"], options);
  settings.schema_registry = read_registry_settings(section["schema-registry"]);
  section.finish();
  return settings;
}

}  // namespace weir::config
