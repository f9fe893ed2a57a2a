#include "kube/runtime/election.h"

#include <spdlog/spdlog.h>

namespace berth::kube {

Result<> Election::Start(ClientConfig config) {
  config.limits.timeout = std::chrono::seconds(4);
  auto client = Client::For(std::move(config));
  if (!client) return Fail(client.error());
  client_ = std::move(*client);
  client_->OnSilence(hooks_.on_silence);
  elector_.emplace(*client_, options_);
  thread_.emplace(loop_, Campaign());
  return {};
}

void Election::Resign() {
  thread_.reset();
  if (!elector_) return;
  if (const Result<> released = loop_.Run(elector_->Release()); !released) {
    spdlog::warn("cannot release the Lease: {}", released.error().message);
  }
}

Task<> Election::Campaign() {
  co_await elector_->Acquire();
  hooks_.on_won();
  const Error cause = co_await elector_->Hold();
  hooks_.on_lost(cause);
}

}  // namespace berth::kube
