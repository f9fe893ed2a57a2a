#include "api/codec/capacity_share.h"

#include <nlohmann/json.hpp>

#include "api/codec/meta.h"
#include "api/codec/offer.h"
#include "api/codec/placement.h"
#include "api/time.h"

namespace berth::codec {
namespace {

using api::CapacityShare;

constexpr Duration kShortestShareTtl = std::chrono::seconds(5);

CapacityShare::Spec DecodeShareSpec(Value spec) {
  spec.AllowOnly({"clusterId", "kubeConfigRef", "offerKind", "namespace", "percentage", "resources",
                  "reservation", "nodeSelector", "toleratedTaints", "prices", "labels",
                  "limitRange", "ttl"});
  spec["kubeConfigRef"].AllowOnly({"name"});
  CapacityShare::Spec result{
      .cluster_id = DecodeClusterId(spec["clusterId"].Required()),
      .secret = spec["kubeConfigRef"]["name"].Required().Name(api::CheckDnsSubdomain),
      .offer_kind =
          spec["offerKind"].OneOf<CapacityShare::OfferKind>(CapacityShare::kOfferKindNames),
      .ns = spec["namespace"].Required().Name(api::CheckDnsLabel),
      .resources = DecodeOfferedCapacity(spec["resources"]),
      .reservation = spec["reservation"].Name(api::CheckDnsSubdomain),
      .node_selector = DecodeLabels(spec["nodeSelector"]),
      .tolerated_taints =
          spec["toleratedTaints"].Map([](Value key) { return key.Name(api::CheckQualifiedName); }),
      .prices = DecodeNonNegative(spec["prices"]),
      .labels = DecodeLabels(spec["labels"]),
      .limits = DecodeLimitRange(spec["limitRange"])};
  if (const Value percentage = spec["percentage"]) result.percentage = percentage.IntegerIn(0, 100);
  if (!result.reservation.empty() && (result.percentage || !result.resources.empty())) {
    spec["reservation"].Invalid("is offered whole, so neither percentage nor resources may be set");
  }
  result.ttl = spec["ttl"].Duration().value_or(result.ttl);
  if (result.ttl < kShortestShareTtl) spec["ttl"].Invalid("must be at least 5s");
  return result;
}

}  // namespace

template <>
CapacityShare Decode(Value object) {
  CapacityShare share{.meta = DecodeMeta(object["metadata"]),
                      .spec = DecodeShareSpec(object["spec"].Required())};
  share.errors = object.errors();
  const Value status = object["status"];
  share.status = {.observed_generation = status["observedGeneration"].Integer(),
                  .verdict = status["verdict"].OneOf<api::Offer::Phase>(api::Offer::kPhaseNames),
                  .offered = status["offered"].ResourceList(),
                  .expires_at = status["expiresAt"].Time(),
                  .conditions = DecodeConditions(status["conditions"])};
  return share;
}

std::string EncodeStatusUpdate(const api::ObjectMeta& meta, const CapacityShare::Status& status) {
  nlohmann::json json = {{"observedGeneration", status.observed_generation},
                         {"verdict", api::Offer::kPhaseNames[static_cast<size_t>(status.verdict)]},
                         {"offered", Encode(status.offered)},
                         {"conditions", Encode(status.conditions)}};
  if (status.expires_at) json["expiresAt"] = api::FormatTime(*status.expires_at);
  return EncodeStatusUpdate(CapacityShare::kKind, meta, json);
}

}  // namespace berth::codec
