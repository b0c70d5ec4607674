#include "config/cel/time_functions.hpp"

#include <cctz/time_zone.h>

#include "config/cel/functions.hpp"
#include "config/iso_time.hpp"
#include "config/units.hpp"
#include "messages/json_writer.hpp"

namespace weir::config {
namespace {

using Arguments = std::span<const Value>;
using Instant = cctz::time_point<std::chrono::milliseconds>;

/// The years 0 to 9999. Microseconds that are taken for milliseconds lie beyond.
constexpr Millis earliest_time = -62'167'219'200'000;
constexpr Millis latest_time = 253'402'300'799'999;
constexpr size_t longest_pattern = 256;

Value time_or_error(std::optional<Millis> time, Value from, Arena& arena) {
  if (time && *time >= earliest_time && *time <= latest_time) return Value::integer(*time);
  return unconvertible(from, "a time in the years 0 to 9999", arena);
}

cctz::time_zone zone_among(Arguments arguments) {
  cctz::time_zone zone = cctz::utc_time_zone();
  if (arguments.size() > 2) cctz::load_time_zone(std::string(arguments[2].text()), &zone);
  return zone;
}

}  // namespace

Value timestamp(Arguments arguments, Arena& arena) {
  return time_or_error(to_epoch_millis(arguments[0]), arguments[0], arena);
}

Value duration(Arguments arguments, Arena& arena) {
  const auto length = parse_duration(arguments[0].text());
  return length ? Value::integer(*length) : unconvertible(arguments[0], "a duration", arena);
}

Value format_time(Arguments arguments, Arena& arena) {
  const Value time = timestamp(arguments, arena);
  if (time.is(Kind::error)) return time;
  const std::string pattern(arguments.size() > 1 ? arguments[1].text() : "%E4Y-%m-%dT%H:%M:%E3SZ");
  if (pattern.size() > longest_pattern) return Value::error("a time's pattern is over 256 bytes");
  const Instant instant{std::chrono::milliseconds(time.as_integer())};
  return Value::string(arena.copy(cctz::format(pattern, instant, zone_among(arguments))));
}

Value parse_time(Arguments arguments, Arena& arena) {
  const std::string text(arguments[0].text());
  const std::string pattern(arguments[1].text());
  // Apart, since seconds in milliseconds could overflow.
  cctz::time_point<cctz::seconds> seconds;
  Instant instant;
  const cctz::time_zone zone = zone_among(arguments);
  if (text.find('\0') != std::string::npos || !cctz::parse(pattern, text, zone, &seconds) ||
      seconds.time_since_epoch().count() < earliest_time ||
      seconds.time_since_epoch().count() > latest_time ||
      !cctz::parse(pattern, text, zone, &instant)) {
    return unconvertible(arguments[0], "a time of the form " + excerpt(pattern), arena);
  }
  return time_or_error(instant.time_since_epoch().count(), arguments[0], arena);
}

void check_time_zone(const Syntax& zone) {
  const std::string& name = zone.text;
  if (zone.form != Syntax::Form::string) throw ExpressionError("a time zone needs quotes");
  // "localtime" and paths could differ from node to node.
  const bool is_name = name.find_first_of(".:") == std::string::npos && !name.starts_with('/') &&
                       name != "localtime";
  if (cctz::time_zone found; !is_name || !cctz::load_time_zone(name, &found)) {
    throw ExpressionError("unknown time zone " + excerpt(name) +
                          R"(; write it like "Europe/Paris", and install tzdata)");
  }
}

}  // namespace weir::config
