#pragma once

#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <vector>

#include "api/codec/pod.h"
#include "api/codec/storage.h"
#include "kube/http/loop_thread.h"
#include "kube/runtime/informer.h"

namespace berth::owners {

template <typename T>
using Objects = std::vector<std::shared_ptr<const T>>;

// Watches one kind on a thread of its own, so that waiting for something costs the API server
// nothing. Any thread may ask it.
template <typename T>
class Observer {
 public:
  using Ptr = std::shared_ptr<const T>;

  // `on_change` runs on the observer's thread.
  explicit Observer(const kube::ClientConfig& cluster,
                    typename kube::Informer<T>::Handler on_change = {})
      : client_(kube::Client::For(cluster).value()), informer_(*client_) {
    informer_.OnChange([this](const Ptr& old, const Ptr& now) {
      const std::scoped_lock lock(mutex_);
      if (old) objects_.erase(old->meta.uid);
      if (now) objects_[now->meta.uid] = now;
    });
    if (on_change) informer_.OnChange(std::move(on_change));
    thread_.emplace(loop_, informer_.Run());
  }

  Objects<T> Where(const std::function<bool(const T&)>& wanted) const {
    const std::scoped_lock lock(mutex_);
    Objects<T> found;
    for (const auto& [uid, object] : objects_) {
      if (wanted(*object)) found.push_back(object);
    }
    return found;
  }

 private:
  mutable std::mutex mutex_;
  typename kube::Informer<T>::Store objects_;  // By UID.
  kube::Loop loop_;
  std::unique_ptr<kube::Client> client_;
  kube::Informer<T> informer_;
  std::optional<kube::LoopThread> thread_;
};

inline bool TakesRoom(const api::Pod& pod) { return !pod.node_name.empty() && !pod.finished; }
inline bool Runs(const api::Pod& pod) { return TakesRoom(pod) && pod.started && !pod.meta.deleted; }
inline bool Waits(const api::Pod& pod) { return pod.node_name.empty() && pod.not_scheduled; }

}  // namespace berth::owners
