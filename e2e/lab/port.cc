#include "e2e/lab/port.h"

#include <netinet/in.h>
#include <sys/socket.h>

#include <atomic>
#include <random>

#include "base/check.h"
#include "e2e/lab/descriptor.h"

namespace berth::lab {
namespace {

// Whether `call`, which is bind or connect, works on a new socket.
bool WorksOnLoopback(int (*call)(int, const sockaddr*, socklen_t), int port) {
  const sockaddr_in address{
      .sin_family = AF_INET, .sin_port = htons(port), .sin_addr = {htonl(INADDR_LOOPBACK)}};
  const Descriptor probe(socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0));
  return call(probe.get(), reinterpret_cast<const sockaddr*>(&address), sizeof address) == 0;
}

}  // namespace

int FreePort() {
  // Below the range that Linux gives to outgoing connections, so that none of them takes the port
  // while its server starts or restarts.
  constexpr unsigned kFirst = 10'300;
  constexpr unsigned kCount = 22'000;
  static std::atomic<unsigned> next = std::random_device()() % kCount;
  for (unsigned tried = 0; tried < kCount; ++tried) {
    const int port = static_cast<int>(kFirst + next++ % kCount);
    if (WorksOnLoopback(bind, port)) return port;
  }
  Die("some loopback port is free");
}

bool IsListening(int port) { return WorksOnLoopback(connect, port); }

}  // namespace berth::lab
