#include "testing/simulation/kubelets.h"

#include <utility>
#include <vector>

#include "testing/simulation/tally.h"

namespace berth::scheduler::simulation {
namespace {

using namespace std::chrono_literals;
using PodPtr = Ptr<api::Pod>;

bool RunsOn(const api::Pod& pod, const std::string& node) { return pod.node_name == node; }

bool RunsOn(const api::ShieldPod& shield_pod, const std::string& node) {
  return shield_pod.role == api::ShieldPod::Role::kShield && shield_pod.node == node;
}

template <typename T>
std::vector<Ptr<T>> AllOn(const Store& store, const std::string& node) {
  std::vector<Ptr<T>> found;
  for (const Ptr<T>& it : store.All<T>()) {
    if (RunsOn(*it, node)) found.push_back(it);
  }
  return found;
}

void AdmitOrFail(World& world, const api::Node& node, api::Pod pod) {
  Store& store = world.store;
  api::Resources load = pod.spec->requests;
  for (const PodPtr& it : AllOn<api::Pod>(store, node.meta.name)) {
    if (it->started) load += it->spec->requests;
  }
  for (const Ptr<api::ShieldPod>& it : AllOn<api::ShieldPod>(store, node.meta.name)) {
    if (it->stands && !it->finished) load += it->size;
  }
  if (!node.allocatable.Contains(load)) return store.Erase<api::Pod>(pod.meta);
  pod.started = pod.meta.created;
  if (pod.spec->time_limit) {
    pod.deadline = world.timeline.now() + *pod.spec->time_limit;
    const Duration longest = *pod.spec->time_limit + pod.spec->grace;
    world.timeline.After(longest - world.dice.Lag(longest) + Duration(1),
                         [&store, meta = pod.meta] { store.Erase<api::Pod>(meta); });
  }
  store.Put(std::move(pod));
}

void Tend(World& world, const std::string& name) {
  Store& store = world.store;
  const Ptr<api::Node> node = store.Find<api::Node>(name);
  if (!node) {
    for (const auto& pod : AllOn<api::Pod>(store, name)) store.Erase<api::Pod>(pod->meta);
    for (const auto& shield : AllOn<api::ShieldPod>(store, name))
      store.Erase<api::ShieldPod>(shield->meta);
    return;
  }
  for (const PodPtr& pod : AllOn<api::Pod>(store, name)) {
    if (!pod->started) AdmitOrFail(world, *node, *pod);
  }
  for (const Ptr<api::ShieldPod>& shield : AllOn<api::ShieldPod>(store, name)) {
    if (shield->stands || shield->finished) continue;
    api::ShieldPod judged = *shield;
    judged.stands = !Exceeds(LoadOn(store, name), node->allocatable, shield->size);
    judged.finished = !judged.stands;
    store.Put(std::move(judged));
  }
}

void TendSoon(World& world, const std::string& node, Duration longest) {
  world.timeline.After(world.dice.Lag(longest), [&world, node] { Tend(world, node); });
}

template <typename T>
void StopIfTerminating(World& world, const Ptr<T>& old, const Ptr<T>& now, Duration grace) {
  if (!old || !now || old->meta.deleted || !now->meta.deleted) return;
  // One with an end uses all of its grace, more often than not.
  const bool takes_all = now->meta.annotations.contains(api::kEndsAtKey) && world.dice.Percent(70);
  world.timeline.After(takes_all ? grace : world.dice.Lag(grace),
                       [&world, now] { world.store.Erase<T>(now->meta); });
}

}  // namespace

void StartKubelets(World& world) {
  world.store.OnChange<api::Node>([&world](const auto& old, const auto& now) {
    if (!now) TendSoon(world, old->meta.name, 40s);
  });
  world.store.OnChange<api::Pod>([&world](const auto& old, const auto& now) {
    if (now) StopIfTerminating(world, old, now, now->spec->grace);
    if (!now || now->node_name.empty() || (old && !old->node_name.empty())) return;
    TendSoon(world, now->node_name, world.store.Find<api::Node>(now->node_name) ? 5s : 40s);
  });
  world.store.OnChange<api::ShieldPod>([&world](const auto& old, const auto& now) {
    StopIfTerminating(world, old, now, 5s);
    if (!old && now->role == api::ShieldPod::Role::kShield) TendSoon(world, now->node, 5s);
  });
}

api::Resources LoadOn(const Store& store, const std::string& node) {
  api::Resources load;
  for (const auto& pod : AllOn<api::Pod>(store, node)) load += pod->spec->requests;
  for (const auto& shield : AllOn<api::ShieldPod>(store, node)) {
    if (!shield->finished) load += shield->size;
  }
  return load;
}

}  // namespace berth::scheduler::simulation
