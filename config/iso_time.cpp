#include "config/iso_time.hpp"

#include <string>

#include <cctz/time_zone.h>

namespace weir::config {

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

}  // namespace weir::config
