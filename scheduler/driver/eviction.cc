#include "scheduler/driver/eviction.h"

#include <spdlog/spdlog.h>

#include "api/codec/pod.h"
#include "scheduler/write_rules.h"

namespace berth::scheduler {
namespace {

// The victim's users may read this, so it names nothing of another namespace.
std::string PreemptorAsSeenFrom(const std::string& ns, const Preempt& preemption) {
  const api::ObjectMeta& preemptor = preemption.pod->meta;
  if (preemption.on_behalf_of.empty()) return "pod " + preemptor.uid;
  if (preemptor.ns == ns) return preemption.Preemptor();
  return fmt::format("a {} of another namespace", preemption.on_behalf_of);
}

// For the preemptor's condition. The API server's own words may name the victim too.
std::string WhyNotEvicted(const api::ObjectMeta& victim, const std::string& ns,
                          const Error& error) {
  std::string why = fmt::format("preempting pod {}: {}", victim.Key(), error.message);
  if (victim.ns == ns) return why;
  spdlog::warn("{}", why);
  return "preempting a pod of another namespace failed; Berth's log says why";
}

}  // namespace

kube::Client::Reply Annotate(kube::Client& client, const api::ObjectMeta& pod,
                             const api::StringMap& annotations) {
  return client.Patch({api::Pod::kKind, pod}, kube::PatchType::kStrategic,
                      codec::EncodeAnnotationsPatch(pod, annotations));
}

kube::Client::Reply Disrupt(kube::Client* client, PodPtr victim, std::string message) {
  const api::ObjectMeta& pod = victim->meta;
  const api::Condition condition{.type = "DisruptionTarget",
                                 .status = "True",
                                 .reason = "PreemptionByScheduler",
                                 .message = std::move(message),
                                 .last_transition = Now()};
  Result<std::string> marked =
      co_await client->Patch({api::Pod::kKind, pod, "status"}, kube::PatchType::kStrategic,
                             codec::EncodeConditionPatch(pod, condition));
  if (!marked) co_return marked;
  std::optional<int> grace;
  if (victim->lingers) grace = victim->spec->grace / std::chrono::seconds(1);
  co_return co_await client->Delete({api::Pod::kKind, pod}, kube::DeleteOnly(pod.uid, grace),
                                    kube::Priority::kFreeRoom);
}

kube::Task<Result<>> EvictVictims(kube::Client* client, kube::EventRecorder* events,
                                  const Preempt* preemption) {
  const api::Pod& pod = *preemption->pod;
  const bool for_pod = preemption->on_behalf_of.empty();
  const std::string message =
      pod.spec->scheduler_name + ": preempting to accommodate a higher priority pod";
  for (const Preempt::Victim& victim : preemption->victims) {
    if (victim.pod->preempted) continue;
    // Annotations are a courtesy, and their failure stops nothing.
    if (!victim.annotations.empty())
      (void)co_await Annotate(*client, victim.pod->meta, victim.annotations);
    const Result<std::string> evicted = co_await Disrupt(client, victim.pod, message);
    if (!evicted && !IsSetback(evicted.error())) continue;
    if (!evicted)
      co_return Fail("{}", WhyNotEvicted(victim.pod->meta, pod.meta.ns, evicted.error()));
    events->Record(api::Pod::kKind, victim.pod->meta,
                   {.reason = "Preempted",
                    .action = "Preempting",
                    .note = fmt::format("Preempted by {} on node {}",
                                        PreemptorAsSeenFrom(victim.pod->meta.ns, *preemption),
                                        preemption->node),
                    .controller = pod.spec->scheduler_name});
  }
  if (!preemption->annotations.empty() && for_pod)
    (void)co_await Annotate(*client, pod.meta, preemption->annotations);
  co_return Result<>();
}

}  // namespace berth::scheduler
