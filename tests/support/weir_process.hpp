#pragma once

#include <sys/types.h>

#include <filesystem>
#include <functional>
#include <optional>
#include <string>

#include "tests/support/outputs.hpp"
#include "tests/support/temp_dir.hpp"

namespace weir::testing {

struct Exit {
  int code = 0;         ///< 128 plus the signal's number, if one ended the process.
  std::string output;   ///< Standard output.
  std::string log;      ///< Standard error.
  size_t peak_rss = 0;  ///< The highest RssAnon seen while waiting, in bytes.
};

/// The weir binary, running as a child in an empty working directory. It dies with this object or
/// with the test program. A failing test gets its log.
class WeirProcess {
 public:
  /// The test broker, if there is one, is passed as KAFKA_BOOTSTRAP_SERVERS.
  explicit WeirProcess(const Strings& arguments, const std::filesystem::path& input = "/dev/null");
  WeirProcess(const WeirProcess&) = delete;
  WeirProcess& operator=(const WeirProcess&) = delete;
  ~WeirProcess();

  bool is_running();
  void signal(int number);
  Exit wait();
  /// Signals, then waits.
  Exit stop(int signal_number);
  /// Like wait_until, but throws at once if the process exits first.
  void run_until(const std::string& what, const std::function<bool()>& condition);

 private:
  size_t rss_anon() const;

  TempDir directory_;
  pid_t pid_ = 0;
  std::optional<int> exit_code_;
};

}  // namespace weir::testing
