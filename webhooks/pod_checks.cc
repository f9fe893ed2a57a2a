#include "webhooks/pod_checks.h"

#include <array>

#include <nlohmann/json.hpp>

#include "api/bandwidth.h"
#include "api/codec/pod.h"
#include "api/codec/titus.h"
#include "api/gang.h"
#include "api/hold_on_delete.h"
#include "api/reservation.h"

namespace berth::webhooks {
namespace {

struct CheckedPod {
  codec::Value json;
  api::StringMap annotations;
  bool scheduled_by_berth;

  codec::Value Annotation(std::string_view key) const {
    return json["metadata"]["annotations"][key];
  }

  // For an annotation that only Berth's scheduler acts on.
  void WarnUnlessScheduledByBerth(std::string_view key, std::string_view consequence) const {
    if (scheduled_by_berth || !annotations.contains(key)) return;
    Annotation(key).Warn(
        fmt::format("Berth won't schedule this pod, so {}: set schedulerName: berth, or label the "
                    "namespace berth.dev/schedule=true",
                    consequence));
  }
};

void CheckBandwidthRates(const CheckedPod& pod) {
  for (const api::FieldError& error : api::PodBandwidth(pod.annotations).errors) {
    for (const auto& [key, value] : pod.annotations) {
      // What is no string has had its error.
      if (error.path.ends_with("[" + key + "]") && pod.Annotation(key).IsString())
        pod.Annotation(key).Reject(error.detail);
    }
  }
}

void CheckBandwidthTakesEffect(const CheckedPod& pod) {
  for (const auto& [key, label] : pod.json["metadata"]["labels"].Fields()) {
    if (api::IsPodBandwidthKey(key)) label.Warn("has no effect as a label: make it an annotation");
  }
  for (const auto& [key, value] : pod.annotations) {
    if (!api::IsPodBandwidthKey(key)) continue;
    pod.WarnUnlessScheduledByBerth(key, "its node may lack the bandwidth");
    return;
  }
}

void CheckClaimPolicy(const CheckedPod& pod) {
  const Result<api::ClaimPolicy> policy = api::ClaimPolicyOf(pod.annotations);
  if (!policy) {
    pod.Annotation(api::kClaimPolicyKey).Reject(policy.error().message);
  } else if (*policy != api::ClaimPolicy::kNever) {
    pod.WarnUnlessScheduledByBerth(api::kClaimPolicyKey, "it can't claim a slot");
  }
}

void CheckBorrow(const CheckedPod& pod) {
  const codec::Value borrow = pod.Annotation(api::kBorrowKey);
  if (!borrow.IsString() || borrow.View() == "false") return;
  if (borrow.View() == "true")
    return pod.WarnUnlessScheduledByBerth(api::kBorrowKey, "it can't borrow");
  borrow.Invalid(R"(must be "true", by which the pod agrees to be evicted, or "false")");
}

void CheckHoldOnDelete(const CheckedPod& pod) {
  const Result<std::optional<Duration>> hold = api::HoldOnDelete(pod.annotations);
  if (!hold) {
    pod.Annotation(api::kHoldKey).Reject(hold.error().message);
  } else if (hold->value_or(Duration()) > Duration()) {
    for (const std::string_view key : {api::kHoldKey, api::kGodelHoldKey}) {
      pod.WarnUnlessScheduledByBerth(key, "its room won't be kept");
    }
  }
}

void CheckGang(const CheckedPod& pod) {
  const codec::Value labels = pod.json["metadata"]["labels"];
  if (!pod.scheduled_by_berth) return;  // Other schedulers read these labels too.
  if (labels[api::kGangNameKey].View().empty()) return;
  if (const Result<int64_t> size = api::GangSizeOf(labels.StringMap()); !size)
    labels[api::kGangSizeKey].Reject(size.error().message);
}

void CheckBerthCanPlace(const CheckedPod& pod) {
  const codec::Value spec = pod.json["spec"];
  if (!pod.scheduled_by_berth) return;
  if (const std::string_view what = codec::UnsupportedPartOf(spec);
      !what.empty() && what != api::kResourceClaimsField)
    spec.Warn(fmt::format("Berth cannot evaluate {}, so the pod will stay pending", what));
}

void CheckTitusAnnotations(const CheckedPod& pod) { codec::DecodeTitus(pod.json); }

// The API server sends only the pods that match the conditions in config/default/webhook.yaml.
constexpr std::array kPodChecks = {
    CheckBandwidthRates, CheckBandwidthTakesEffect, CheckClaimPolicy,   CheckBorrow,
    CheckGang,           CheckHoldOnDelete,         CheckBerthCanPlace, CheckTitusAnnotations,
};

}  // namespace

void CheckPod(codec::Value pod, const IsOurScheduler& is_ours) {
  const std::string_view scheduler = pod["spec"]["schedulerName"].View();
  const CheckedPod checked{
      .json = pod,
      .annotations = pod["metadata"]["annotations"].StringMap(),
      .scheduled_by_berth = is_ours(scheduler.empty() ? kStockScheduler : scheduler)};
  for (const auto check : kPodChecks) check(checked);
}

}  // namespace berth::webhooks
