#pragma once

#include <filesystem>
#include <functional>
#include <string>
#include <vector>

#include "actors/job.hpp"
#include "messages/key_question.hpp"

namespace weir {

/// A key as a person gives it.
struct KeyRequest {
  std::string job;  ///< May be empty, if only one job has the step.
  std::string step;
  std::vector<std::string> parts;
  bool forget = false;
};

struct KeyVerdict {
  std::string key;  ///< As JSON, which shows the types that its parts were taken for.
  ShardId shard = 0;
  bool held = false;
  std::optional<Millis> recorded;
  std::optional<Millis> expires;  ///< None with no TTL.
  bool renews = false;
  bool compares = false;
  bool event_clock = false;
};

/// A step, and the stage that runs it; the first, if several do.
struct FoundStep {
  const Job& stage;
  const Step& step;
};

/// Throws Failure, with a suggestion, unless exactly one job has the step.
FoundStep find_step(const Jobs& jobs, const std::string& job, const std::string& step);

/// Typed text does not say whether 1 is a number or a string, so each reading of the parts is tried
/// until one is held: by a field's declared type, as JSON, and as a string.
KeyVerdict look_up_key(const FoundStep& found, const KeyRequest& request,
                       const std::function<KeyAnswer(ShardId, const KeyQuestion&)>& ask);

/// Reads a stopped node's directory.
KeyVerdict look_up_stored_key(const FoundStep& found, const KeyRequest& request,
                              const std::filesystem::path& state_dir);

}  // namespace weir
