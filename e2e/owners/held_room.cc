#include "e2e/owners/held_room.h"

#include <algorithm>
#include <ranges>

#include "base/text.h"

namespace berth::owners {
namespace {

// One etcd numbers the writes of all kinds, so this orders the events of two watches.
int64_t RevisionOf(const api::ObjectMeta& it) { return ParseInteger(it.resource_version).value(); }

}  // namespace

HeldRoom::HeldRoom(const kube::ClientConfig& cluster, int64_t node_millicores)
    : node_millicores_(node_millicores),
      pods_(cluster, [this](const auto& old, const auto& now) { OnPod(old, now); }),
      reservations_(cluster, [this](const auto& /*old*/, const auto& now) {
        const std::scoped_lock lock(mutex_);
        if (now) versions_.push_back(now);
      }) {}

void HeldRoom::OnPod(const Observer<api::Pod>::Ptr& old, const Observer<api::Pod>::Ptr& now) {
  const api::Pod& pod = now ? *now : *old;
  const bool is_stock = pod.meta.ns == "stock";
  const int change = (now && TakesRoom(*now) ? 1 : 0) - (old && TakesRoom(*old) ? 1 : 0);
  if (change == 0 || (!is_stock && pod.meta.ns != "kube-system")) return;
  const std::scoped_lock lock(mutex_);
  const int64_t taken = taken_[pod.node_name] += change * pod.spec->requests[api::kCpu];
  if (!is_stock) return;
  if (pod.meta.controller) most_stock_pods_ = std::max(most_stock_pods_, stock_pods_ += change);
  if (change > 0) bindings_.push_back({now, taken});
}

int64_t HeldRoom::HeldWhenBound(const api::Pod& pod) const {
  std::map<std::string, const api::Reservation*> current;
  for (const auto& it : versions_) {
    if (RevisionOf(it->meta) < RevisionOf(pod.meta)) current[it->meta.uid] = it.get();
  }
  int64_t held = 0;
  for (const api::Reservation* it : current | std::views::values) {
    for (const api::Reservation::Slot& slot : it->status.slots) {
      if (slot.node == pod.node_name && !slot.gathering) held += slot.size[api::kCpu];
    }
  }
  return held;
}

std::vector<std::string> HeldRoom::Trespasses() const {
  const std::scoped_lock lock(mutex_);
  std::vector<std::string> found;
  for (const auto& [pod, taken] : bindings_) {
    if (const int64_t held = HeldWhenBound(*pod); taken + held > node_millicores_) {
      found.push_back(fmt::format("with {}, strangers had {}m of {}, where {}m was held",
                                  pod->meta.name, taken, pod->node_name, held));
    }
  }
  return found;
}

size_t HeldRoom::stock_bindings() const {
  const std::scoped_lock lock(mutex_);
  return bindings_.size();
}

int64_t HeldRoom::most_stock_pods() const {
  const std::scoped_lock lock(mutex_);
  return most_stock_pods_;
}

}  // namespace berth::owners
