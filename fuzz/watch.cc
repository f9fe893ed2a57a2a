#include <algorithm>
#include <string>
#include <vector>

#include "fuzz/targets.h"
#include "kube/http/loop.h"
#include "kube/http/testing.h"
#include "kube/http/wire.h"

namespace berth::fuzz {
namespace {

constexpr size_t kLongestWatchLine = 200;

struct Watched {
  int status = 0;  // Stays 0 after a failure.
  std::string refusal;
  std::vector<std::string> lines;

  bool operator==(const Watched&) const = default;
};

Watched Watch(std::string_view bytes, size_t at_a_time) {
  static kube::Loop loop;
  Watched watched;
  kube::Trickle source(bytes, at_a_time);
  const auto collect = [&](std::string_view line) {
    return watched.lines.emplace_back(line) != "stop";
  };
  const auto reply =
      loop.Run(kube::ReadResponse(&source, {.max_bytes = kLongestWatchLine}, collect));
  if (reply) watched.status = reply->message.status;
  if (reply) watched.refusal = reply->message.body;
  return watched;
}

std::string Chunked(std::string_view body, size_t chunk_size) {
  std::string bytes = "HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n";
  for (size_t at = 0; at < body.size(); at += chunk_size) {
    const std::string_view chunk = body.substr(at, chunk_size);
    bytes += fmt::format("{:x}\r\n{}\r\n", chunk.size(), chunk);
  }
  return bytes + "0\r\n\r\n";
}

Watched WatchedByTheBook(std::string_view body) {
  Watched watched{.status = 200};
  while (!body.empty()) {
    const std::string_view line = body.substr(0, body.find('\n'));
    if (line.size() > kLongestWatchLine) return {.lines = watched.lines};
    if (watched.lines.emplace_back(line) == "stop") break;
    body.remove_prefix(std::min(line.size() + 1, body.size()));
  }
  return watched;
}

}  // namespace

// As a whole reply, it has the same outcome however it is split between reads. As the body of a
// good one, it gives its own lines, whatever the size of the chunks.
Result<> FuzzWatch(std::string_view input) {
  const size_t piece = 2 + input.size() % 61;
  const Watched at_once = Watch(input, std::string_view::npos);
  for (const size_t at_a_time : {size_t{1}, piece}) {
    if (Watch(input, at_a_time) != at_once) return Fail("it differs in reads of {}", at_a_time);
  }
  if (Watch(Chunked(input, piece), 1 + input.size() % 97) != WatchedByTheBook(input)) {
    return Fail("its lines differ in chunks of {}", piece);
  }
  return {};
}

}  // namespace berth::fuzz
