#include "cli/pause.h"

#include <csignal>

namespace berth::cli {

ExitCode Pause() {
  sigset_t signals;
  sigemptyset(&signals);
  sigaddset(&signals, SIGTERM);
  sigaddset(&signals, SIGINT);
  // A container's first process gets only the signals that it blocks or handles.
  pthread_sigmask(SIG_BLOCK, &signals, nullptr);
  int received = 0;
  return sigwait(&signals, &received) == 0 ? ExitCode::kSuccess : ExitCode::kFailure;
}

}  // namespace berth::cli
