#include "kube/runtime/version_poller.h"

#include <spdlog/spdlog.h>

#include "api/codec/server_version.h"
#include "base/text.h"
#include "kube/client/api.h"
#include "kube/http/loop.h"

namespace berth::kube {

Task<> VersionPoller::Run() {
  while (true) {
    const Result<std::string> reply = co_await client_.Get(Target::Version());
    const Result<api::ServerVersion> read =
        Decoded(reply, [](codec::Value it) { return codec::Decode<api::ServerVersion>(it); });
    if (read && *read != version_) {
      version_ = *read;
      spdlog::info("the API server is {}", Printable(version_.text));
      for (const Handler& handler : handlers_) handler(version_);
    } else if (!read && !has_asked_) {
      spdlog::warn("cannot read the API server's version: {}", read.error().message);
    }
    has_asked_ = true;
    asked_.Notify();
    const Duration pause = std::chrono::seconds(read ? 300 : 10);
    co_await Sleep(pause);
  }
}

Task<> VersionPoller::UntilAsked() {
  while (!has_asked_) co_await asked_.Wait();
}

}  // namespace berth::kube
