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

struct Launch {
  /// What `env` is given before the binary: variables, then perhaps a command that executes it.
  Strings prefix;
  /// Standard error is appended here. By default it goes to a temporary file.
  std::filesystem::path log;
};

/// The weir binary, running as a child in an empty working directory. It dies with this object or
/// with the test program. A failing test gets its log.
class WeirProcess {
 public:
  /// The test broker, if there is one, is passed as KAFKA_BOOTSTRAP_SERVERS, and
  /// WEIR_TEST_LIBRARIES as LD_LIBRARY_PATH.
  explicit WeirProcess(const Strings& arguments, const std::filesystem::path& input = "/dev/null",
                       const Launch& launch = {});
  WeirProcess(const WeirProcess&) = delete;
  WeirProcess& operator=(const WeirProcess&) = delete;
  ~WeirProcess();

  pid_t pid() const { return pid_; }
  bool is_running();
  /// Whether a SIGSTOP holds it.
  bool is_frozen() const;
  /// RssAnon, in bytes.
  size_t rss_anon() const;
  /// Standard error so far.
  std::string log() const { return read_file(log_); }

  void signal(int number);
  Exit wait();
  /// Signals, then waits.
  Exit stop(int signal_number);
  /// Like wait_until, but throws at once if the process exits first.
  void run_until(const std::string& what, const std::function<bool()>& condition);

 private:
  std::string status(const std::string& label) const;

  TempDir directory_;
  std::filesystem::path log_;
  pid_t pid_ = 0;
  std::optional<int> exit_code_;
};

}  // namespace weir::testing
