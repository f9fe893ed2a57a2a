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
  log->bound_pods_.emplace(*log->client_,
                           kube::Selection{.ns = "default", .fields = "spec.nodeName!="});
  log->bound_pods_->OnChange([log](const auto& old, const auto& now) {
    const std::scoped_lock lock(log->mutex_);
    if (!old) log->entries_.push_back({now->meta.uid, std::chrono::steady_clock::now()});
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

size_t BindingLog::size() const {
  const std::scoped_lock lock(mutex_);
  return entries_.size();
}

std::vector<BindingLog::Entry> BindingLog::entries() const {
  const std::scoped_lock lock(mutex_);
  return entries_;
}

}  // namespace berth::bench
