#include "cli/planning/reservation_draft.h"

#include <nlohmann/json.hpp>

#include "api/codec/meta.h"
#include "api/codec/pod.h"
#include "api/codec/reservation.h"
#include "api/offloading.h"
#include "cli/model/replicas.h"

namespace berth::cli {
namespace {

// The topology by which the pods must keep apart, or else would like to.
std::string SpreadKeyOf(const api::Pod& pod) {
  for (const api::AffinityTerm& term : pod.spec.affinity) {
    const bool repels_its_like =
        term.anti && term.selector && term.selector->Matches(pod.meta.labels);
    if (repels_its_like && term.IsRequired()) return term.topology_key;
  }
  const auto& spread = pod.spec.spread;
  const auto required = std::ranges::find_if(spread, &api::SpreadConstraint::required);
  return required != spread.end() ? required->topology_key : "";
}

nlohmann::ordered_json DraftPlacement(codec::Value object, const api::Pod& pod, bool is_live) {
  using Json = nlohmann::ordered_json;
  const codec::Value spec = object["spec"];
  Json placement = Json::object();
  // A live pod's nodeName is where it was put, and not what it asked for.
  if (spec["nodeName"] && !is_live) placement["nodeName"] = pod.node_name();
  if (spec["nodeSelector"]) placement["nodeSelector"] = Json::parse(spec["nodeSelector"].Json());
  if (const codec::Value it = spec["affinity"]["nodeAffinity"])
    placement["nodeAffinity"] = Json::parse(it.Json());
  for (const codec::Value it : spec["tolerations"].Items()) {
    // These would let a slot onto a node that its pod only means to outstay for a while.
    if (it["tolerationSeconds"] || it["key"].View() == api::kVirtualNodeTaint) continue;
    placement["tolerations"].push_back(Json::parse(it.Json()));
  }
  if (const std::string key = SpreadKeyOf(pod); !key.empty()) placement["spreadBy"] = key;
  return placement;
}

nlohmann::ordered_json DraftOwner(codec::Value workload) {
  const api::ObjectMeta meta = codec::DecodeMeta(workload["metadata"]);
  const std::string_view kind = workload["kind"].View();
  if (kind != api::Pod::kKind.name) return {{"controller", {{"kind", kind}, {"name", meta.name}}}};
  if (!meta.controller) return {{"pod", meta.name}};
  return {{"controller", {{"kind", meta.controller->kind}, {"name", meta.controller->name}}}};
}

}  // namespace

Result<std::string> DraftReservation(codec::Value workload, codec::Value its_pod,
                                     const ReserveOptions& options) {
  using Json = nlohmann::ordered_json;
  const auto pod = codec::Decode<api::Pod>(its_pod);
  const api::Bandwidth& bandwidth = pod.spec.bandwidth;
  if (pod.spec.requests.empty() && bandwidth.egress.request + bandwidth.ingress.request == 0) {
    return Fail(
        "{} requests no resources, so there is nothing to hold; give its containers "
        "resources.requests",
        options.workload);
  }

  Json spec = {{"resources", codec::Encode(pod.spec.requests.ToList())}};
  for (const auto& [way, rate] :
       {std::pair("egress", bandwidth.egress), {"ingress", bandwidth.ingress}}) {
    if (rate.request != 0)
      spec["bandwidth"][way] = api::Quantity::FromUnits(rate.request).ToString();
  }
  spec["count"] = options.count.value_or(std::max<int64_t>(PodsAtOnce(workload), 1));
  const bool is_live = workload["kind"].View() == api::Pod::kKind.name;
  if (Json placement = DraftPlacement(its_pod, pod, is_live); !placement.empty())
    spec["placement"] = std::move(placement);
  spec["owners"].push_back(DraftOwner(workload));
  if (const std::string& name = pod.spec.quota_traits.priority_class; !name.empty()) {
    spec["priorityClassName"] = name;
  }
  if (options.pool) spec["reuse"] = "Pool";
  for (const auto& [field, value] : {std::pair("ttl", options.ttl),
                                     {"startAt", options.start_at},
                                     {"leadTime", options.lead_time}}) {
    if (!value.empty()) spec[field] = value;
  }

  const codec::Value metadata = workload["metadata"];
  const Json draft = {{"apiVersion", api::Reservation::kKind.api_version},
                      {"kind", api::Reservation::kKind.name},
                      {"metadata",
                       {{"name", options.name.empty() ? metadata["name"].String() : options.name},
                        {"namespace", metadata["namespace"].View()}}},
                      {"spec", std::move(spec)}};
  std::string json = draft.dump(-1, ' ', false, Json::error_handler_t::replace);
  codec::Document strict(codec::Document::Mode::kStrict);
  const codec::Value check = strict.Parse(json).value();
  check["metadata"]["name"].Name(api::CheckDnsSubdomain);
  const api::FieldErrors errors = codec::Decode<api::Reservation>(check).errors;
  if (!errors.empty()) return Fail("the Reservation would be invalid: {}", api::ToString(errors));
  return json;
}

}  // namespace berth::cli
