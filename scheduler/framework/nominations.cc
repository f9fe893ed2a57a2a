#include "scheduler/framework/nominations.h"

namespace berth::scheduler {

void Nominations::Set(Nomination nomination) {
  const std::string uid = nomination.pod->meta.uid;
  Remove(uid);
  const Nomination& stored = by_pod_[uid] = std::move(nomination);
  by_node_[stored.node].push_back(&stored);
}

void Nominations::Remove(const std::string& pod_uid) {
  const auto found = by_pod_.find(pod_uid);
  if (found == by_pod_.end()) return;
  const auto on_node = by_node_.find(found->second.node);
  std::erase(on_node->second, &found->second);
  if (on_node->second.empty()) by_node_.erase(on_node);
  by_pod_.erase(found);
}

std::vector<const Nomination*> Nominations::On(const std::string& node) const {
  const auto* on_node = api::Find(by_node_, node);
  return on_node != nullptr ? *on_node : std::vector<const Nomination*>();
}

}  // namespace berth::scheduler
