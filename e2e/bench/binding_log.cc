#include "e2e/bench/binding_log.h"

#include <future>

#include "e2e/lab/steps.h"
#include "e2e/lab/wait.h"

namespace berth::bench {

Result<std::unique_ptr<BindingLog>> BindingLog::Start(const kube::ClientConfig& cluster) {
  std::unique_ptr<BindingLog> owner(new BindingLog);
  BindingLog* log = owner.get();
  if (const Result<> made = lab::Keep(kube::Client::For(cluster), log->client_); !made) {
    return Fail(made.error());
  }
  log->bound_pods_.emplace(*log->client_, kube::Selection{.fields = "spec.nodeName!="});
  log->bound_pods_->OnChange([log](const auto& old, const auto& /*now*/) {
    const std::scoped_lock lock(log->mutex_);
    if (!old) log->moments_.push_back(std::chrono::steady_clock::now());
  });
  log->thread_.emplace(log->loop_, log->bound_pods_->Run());

  const bool synced = lab::WaitUntil([log] {
    const auto answer = std::make_shared<std::promise<bool>>();
    log->loop_.Post([log, answer] { answer->set_value(log->bound_pods_->Synced()); });
    return answer->get_future().get();
  });
  if (!synced) return Fail("cannot list the bound pods");
  return owner;
}

std::vector<BindingLog::Moment> BindingLog::moments() const {
  const std::scoped_lock lock(mutex_);
  return moments_;
}

}  // namespace berth::bench
