#include "scheduler/reservations/controller_chain.h"

namespace berth::scheduler {

ControllerChain::ControllerChain(const api::ObjectMeta& pod, const Catalog& catalog) : pod(pod) {
  if (!pod.controller) return;
  KindList<api::ReplicaSet, api::Job>::ForEach([&]<typename T>() {
    if (pod.controller->kind != T::kKind.name) return;
    const auto controller = catalog.Find<T>(pod.ns, pod.controller->name);
    incomplete = !controller || controller->meta.uid != pod.controller->uid;
    if (!incomplete) above = controller->meta.controller;
  });
}

}  // namespace berth::scheduler
