#include "actors/log.hpp"

#include <spdlog/sinks/stdout_sinks.h>
#include <spdlog/spdlog.h>

namespace weir {
namespace {

spdlog::level::level_enum to_spdlog(LogLevel level) {
  constexpr spdlog::level::level_enum levels[] = {spdlog::level::debug, spdlog::level::info,
                                                  spdlog::level::warn, spdlog::level::err};
  return levels[static_cast<size_t>(level)];
}

}  // namespace

void start_logging(LogLevel lowest) {
  spdlog::set_default_logger(spdlog::stderr_logger_mt("weir"));
  spdlog::set_pattern("time=%Y-%m-%dT%H:%M:%S.%eZ level=%l %v", spdlog::pattern_time_type::utc);
  spdlog::set_level(to_spdlog(lowest));
}

void write_log(LogLevel level, std::string_view job, std::string_view message) {
  // Quoted and escaped, so that no text from outside can forge a field or a line.
  spdlog::log(to_spdlog(level), "{}{}{}msg={:?}", job.empty() ? "" : "job=", job,
              job.empty() ? "" : " ", message);
}

}  // namespace weir
