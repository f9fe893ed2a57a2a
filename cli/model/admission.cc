#include "cli/model/admission.h"

#include <nlohmann/json.hpp>

#include "api/autoscaling.h"
#include "api/codec/meta.h"
#include "api/codec/placement.h"
#include "api/codec/pod.h"
#include "api/offloading.h"
#include "api/shield_pod.h"
#include "base/text.h"
#include "cli/model/quotas.h"
#include "scheduler/reservations/terms.h"
#include "webhooks/pod_mutations.h"

namespace berth::cli {
namespace {

// The steps are in the API server's order.
class PodAdmitter {
 public:
  PodAdmitter(nlohmann::json& pod, const Snapshot& snapshot)
      : pod_(pod), spec_(pod["spec"]), ns_(pod["metadata"]["namespace"]), snapshot_(snapshot) {}

  Admission Run() {
    codec::DefaultRequestsToLimits(spec_);
    for (const auto& range : snapshot_.In<LimitRange>(ns_)) range->GiveDefaultsTo(spec_);
    Result<> admitted = ResolveAccount();
    if (admitted) admitted = ResolvePriority();
    TolerateItsResources();
    if (admitted) admitted = ResolveRuntimeClass();
    CallWebhooks();
    if (admitted) admitted = Validate(Read());
    if (!admitted) outcome_.refusal = admitted.error().message;
    return outcome_;
  }

 private:
  codec::Value Read() { return document_.Parse(codec::Dump(pod_)).value(); }

  std::string TextOf(const char* field) { return spec_[field].is_string() ? spec_[field] : ""; }

  // Only a named account's token matters here: it keeps the pod from being offloaded.
  Result<> ResolveAccount() {
    const std::string name = TextOf("serviceAccountName");
    if (name.empty() || name == "default") return {};
    const auto account = snapshot_.Find<ServiceAccount>(ns_ + "/" + name);
    if (!account && snapshot_.HasAll(ServiceAccount::kKind)) {
      return Fail("there is no ServiceAccount {}", Quote(name));
    }
    const nlohmann::json& wanted = spec_["automountServiceAccountToken"];
    if (wanted.is_boolean() ? wanted.get<bool>() : !account || account->mounts_token) {
      spec_["volumes"].push_back({{"name", "kube-api-access-simulated"}});
    }
    return {};
  }

  Result<> ResolvePriority() {
    const std::string name = TextOf("priorityClassName");
    if (name == api::ShieldPod::kPriorityClass) return Fail("{} is only for Berth's shields", name);
    const auto all = snapshot_.Of<api::PriorityClass>() | std::views::values;
    if (const api::PriorityClass* it = name.empty()
                                           ? scheduler::DefaultClassAmong(all)
                                           : snapshot_.Find<api::PriorityClass>(name).get()) {
      spec_.update({{"priorityClassName", it->meta.name}, {"priority", it->value}});
      if (!it->may_preempt) spec_["preemptionPolicy"] = "Never";
      return {};
    }
    if (name.empty()) return {};
    if (snapshot_.HasAll(api::PriorityClass::kKind)) {
      return Fail("there is no PriorityClass {}", Quote(name));
    }
    if (name == "system-cluster-critical" || name == "system-node-critical") {
      spec_["priority"] = name == "system-node-critical" ? 2'000'001'000 : 2'000'000'000;
    } else if (spec_["priority"].is_null()) {
      outcome_.warning = fmt::format(
          "there is no PriorityClass {}, so its pods count as priority 0; a cluster without it "
          "would refuse them",
          Quote(name));
    }
    return {};
  }

  void TolerateItsResources() {
    const auto record =
        snapshot_.Find<api::PriorityClass>(std::string(api::ShieldPod::kPriorityClass));
    if (!scheduler::DoPodsTolerateTheirResources(record.get())) return;
    const api::Resources requests = codec::Decode<api::Pod>(Read()).spec->requests;
    for (const nlohmann::json& it : codec::Encode(api::TolerationsForResources(requests)))
      spec_["tolerations"].push_back(it);
  }

  Result<> ResolveRuntimeClass() {
    const std::string name = TextOf("runtimeClassName");
    if (name.empty()) return {};
    if (const auto runtime = snapshot_.Find<RuntimeClass>(name)) {
      return runtime->AddTo(spec_, Read()["spec"]["overhead"].ResourceList());
    }
    if (snapshot_.HasAll(RuntimeClass::kKind)) {
      return Fail("there is no RuntimeClass {}", Quote(name));
    }
    if (spec_["overhead"].is_null()) outcome_.unknown = "RuntimeClass " + Quote(name);
    return {};
  }

  void CallWebhooks() {
    const webhooks::DeviceLookups devices{
        api::CollectDeviceClasses(snapshot_.Of<api::DeviceClass>() | std::views::values),
        [&](const std::string& key) { return snapshot_.Find<api::ResourceClaimTemplate>(key); },
        [&] {
          return api::UnsupportedFieldAmong(snapshot_.Of<api::ResourceSlice>() |
                                            std::views::values);
        }};
    const auto mutate = [&](std::string_view hook) {
      nlohmann::json patch = nlohmann::json::array();
      webhooks::FindPodMutation(hook)(Read(), devices, patch);
      pod_.patch_inplace(patch);
    };
    mutate("provisioning");
    const auto ns = snapshot_.Find<api::Namespace>(ns_);
    if (!ns) return;
    if (api::Get(ns->meta.labels, api::kScheduleLabel) == "true") mutate("schedule");
    if (api::NamespaceOffloads(ns->meta.labels)) mutate("offload");
  }

  Result<> Validate(codec::Value pod) const {
    for (const codec::Value container : ContainersOf(pod["spec"])) {
      const api::ResourceList requests = container["resources"]["requests"].ResourceList();
      for (const auto& [name, limit] : container["resources"]["limits"].ResourceList()) {
        const api::Quantity* request = api::Find(requests, name);
        if (request == nullptr || *request <= limit) continue;
        return Fail("container {} requests {} of {}, but its limit is {}", container["name"].View(),
                    request->ToString(), name, limit.ToString());
      }
    }
    for (const auto& range : snapshot_.In<LimitRange>(ns_)) {
      if (Result<> within = range->CheckPod(pod["spec"]); !within) return within;
    }
    return CheckStatesWhatQuotasCount(pod, snapshot_);
  }

  nlohmann::json& pod_;
  nlohmann::json& spec_;
  std::string ns_;
  const Snapshot& snapshot_;
  codec::Document document_;
  Admission outcome_;
};

}  // namespace

Admission Admission::Of(nlohmann::json& pod, const Snapshot& snapshot) {
  return PodAdmitter(pod, snapshot).Run();
}

Result<> AdmitClaim(const api::PersistentVolumeClaim& claim, const Snapshot& snapshot) {
  for (const auto& range : snapshot.In<LimitRange>(claim.meta.ns)) {
    if (Result<> within = range->CheckClaim(claim.terms.bytes); !within) return within;
  }
  return CheckQuotasOn(claim, snapshot);
}

}  // namespace berth::cli
