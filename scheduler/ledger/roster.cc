#include "scheduler/ledger/roster.h"

#include <boost/container_hash/hash.hpp>

#include "base/check.h"

namespace berth::scheduler {
namespace {

size_t HashOfKey(const std::string& ns, const std::string& name) {
  return boost::hash_value(std::tie(ns, name));
}

size_t HashOfControllerOf(const api::ObjectMeta& pod) {
  return HashOfKey(pod.ns, pod.controller->name);
}

}  // namespace

void Roster::Set(const PodPtr& pod) {
  const auto [entry, is_new] = by_namespace_[pod->meta.ns].insert({pod});
  const PodPtr before = std::exchange(entry->pod, pod);
  if (!is_new && before->meta.controller == pod->meta.controller) return;
  if (!is_new && before->meta.controller)
    by_controller_.erase({HashOfControllerOf(before->meta), &*entry});
  if (pod->meta.controller) by_controller_.emplace(HashOfControllerOf(pod->meta), &*entry);
}

void Roster::Remove(const api::ObjectMeta& pod) {
  if (Find(pod.ns, pod.uid) == nullptr) return;
  misfits_.erase(pod.uid);
  const auto pods = by_namespace_.find(pod.ns);
  const auto entry = pods->second.find(pod.uid);
  if (const api::ObjectMeta& known = entry->pod->meta; known.controller)
    by_controller_.erase({HashOfControllerOf(known), &*entry});
  pods->second.erase(entry);
  if (pods->second.empty()) by_namespace_.erase(pods);
}

const Roster::Entries& Roster::In(const std::string& ns) const {
  static const Entries kNone;
  const Entries* pods = api::Find(by_namespace_, ns);
  return pods != nullptr ? *pods : kNone;
}

const api::Pod* Roster::Find(const std::string& ns, const std::string& uid) const {
  const Entries& pods = In(ns);
  const auto entry = pods.find(uid);
  return entry != pods.end() ? entry->pod.get() : nullptr;
}

const api::Pod& Roster::Latest(const api::ObjectMeta& pod) const {
  const api::Pod* latest = Find(pod.ns, pod.uid);
  Check(latest != nullptr, "the pod is on the roster");
  return *latest;
}

std::vector<const api::Pod*> Roster::ControlledBy(const std::string& ns,
                                                  const std::string& name) const {
  const size_t hash = HashOfKey(ns, name);
  std::vector<const api::Pod*> pods;
  for (auto it = by_controller_.lower_bound({hash, nullptr});
       it != by_controller_.end() && it->first == hash; ++it) {
    const api::Pod& pod = *it->second->pod;
    if (pod.meta.ns == ns && pod.meta.controller->name == name) pods.push_back(&pod);
  }
  return pods;
}

void Roster::NoteMisfits(const api::ObjectMeta& pod, std::vector<std::string> holder_uids) {
  if (holder_uids.empty()) {
    misfits_.erase(pod.uid);
  } else {
    misfits_[pod.uid] = std::move(holder_uids);
  }
}

const std::vector<std::string>& Roster::MisfitsOf(const api::ObjectMeta& pod) const {
  static const std::vector<std::string> kNone;
  const std::vector<std::string>* holders = api::Find(misfits_, pod.uid);
  return holders != nullptr ? *holders : kNone;
}

}  // namespace berth::scheduler
