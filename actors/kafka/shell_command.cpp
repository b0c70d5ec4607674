#include "actors/kafka/shell_command.hpp"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <chrono>
#include <csignal>
#include <system_error>
#include <thread>

#include "actors/on_files/descriptor.hpp"

namespace weir::kafka {
namespace {

using Steady = std::chrono::steady_clock;

constexpr auto patience = std::chrono::seconds(20);
constexpr auto look_interval = std::chrono::milliseconds(5);
constexpr size_t longest_output = 64 << 10;

/// In a process group of its own, with `output` as its only file and default signal settings.
pid_t spawn(const std::string& command, const Descriptor& output) {
  posix_spawn_file_actions_t files;
  posix_spawn_file_actions_init(&files);
  posix_spawn_file_actions_adddup2(&files, output.number(), STDOUT_FILENO);
  for (const int stream : {STDIN_FILENO, STDERR_FILENO})
    posix_spawn_file_actions_addopen(&files, stream, "/dev/null", O_RDWR, 0);
  posix_spawn_file_actions_addclosefrom_np(&files, STDERR_FILENO + 1);

  posix_spawnattr_t settings;
  posix_spawnattr_init(&settings);
  sigset_t signals;
  sigemptyset(&signals);
  posix_spawnattr_setsigmask(&settings, &signals);
  sigfillset(&signals);
  posix_spawnattr_setsigdefault(&settings, &signals);
  posix_spawnattr_setflags(&settings,
                           POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF | POSIX_SPAWN_SETPGROUP);

  pid_t child = 0;
  const std::array<const char*, 4> words{"sh", "-c", command.c_str()};
  const int error = posix_spawn(&child, "/bin/sh", &files, &settings,
                                const_cast<char* const*>(words.data()), environ);
  posix_spawnattr_destroy(&settings);
  posix_spawn_file_actions_destroy(&files);
  if (error == 0) return child;
  throw Failure(Remedy::restart_run, "cannot start sh: {}", std::generic_category().message(error));
}

}  // namespace

std::string output_of(std::string_view name, const std::string& command) {
  const Descriptor output = Descriptor::in_memory();
  const pid_t child = spawn(command, output);
  const auto deadline = Steady::now() + patience;
  const auto size = [&] { return static_cast<size_t>(::lseek(output.number(), 0, SEEK_END)); };
  int status = 0;
  while (::waitpid(child, &status, WNOHANG) == 0) {
    if (Steady::now() > deadline || size() > longest_output) ::kill(-child, SIGKILL);
    std::this_thread::sleep_for(look_interval);
  }
  if (size() > longest_output)
    throw Failure(Remedy::restart_run, "{} printed over {} KiB", name, longest_output >> 10);
  if (status != 0 && Steady::now() > deadline)
    throw Failure(Remedy::restart_run, "{} did not end within {} s", name, patience.count());
  if (status != 0) {
    throw Failure(Remedy::restart_run, "{} exited with code {}; run it by hand to see why", name,
                  WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status));
  }
  std::string text(size(), '\0');
  output.check(::pread(output.number(), text.data(), text.size(), 0), "read");
  return text;
}

}  // namespace weir::kafka
