#include "actors/kafka/access_token.hpp"

#include <algorithm>
#include <map>
#include <mutex>
#include <numeric>

#include "actors/kafka/shell_command.hpp"
#include "actors/log.hpp"
#include "actors/monitor/json.hpp"
#include "config/base64.hpp"
#include "config/text.hpp"
#include "messages/bytes.hpp"
#include "messages/failure.hpp"

namespace weir::kafka {
namespace {

/// Of a token that does not say when it expires.
constexpr Millis assumed_life = 300'000;
constexpr Millis longest_life = 86'400'000;
constexpr Millis pause_after_failure = 5'000;

/// Null unless the token is a JWT.
JsonView claims_of(const std::string& token) try {
  const size_t start = token.find('.') + 1;
  std::string claims = token.substr(start, token.find('.', start) - start);
  std::ranges::replace(claims, '-', '+');
  std::ranges::replace(claims, '_', '/');
  claims.resize((claims.size() + 3) / 4 * 4, '=');
  return JsonView(from_base64(claims));
} catch (const FormatError&) {
  return JsonView("");
}

/// `output` is the token alone, or an OAuth token response.
AccessToken read_token(std::string_view output, Millis now) {
  const JsonView response(output);
  AccessToken token{response.is_null() ? std::string(config::trim(output))
                                       : response["access_token"].text()};
  if (token.value.empty() || std::ranges::any_of(token.value, [](char c) { return c <= ' '; })) {
    throw Failure(Remedy::restart_run,
                  R"(kafka.token-command must print one token, or JSON with an "access_token")");
  }
  double life = assumed_life;
  if (const double stated = response["expires_in"].number(); stated > 0) life = stated * 1000;
  if (const double end = claims_of(token.value)["exp"].number(); end > 0)
    life = end * 1000 - static_cast<double>(now);
  if (life < 1) throw Failure(Remedy::restart_run, "kafka.token-command printed an expired token");
  token.expires = now + static_cast<Millis>(std::min<double>(life, longest_life));
  for (const auto& [name, value] : response["extensions"].members())
    token.extensions.insert(token.extensions.end(), {name, value.text()});
  return token;
}

}  // namespace

AccessToken access_token(const std::string& command) {
  struct Kept {
    AccessToken token;
    Millis renew_at = 0;
  };
  static std::mutex mutex;
  static std::map<std::string, Kept> by_command;

  const std::scoped_lock lock(mutex);
  auto& [token, renew_at] = by_command[command];
  if (wall_clock() < renew_at) return token;
  try {
    const std::string output = output_of("kafka.token-command", command);
    token = read_token(output, wall_clock());
    renew_at = std::midpoint(wall_clock(), token.expires);
  } catch (const Failure& failure) {
    if (wall_clock() >= token.expires) throw;
    log_warning({}, "keeping the last token: {}", failure.what());
    renew_at = std::min(wall_clock() + pause_after_failure, token.expires);
  }
  return token;
}

}  // namespace weir::kafka
