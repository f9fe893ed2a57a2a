#include "e2e/bench/stopwatch.h"

#include <algorithm>
#include <thread>

#include "e2e/lab/wait.h"

namespace berth::bench {

Result<double> TimeUntil(Admin& admin, const api::Kind& kind, const std::string& name,
                         std::string body, const std::function<bool(codec::Value)>& awaited) {
  const auto created = admin.Send({{{kind, "default"}, std::move(body)}});
  if (!created) return Fail(created.error());
  codec::Document document;
  for (;; std::this_thread::sleep_for(std::chrono::milliseconds(10))) {
    const Result<std::string> reply = admin.Get({kind, "default", name});
    const auto taken = std::chrono::steady_clock::now() - created->front().sent;
    const Result<codec::Value> object =
        reply.and_then([&](const std::string& json) { return document.Parse(json); });
    if (!object) return Fail(object.error());
    if (awaited(*object)) return std::chrono::duration<double>(taken).count();
    if (taken > lab::kPatience) return Fail("{} stays at {}", name, (*object)["status"].Json());
  }
}

std::string MedianAndSlowest(std::vector<double> seconds) {
  std::ranges::sort(seconds);
  return fmt::format("median {:.2f} s, slowest {:.2f} s", seconds[seconds.size() / 2],
                     seconds.back());
}

std::string_view StatusOf(codec::Value object, std::string_view condition) {
  for (const codec::Value it : object["status"]["conditions"].Items()) {
    if (it["type"].View() == condition) return it["status"].View();
  }
  return {};
}

}  // namespace berth::bench
