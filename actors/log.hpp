#pragma once

#include <string_view>

#include <fmt/format.h>

namespace weir {

enum class LogLevel { debug, info, warning, error };

/// Logs go to standard error as logfmt, one line an entry.
void start_logging(LogLevel lowest);

void write_log(LogLevel level, std::string_view job, std::string_view message);

template <class... Args>
void log_info(std::string_view job, fmt::format_string<Args...> format, Args&&... args) {
  write_log(LogLevel::info, job, fmt::format(format, std::forward<Args>(args)...));
}

template <class... Args>
void log_warning(std::string_view job, fmt::format_string<Args...> format, Args&&... args) {
  write_log(LogLevel::warning, job, fmt::format(format, std::forward<Args>(args)...));
}

}  // namespace weir
