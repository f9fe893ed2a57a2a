#include "cli/planning/reservation_draft.h"

#include <nlohmann/json.hpp>

#include "api/codec/meta.h"
#include "api/codec/pod.h"
#include "api/codec/reservation.h"
#include "api/offer_terms.h"
#include "api/offloading.h"
#include "api/workload.h"
#include "cli/model/replicas.h"
#include "scheduler/reservations/slot_size.h"

namespace berth::cli {
namespace {

// The topology by which the pods must keep apart, or else would like to.
std::string SpreadKeyOf(const api::Pod& pod) {
  for (const api::AffinityTerm& term : pod.spec->affinity) {
    const bool repels_its_like =
        term.anti && term.selector && term.selector->Matches(pod.meta.labels);
    if (repels_its_like && term.IsRequired()) return term.topology_key;
  }
  const auto& spread = pod.spec->spread;
  const auto required = std::ranges::find_if(spread, &api::SpreadConstraint::required);
  return required != spread.end() ? required->topology_key : "";
}

nlohmann::ordered_json DraftPlacement(codec::Value object, const api::Pod& pod) {
  using Json = nlohmann::ordered_json;
  const codec::Value spec = object["spec"];
  Json placement = Json::object();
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

nlohmann::ordered_json DraftOwner(const api::ObjectMeta& pod) {
  if (!pod.controller) return {{"pod", pod.name}};
  return {{"controller", {{"kind", pod.controller->kind}, {"name", pod.controller->name}}}};
}

nlohmann::ordered_json SpecCopying(codec::Value object, const api::Pod& pod) {
  nlohmann::ordered_json spec = {{"resources", codec::Encode(pod.spec->requests.ToList())}};
  const api::Bandwidth& bandwidth = pod.spec->bandwidth;
  for (const auto& [way, rate] :
       {std::pair("egress", bandwidth.egress), {"ingress", bandwidth.ingress}}) {
    if (rate.request != 0)
      spec["bandwidth"][way] = api::Quantity::FromUnits(rate.request).ToString();
  }
  if (auto placement = DraftPlacement(object, pod); !placement.empty())
    spec["placement"] = std::move(placement);
  spec["owners"].push_back(DraftOwner(pod.meta));
  if (const std::string& name = pod.spec->quota_traits.priority_class; !name.empty())
    spec["priorityClassName"] = name;
  return spec;
}

nlohmann::ordered_json SpecLike(codec::Value workload, api::Additions additions) {
  nlohmann::ordered_json like = {{"kind", workload["kind"].View()},
                                 {"name", workload["metadata"]["name"].View()}};
  if (additions != api::Additions())
    like["additions"] = codec::Write(codec::DeclarationOf(additions));
  return {{"like", std::move(like)}};
}

// The pods that come before those asked for. A count is in addition to all that the workload wants
// now, as one that was just made may have none yet.
int64_t PodsToAdopt(codec::Value workload, const ReserveOptions& options) {
  const std::string_view kind = workload["kind"].View();
  const codec::Value status = workload["status"];
  if (kind == api::CronJob::kKind.name)
    return std::ssize(status["active"].Items()) * PodsAtOnce(workload);
  if (kind == api::Job::kKind.name) {
    const bool is_about_to_start = !status["startTime"] && !workload["spec"]["suspend"].Bool();
    if (!options.count) return status["ready"].Integer();
    return is_about_to_start ? PodsAtOnce(workload) : status["active"].Integer();
  }
  if (kind == api::PodTemplate::kKind.name) return 0;
  return options.count ? PodsAtOnce(workload) : status["readyReplicas"].Integer();
}

// Adds when, and on what terms.
Result<std::string> FinishDraft(std::string_view ns, std::string_view name,
                                nlohmann::ordered_json spec, const ReserveOptions& options) {
  using Json = nlohmann::ordered_json;
  for (const auto& [field, value] : {std::pair("ttl", options.ttl),
                                     {"startAt", options.start_at},
                                     {"leadTime", options.lead_time},
                                     {"atEnd", options.at_end}}) {
    if (!value.empty()) spec[field] = value;
  }
  if (options.firm) spec["firm"] = true;
  if (options.offload) spec["placement"]["offload"] = "Allow";
  if (options.lend) spec["lend"] = Json::object();
  if (options.lend_grace_seconds) spec["lend"]["graceSeconds"] = *options.lend_grace_seconds;

  const Json draft = {{"apiVersion", api::Reservation::kKind.api_version},
                      {"kind", api::Reservation::kKind.name},
                      {"metadata", {{"name", name}, {"namespace", ns}}},
                      {"spec", std::move(spec)}};
  std::string json = draft.dump(-1, ' ', false, Json::error_handler_t::replace);
  codec::Document strict(codec::Document::Mode::kStrict);
  const codec::Value check = strict.Parse(json).value();
  check["metadata"]["name"].Name(api::CheckDnsSubdomain);
  const api::FieldErrors errors = codec::Decode<api::Reservation>(check).errors;
  if (!errors.empty()) return Fail("the Reservation would be invalid: {}", api::ToString(errors));
  return json;
}

}  // namespace

int64_t PodsAskedFor(codec::Value workload, const ReserveOptions& options) {
  return options.count.value_or(std::max<int64_t>(PodsAtOnce(workload), 1));
}

Result<std::string> DraftReservation(codec::Value workload, codec::Value its_pod,
                                     const Circumstances& circumstances,
                                     const ReserveOptions& options) {
  using Json = nlohmann::ordered_json;
  const auto pod = codec::Decode<api::Pod>(its_pod);
  if (scheduler::SizeOf(*pod.spec).empty()) {
    return Fail(
        "{} requests no resources, so there is nothing to hold; give its containers "
        "resources.requests",
        options.workload);
  }

  const bool is_a_pod = workload["kind"].View() == api::Pod::kKind.name;
  const bool adopts =
      options.pool && !options.firm && !options.offload && !is_a_pod && !circumstances.is_adopted;
  Json spec = is_a_pod ? SpecCopying(its_pod, pod) : SpecLike(workload, circumstances.additions);
  spec["count"] = PodsAskedFor(workload, options) + (adopts ? PodsToAdopt(workload, options) : 0);
  if (adopts) {
    spec["adopt"] = true;
  } else {
    spec["reuse"] = options.pool ? "Pool" : "Once";
  }
  const codec::Value metadata = workload["metadata"];
  return FinishDraft(metadata["namespace"].View(),
                     options.name.empty() ? metadata["name"].String() : options.name,
                     std::move(spec), options);
}

Result<std::string> DraftReservationOfSize(const std::string& ns, const ReserveOptions& options) {
  const Result<api::ResourceList> size = api::ParseResourceList(options.resources);
  if (!size) return Fail("--resources: {}", size.error().message);
  nlohmann::ordered_json spec = {{"resources", codec::Encode(*size)},
                                 {"count", options.count.value_or(1)},
                                 {"reuse", options.pool ? "Pool" : "Once"}};
  spec["owners"].push_back({{"placeholder", options.name}});
  return FinishDraft(ns, options.name, std::move(spec), options);
}

}  // namespace berth::cli
