#include "app/stop_signals.hpp"

#include <csignal>
#include <cstdlib>

namespace weir {
namespace {

sigset_t stop_signals() {
  sigset_t signals;
  sigemptyset(&signals);
  sigaddset(&signals, SIGINT);
  sigaddset(&signals, SIGTERM);
  return signals;
}

}  // namespace

void block_stop_signals() {
  const sigset_t signals = stop_signals();
  pthread_sigmask(SIG_BLOCK, &signals, nullptr);
}

StopSignals::StopSignals(std::function<void()> stop)
    : waiter_([stop = std::move(stop)](const std::stop_token& token) {
        const sigset_t signals = stop_signals();
        int signal = 0;
        sigwait(&signals, &signal);
        if (token.stop_requested()) return;
        stop();
        sigwait(&signals, &signal);
        if (!token.stop_requested()) std::_Exit(1);
      }) {}

StopSignals::~StopSignals() {
  waiter_.request_stop();
  pthread_kill(waiter_.native_handle(), SIGINT);
}

}  // namespace weir
