#include "scheduler/driver/eviction.h"

#include "api/codec/pod.h"
#include "scheduler/write_rules.h"

namespace berth::scheduler {
namespace {

kube::Client::Reply Annotate(kube::Client& client, const api::ObjectMeta& pod,
                             const api::StringMap& annotations) {
  return client.Patch({api::Pod::kKind, pod}, kube::PatchType::kStrategic,
                      codec::EncodeAnnotationsPatch(pod, annotations));
}

kube::Client::Reply Evict(kube::Client* client, const Preempt::Victim* victim,
                          std::string scheduler_name) {
  const api::ObjectMeta& pod = victim->pod->meta;
  // Annotations are a courtesy, and their failure stops nothing.
  if (!victim->annotations.empty()) (void)co_await Annotate(*client, pod, victim->annotations);

  const api::Condition condition{
      .type = "DisruptionTarget",
      .status = "True",
      .reason = "PreemptionByScheduler",
      .message = scheduler_name + ": preempting to accommodate a higher priority pod",
      .last_transition = Now()};
  Result<std::string> marked =
      co_await client->Patch({api::Pod::kKind, pod, "status"}, kube::PatchType::kStrategic,
                             codec::EncodeConditionPatch(pod, condition));
  if (!marked) co_return marked;
  co_return co_await client->Delete({api::Pod::kKind, pod}, kube::DeleteOnly(pod.uid));
}

}  // namespace

kube::Task<Result<>> EvictVictims(kube::Client* client, kube::EventRecorder* events,
                                  const Preempt* preemption) {
  const api::Pod& pod = *preemption->pod;
  const bool for_pod = preemption->on_behalf_of.empty();
  for (const Preempt::Victim& victim : preemption->victims) {
    if (victim.pod->preempted) continue;
    const Result<std::string> evicted = co_await Evict(client, &victim, pod.spec.scheduler_name);
    if (!evicted && !IsSetback(evicted.error())) continue;
    if (!evicted)
      co_return Fail("preempting pod {}: {}", victim.pod->meta.Key(), evicted.error().message);
    events->Record(api::Pod::kKind, victim.pod->meta,
                   {.reason = "Preempted",
                    .action = "Preempting",
                    .note = fmt::format("Preempted by {} on node {}",
                                        for_pod ? "pod " + pod.meta.uid : preemption->Preemptor(),
                                        preemption->node),
                    .controller = pod.spec.scheduler_name});
  }
  if (!preemption->annotations.empty() && for_pod)
    (void)co_await Annotate(*client, pod.meta, preemption->annotations);
  co_return Result<>();
}

}  // namespace berth::scheduler
