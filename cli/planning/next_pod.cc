#include "cli/planning/next_pod.h"

#include <nlohmann/json.hpp>

#include "api/codec/meta.h"
#include "api/codec/pod.h"
#include "cli/model/admission.h"
#include "cli/model/quotas.h"
#include "cli/output/words.h"
#include "webhooks/validators.h"

namespace berth::cli {

Result<std::string> NextPodOf(codec::Value workload, Cluster& cluster, const Snapshot& rules) {
  if (workload["kind"].View() == api::Pod::kKind.name) return workload.Json();
  const std::string ns = workload["metadata"]["namespace"].String();
  nlohmann::json pod = nlohmann::json::parse(webhooks::PodIn(workload).value().Json());
  pod.update({{"apiVersion", "v1"}, {"kind", "Pod"}});
  pod["metadata"]["namespace"] = ns;
  pod["metadata"]["name"] = nullptr;
  pod["metadata"]["generateName"] = workload["metadata"]["name"].String() + "-";
  // Its containers mount these, so it is not valid without them.
  for (const codec::Value claim : workload["spec"]["volumeClaimTemplates"].Items()) {
    const std::string name = claim["metadata"]["name"].String();
    pod["spec"]["volumes"].push_back(
        {{"name", name}, {"persistentVolumeClaim", {{"claimName", name}}}});
  }
  const kube::Target dry_run = kube::Target(api::Pod::kKind, ns).With("dryRun", "All");
  Result<std::string> admitted = cluster.Post(dry_run, codec::Dump(pod));
  if (admitted && nlohmann::json::accept(*admitted)) return admitted;

  const Admission admission = Admission::Of(pod, rules);
  if (!admission.refusal.empty()) {
    return Fail("the API server would refuse its pods: {}", admission.refusal);
  }
  if (!admission.unknown.empty()) {
    return Fail(
        "the size of its pods depends on {}, which you may not list. Name one of its pods "
        "instead: --for pod/NAME",
        admission.unknown);
  }
  return codec::Dump(pod);
}

Result<> CheckQuotasAdmit(int64_t count, codec::Value pod, const Snapshot& rules) {
  const auto next = codec::Decode<api::Pod>(pod);
  QuotaTally quotas(rules);
  int64_t waiting = 0;
  for (const scheduler::PodPtr& it : rules.In<api::Pod>(next.meta.ns)) {
    quotas.Count(*it);
    // One of its kind that waits for a node has been admitted already, and will take a slot.
    const bool waits = it->node_name().empty() && !it->finished && !it->meta.deleted;
    if (waits && it->spec.requests == next.spec.requests &&
        api::LabelSelector::Exactly(next.meta.labels).Matches(it->meta.labels)) {
      ++waiting;
    }
  }
  for (int64_t admitted = waiting; admitted < count; ++admitted) {
    if (const Result<> within = quotas.Admit(next); !within) {
      return Fail("only {} of these {} could be created now. For the next, {}", admitted,
                  Count(count, "pod"), within.error().message);
    }
  }
  return {};
}

}  // namespace berth::cli
