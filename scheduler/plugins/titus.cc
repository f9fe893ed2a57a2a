#include "api/titus.h"

#include "api/time.h"
#include "base/text.h"
#include "scheduler/framework/cycle.h"
#include "scheduler/plugins/scoring_strategy.h"
#include "scheduler/plugins/victims.h"

namespace berth::scheduler {
namespace {

// Within a tenth of its predicted runtime. Any later, and the prediction was wrong.
bool IsNearItsPredictedEnd(const api::Pod& pod, Time now) {
  const std::string* text = api::Find(pod.meta.annotations, api::kTitusRuntimeKey);
  if (text == nullptr || !pod.started) return false;
  const Result<Duration> runtime = api::ParseGoDuration(*text);
  return runtime && std::chrono::abs(now - *pod.started - *runtime) <= *runtime / 10;
}

// For an annotation on `reader`, whose users must not learn another namespace's names.
std::string NameAsSeenBy(const api::Pod& reader, const api::Pod& pod) {
  return pod.meta.ns == reader.meta.ns ? pod.meta.Key() : pod.meta.uid;
}

class Titus : public Plugin {
 public:
  // A bounded head start starves nobody.
  QueueEntry PreEnqueue(const api::Pod& pod) const override {
    constexpr Duration kHeadStart = std::chrono::seconds(30);
    const std::string_view latency = api::Get(pod.meta.annotations, api::kTitusLatencyKey);
    if (latency == "fast") return {.head_start = kHeadStart};
    return {.head_start = latency == "delay" ? -kHeadStart : Duration::zero()};
  }

  Status PreFilter(Cycle& cycle) const override {
    const std::string_view spreading =
        api::Get(cycle.pod().meta.annotations, api::kTitusSpreadingKey);
    if (spreading == "pack" || spreading == "spread")
      cycle.state.Get<ScoringPreference>().pack = spreading == "pack";
    cycle.state.Get<VictimRules>().is_nearly_done =
        [now = cycle.attempt().started](const api::Pod& pod) {
          return IsNearItsPredictedEnd(pod, now);
        };
    return Status::Pass();
  }

  std::string PostFilter(Cycle& cycle, const FeasibleNodes& /*feasible_nodes*/) const override {
    std::optional<Preempt>& preemption = cycle.state.Get<Preemption>().decision;
    if (!preemption) return {};
    const api::Pod& pod = cycle.pod();
    std::vector<std::string> names;
    bool any_titus = api::IsTitusPod(pod.meta);
    for (auto& [victim, annotations] : preemption->victims) {
      names.push_back(NameAsSeenBy(pod, *victim));
      if (!api::IsTitusPod(victim->meta)) continue;
      any_titus = true;
      annotations = {
          {"preemption.netflix.com/preempted-by", NameAsSeenBy(*victim, pod)},
          {"pod.titus.netflix.com/pod-termination-reason",
           "Preempted for the higher priority pod " + NameAsSeenBy(*victim, pod)},
          {"pod.titus.netflix.com/pod-termination-reason-code", "preempted"},
          {"pod.titus.netflix.com/pod-termination-by-caller", pod.spec->scheduler_name},
      };
    }
    if (any_titus)
      preemption->annotations = {{"preemption.netflix.com/preempted-pods", Join(names, ",")}};
    return {};
  }

  bool Heeds(const Cluster& /*cluster*/, const Change& /*change*/) const override { return false; }
};

}  // namespace

PluginType TitusType() {
  return {.name = "Titus",
          .doc =
              "Follows Titus's annotations for spreading, queue latency and predicted runtime, and "
              "records "
              "preemptions in them.",
          .points = {Point::kPreEnqueue, Point::kPreFilter, Point::kPostFilter},
          .make = Make<Titus>};
}

}  // namespace berth::scheduler
