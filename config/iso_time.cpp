#include "config/iso_time.hpp"

#include <cmath>
#include <string>

#include <cctz/time_zone.h>

#include "config/text.hpp"
#include "messages/number.hpp"

namespace weir {
namespace {

std::optional<Millis> parse_epoch(std::string_view text, int64_t nanos_per_unit) {
  if (nanos_per_unit == nanos_per_milli) {
    if (const auto whole = exact_integer(text)) return whole;
  }
  auto decimal = Decimal::parse(text);
  if (!decimal) return std::nullopt;
  // Moving the point converts with no rounding.
  decimal->exponent +=
      std::lround(std::log10(static_cast<double>(nanos_per_unit) / nanos_per_milli));
  constexpr int64_t most_digits = 18;
  if (decimal->exponent > most_digits) return std::nullopt;
  decimal->digits.resize(static_cast<size_t>(std::max<int64_t>(decimal->exponent, 0)), '0');
  const int64_t millis = exact_integer(decimal->digits).value_or(0);
  return decimal->negative ? -millis : millis;
}

}  // namespace

std::optional<Millis> parse_iso_time(std::string_view text) {
  static const std::string formats[] = {"%Y-%m-%dT%H:%M:%E*S%Ez",
                                        "%Y-%m-%dT%H:%M:%E*S",
                                        "%Y-%m-%d %H:%M:%E*S%Ez",
                                        "%Y-%m-%d %H:%M:%E*S",
                                        "%Y-%m-%dT%H:%M%Ez",
                                        "%Y-%m-%dT%H:%M",
                                        "%Y-%m-%d"};
  const std::string input(text);
  // cctz takes a year of any length, which would make 02-01-03 a date in the year 2.
  if (input.find('-') != 4 || input.find('\0') != std::string::npos) return std::nullopt;
  for (const std::string& format : formats) {
    cctz::time_point<std::chrono::milliseconds> time;
    if (cctz::parse(format, input, cctz::utc_time_zone(), &time)) {
      return time.time_since_epoch().count();
    }
  }
  return std::nullopt;
}

std::optional<Millis> to_epoch_millis(Value value, int64_t nanos_per_unit) {
  if (value.is(Kind::integer)) return value.as_integer();
  if (value.is(Kind::real)) return exact_integer(Value::real(std::trunc(value.as_real())));
  if (!value.is(Kind::number) && !value.is(Kind::string)) return std::nullopt;
  const auto text = config::trim_blanks(value.text());
  const auto epoch = parse_epoch(text, nanos_per_unit);
  return epoch ? epoch : parse_iso_time(text);
}

}  // namespace weir
