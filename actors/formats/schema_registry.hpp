#pragma once

#include <chrono>
#include <future>
#include <map>
#include <mutex>

#include "actors/formats/missing_schemas.hpp"
#include "actors/formats/registry_connection.hpp"
#include "config/endpoint_specs.hpp"
#include "config/schemas/schema.hpp"

namespace weir {

/// A registry's definite answer.
struct Registered {
  int32_t id = 0;
  std::shared_ptr<const Schema> schema;
  // With no schema:
  std::string_view reason;
  std::string why;
  bool is_missing = false;  ///< The registry lacks it, or one that it refers to.
};

/// The registry lacks a schema id, but may only be lagging. It is settled within seconds.
class SchemaInDoubt : public RegistryDown {
 public:
  using RegistryDown::RegistryDown;
};

/// `part` is "key" or "value".
inline std::string subject_of(const SchemaSpec& spec, const std::string& topic,
                              std::string_view part) {
  return spec.subject.empty() ? fmt::format("{}-{}", topic, part) : spec.subject;
}

/// Fetches each schema once, for all the steps of a node. Any thread may ask. A call throws
/// RegistryDown rather than hold its thread for long, and the request carries on meanwhile.
class SchemaRegistry {
 public:
  static SchemaRegistry& of(const RegistrySettings& settings);

  explicit SchemaRegistry(const RegistrySettings& settings) : connection_(settings) {}
  ~SchemaRegistry() { connection_.stop(); }

  Registered by_id(int32_t id, Format language);
  /// The version that was the latest when it was first asked for.
  Registered latest(const std::string& subject, Format language, const std::string& message);
  /// Returns if the registry gives any definite answer.
  void ping(Format language);

 private:
  using Steady = std::chrono::steady_clock;

  struct Question {
    std::string path;
    std::string name;  ///< For messages.
    Format language;
    std::string message;
    std::optional<int32_t> id;  ///< If a record's route depends on the answer.

    auto operator<=>(const Question&) const = default;
  };

  struct Request {
    std::shared_future<Registered> answer;
    Steady::time_point patience_ends;
    /// What is missing may be registered later, and a failure is worth another try.
    Steady::time_point expires = Steady::time_point::max();
  };

  Registered ask(const Question& question);
  Registered await(const Question& question);
  Registered fetch(const Question& question);
  void weigh(int32_t id, const Registered& answer, Millis asked);

  RegistryConnection connection_;
  std::mutex missing_mutex_;  ///< Not `mutex_`, which is held while a dropped request is joined.
  MissingSchemas missing_;
  Millis next_assumption_warning_ = 0;
  std::mutex mutex_;
  std::map<Question, Request> requests_;
  /// A short cut, since each event that is turned into JSON asks for its schema.
  std::map<std::pair<int32_t, Format>, std::shared_ptr<const Schema>> by_id_;
  Steady::time_point next_sweep_;
  Steady::time_point next_warning_;
};

}  // namespace weir
