#pragma once

#include <string>

#include "actors/monitor/inspector.hpp"
#include "actors/monitor/json.hpp"

// The API's calls that take a JSON object. Each gives one back, or throws Failure.

namespace weir {

std::string answer_tap(Inspector& inspector, const JsonView& request);
std::string answer_key(Inspector& inspector, const JsonView& request, bool forget);

std::string verdict_json(const KeyRequest& request, const KeyVerdict& verdict);

}  // namespace weir
