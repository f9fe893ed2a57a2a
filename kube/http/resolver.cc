#include "kube/http/resolver.h"

#include <netdb.h>
#include <unistd.h>

#include <array>
#include <future>
#include <memory>
#include <thread>

#include <sys/eventfd.h>

#include "kube/http/loop.h"

namespace berth::kube {
namespace {

// Shared with the thread that does the work, which is abandoned if it takes too long.
struct Lookup {
  ~Lookup() { close(finished); }

  int finished = eventfd(0, EFD_CLOEXEC);
  std::promise<Result<std::vector<IpAddress>>> addresses;
};

}  // namespace

Result<std::vector<IpAddress>> ResolveNow(const std::string& host) {
  const addrinfo hints{.ai_socktype = SOCK_STREAM};
  addrinfo* found = nullptr;
  if (const int error = getaddrinfo(host.c_str(), nullptr, &hints, &found); error != 0) {
    return Fail("cannot resolve {}: {}", host, gai_strerror(error));
  }
  std::vector<IpAddress> addresses;
  for (const addrinfo* entry = found; entry != nullptr; entry = entry->ai_next) {
    std::array<char, NI_MAXHOST> text{};
    getnameinfo(entry->ai_addr, entry->ai_addrlen, text.data(), text.size(), nullptr, 0,
                NI_NUMERICHOST);
    if (const auto address = IpAddress::Parse(text.data())) addresses.push_back(*address);
  }
  freeaddrinfo(found);
  if (addresses.empty()) return Fail("cannot resolve {}: it has no usable address", host);
  return addresses;
}

Task<Result<std::vector<IpAddress>>> Resolve(std::string host, Duration patience) {
  if (const auto literal = IpAddress::Parse(host)) co_return std::vector(1, *literal);

  const auto lookup = std::make_shared<Lookup>();
  auto addresses = lookup->addresses.get_future();
  std::thread([lookup, host] {
    lookup->addresses.set_value(ResolveNow(host));
    eventfd_write(lookup->finished, 1);
  }).detach();
  const bool finished = co_await WaitReadable(lookup->finished, patience);
  if (!finished) co_return Fail("cannot resolve {}: timed out", host);
  co_return addresses.get();
}

}  // namespace berth::kube
