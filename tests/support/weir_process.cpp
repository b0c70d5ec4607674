#include "tests/support/weir_process.hpp"

#include <fcntl.h>
#include <gtest/gtest.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <iostream>

#include "tests/support/wait.hpp"

namespace weir::testing {
namespace {

bool redirect(int stream, const char* file, int flags) {
  return dup2(open(file, flags | O_CLOEXEC, 0600), stream) == stream;
}

}  // namespace

WeirProcess::WeirProcess(const Strings& arguments, const std::filesystem::path& input,
                         const Launch& launch)
    : log_(launch.log.empty() ? directory_ / "log" : launch.log) {
  Strings command = {"/usr/bin/env"};
  if (const char* brokers = std::getenv("WEIR_TEST_BROKERS")) {
    command.push_back(std::string("KAFKA_BOOTSTRAP_SERVERS=") + brokers);
  }
  if (const char* libraries = std::getenv("WEIR_TEST_LIBRARIES")) {
    command.push_back(std::string("LD_LIBRARY_PATH=") + libraries);
  }
  command.insert(command.end(), launch.prefix.begin(), launch.prefix.end());
  command.emplace_back(WEIR_BINARY);
  command.insert(command.end(), arguments.begin(), arguments.end());
  std::vector<char*> argv(command.size() + 1);
  std::ranges::transform(command, argv.begin(), [](std::string& word) { return word.data(); });

  const pid_t parent = getpid();
  pid_ = fork();
  if (pid_ < 0) throw std::system_error(errno, std::generic_category(), "fork");
  if (pid_ > 0) return;
  // Other threads may have held locks at the fork, so only system calls are safe from here on.
  if (prctl(PR_SET_PDEATHSIG, SIGKILL) == 0 && getppid() == parent &&
      redirect(STDIN_FILENO, input.c_str(), O_RDONLY) && chdir(directory_.path().c_str()) == 0 &&
      redirect(STDOUT_FILENO, "output", O_WRONLY | O_CREAT) &&
      redirect(STDERR_FILENO, log_.c_str(), O_WRONLY | O_CREAT | O_APPEND)) {
    execv(argv[0], argv.data());
  }
  _exit(127);
}

WeirProcess::~WeirProcess() {
  if (is_running()) {
    kill(pid_, SIGKILL);
    waitpid(pid_, nullptr, 0);
  }
  if (std::uncaught_exceptions() > 0 || ::testing::Test::HasFailure()) {
    std::cout << "weir's log:\n" << log();
  }
}

bool WeirProcess::is_running() {
  int status = 0;
  if (!exit_code_ && waitpid(pid_, &status, WNOHANG) == pid_) {
    exit_code_ = WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
  }
  return !exit_code_;
}

void WeirProcess::signal(int number) {
  if (is_running()) kill(pid_, number);
}

Exit WeirProcess::wait() {
  size_t peak_rss = 0;
  wait_until("weir exits", [&] {
    if (!is_running()) return true;
    peak_rss = std::max(peak_rss, rss_anon());
    return false;
  });
  return {*exit_code_, read_file(directory_ / "output"), log(), peak_rss};
}

Exit WeirProcess::stop(int signal_number) {
  signal(signal_number);
  return wait();
}

void WeirProcess::run_until(const std::string& what, const std::function<bool()>& condition) {
  wait_until(what, [&] {
    if (is_running()) return condition();
    throw std::runtime_error("weir exited with " + std::to_string(*exit_code_) + " before " + what);
  });
}

bool WeirProcess::is_frozen() const {
  return status("State:").find("(stopped)") != std::string::npos;
}

size_t WeirProcess::rss_anon() const {
  return std::strtoull(status("RssAnon:").c_str(), nullptr, 10) * 1024;
}

std::string WeirProcess::status(const std::string& label) const {
  std::ifstream lines("/proc/" + std::to_string(pid_) + "/status");
  for (std::string line; std::getline(lines, line);) {
    if (line.starts_with(label)) return line.substr(label.size());
  }
  // A process that has just exited lacks some lines.
  return "";
}

}  // namespace weir::testing
