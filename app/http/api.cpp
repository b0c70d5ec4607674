#include "app/http/api.hpp"

#include <fmt/chrono.h>

#include "messages/failure.hpp"
#include "messages/json_writer.hpp"

namespace weir {
namespace {

std::string iso_time(Millis time) {
  const Millis millis = (time % 1000 + 1000) % 1000;
  return fmt::format("{:%FT%T}.{:03}Z", fmt::gmtime(std::time_t{(time - millis) / 1000}), millis);
}

std::string time_json(std::optional<Millis> time) {
  return time ? json_text(iso_time(*time)) : "null";
}

std::string explanation(const KeyRequest& request, const KeyVerdict& verdict) {
  constexpr std::string_view passes = "Its next event passes.";
  if (!verdict.recorded)
    return fmt::format("not held: it was never seen, has expired, or was forgotten. {}", passes);
  const std::string seen =
      fmt::format("{} at {}{}",
                  verdict.renews     ? "last seen"
                  : verdict.compares ? "last changed"
                                     : "first seen",
                  iso_time(*verdict.recorded), verdict.event_clock ? " in event time" : "");
  if (!verdict.held)
    return fmt::format("not held: {}, and expired at {}. {}", seen, iso_time(*verdict.expires),
                       passes);
  if (request.forget) return fmt::format("forgotten: it was {}. {}", seen, passes);
  return fmt::format("held: {}, and {}. {} are duplicates.", seen,
                     verdict.expires ? "expires at " + iso_time(*verdict.expires) : "never expires",
                     verdict.compares ? "Repeats of its last value" : "Its repeats");
}

/// Two deployments may give their jobs one name, and must not be taken for each other.
void check_group(const Inspector& inspector, const JsonView& request) {
  if (request["group-id"].is_null()) return;
  const std::string group = request["group-id"].text();
  if (std::ranges::none_of(inspector.jobs(), [&](auto& job) { return job.plan.group_id == group; }))
    throw Failure(Remedy::halt, "this node runs no job with the group-id {}", excerpt(group));
}

}  // namespace

std::string answer_tap(Inspector& inspector, const JsonView& request) {
  check_group(inspector, request);
  const double limit = request["limit"].number();
  const std::string id = request["id"].text();
  if (id.empty() || limit < 1 || limit > Tap::highest_limit) {
    throw Failure(Remedy::refuse, R"(a tap needs an "id", and a "limit" from 1 to {})",
                  Tap::highest_limit);
  }
  const Tap tap{id, request["step"].text(), request["port"].text(), static_cast<uint32_t>(limit)};
  return json_object({{"events", json_array(inspector.drain(request["job"].text(), tap))}});
}

std::string answer_key(Inspector& inspector, const JsonView& request, bool forget) {
  check_group(inspector, request);
  KeyRequest key{request["job"].text(), request["step"].text(), {}, forget};
  for (const auto& [name, part] : request["key"].members())
    key.parts.push_back(part.is_text() ? part.text() : part.json());
  return verdict_json(key, inspector.look_up(key));
}

std::string verdict_json(const KeyRequest& request, const KeyVerdict& verdict) {
  return json_object({{"step", json_text(request.step)},
                      {"key", verdict.key},
                      {"shard", fmt::to_string(verdict.shard)},
                      {request.forget ? "forgotten" : "held", fmt::to_string(verdict.held)},
                      {"seen", time_json(verdict.recorded)},
                      {"expires", time_json(verdict.expires)},
                      {"explanation", json_text(explanation(request, verdict))}});
}

}  // namespace weir
