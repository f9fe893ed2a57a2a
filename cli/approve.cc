#include "cli/approve.h"

#include <nlohmann/json.hpp>

#include "api/codec/meta.h"
#include "api/codec/offer_policy.h"
#include "api/offer.h"
#include "base/text.h"
#include "cli/cluster.h"

namespace berth::cli {
namespace {

using api::OfferPolicy;
using OfferReference = OfferPolicy::OfferReference;

std::string Describe(const OfferReference& offer) {
  return offer.ns.empty() ? "Advertisement " + offer.name
                          : fmt::format("ResourceOffer {}/{}", offer.ns, offer.name);
}

Result<OfferReference> FindOffer(Cluster& cluster, const ApproveOptions& options) {
  const std::vector<std::string_view> parts = Split(options.offer, '/');
  const std::string_view prefix = parts.size() == 2 ? parts[0] : "";
  if (parts.size() > 2 || (parts.size() == 2 && prefix != "adv" && prefix != "offer")) {
    return Fail("{} must be NAME, adv/NAME or offer/NAME", Quote(options.offer));
  }
  std::vector<OfferReference> found;
  const auto collect = [&](codec::Value offer) {
    const api::ObjectMeta meta = codec::DecodeMeta(offer["metadata"]);
    if (meta.name != parts.back()) return;
    found.push_back({meta.ns, meta.name, offer["spec"]["clusterId"].String()});
  };
  const auto search = [&](const kube::Target& offers) {
    const Result<> listed = cluster.ForEach(offers, collect);
    const bool not_installed = !listed && listed.error().code == kube::kNotFound;
    return not_installed ? Result<>() : listed;
  };
  Result<> listed;
  if (prefix != "adv") listed = search({api::ResourceOffer::kKind, options.ns});
  if (listed && prefix != "offer" && options.ns.empty()) listed = search(api::Advertisement::kKind);
  if (!listed) return Fail(listed.error());
  if (found.empty()) return Fail("there is no offer named {}", Quote(parts.back()));
  if (found.size() == 1) return found[0];
  std::vector<std::string> names;
  names.reserve(found.size());
  for (const OfferReference& offer : found) names.push_back(Describe(offer));
  return Fail("that could be {}: choose with -n or adv/NAME", Join(names, " or "));
}

// A merge patch that fails if the policy has changed, or else a new policy.
std::string EncodeListing(OfferPolicy policy, const OfferReference& offer, bool refuse) {
  OfferPolicy::Spec& spec = policy.spec;
  std::erase(spec.approved, offer);
  std::erase_if(spec.refused, [&](const OfferReference& it) {
    return it == offer || (!refuse && it == OfferReference{"", offer.name, offer.cluster_id});
  });
  (refuse ? spec.refused : spec.approved).push_back(offer);

  nlohmann::json body = {{"apiVersion", OfferPolicy::kKind.api_version},
                         {"kind", OfferPolicy::kKind.name}};
  body["metadata"] = {{"name", OfferPolicy::kName},
                      {"resourceVersion", policy.meta.resource_version}};
  for (const auto& [field, list] :
       {std::pair("approved", spec.approved), {"refused", spec.refused}}) {
    nlohmann::json& entries = body["spec"][field] = nlohmann::json::array();
    for (const OfferReference& it : list) {
      entries.push_back({{"name", it.name}, {"clusterId", it.cluster_id}});
      if (!it.ns.empty()) entries.back()["namespace"] = it.ns;
    }
  }
  return codec::Dump(body);
}

Result<> ListInPolicy(Cluster& cluster, const OfferReference& offer, bool refuse) {
  const kube::Target target(OfferPolicy::kKind, "", OfferPolicy::kName);
  OfferPolicy policy;
  Result<> read = cluster.Read(target, [&](auto it) { policy = codec::Decode<OfferPolicy>(it); });
  if (!read && read.error().code != kube::kNotFound) return read;
  const std::string body = EncodeListing(policy, offer, refuse);
  return read ? cluster.Patch(target, kube::PatchType::kMerge, body)
              : cluster.Create(OfferPolicy::kKind, body);
}

}  // namespace

Result<> Approve(const ApproveOptions& options, std::ostream& out, std::ostream& /*err*/) {
  constexpr int kAttempts = 5;
  kube::Loop loop;
  Result<Cluster> cluster = Cluster::Connect(loop, {options.kubeconfig, options.context});
  if (!cluster) return Fail(cluster.error());
  const Result<OfferReference> offer = FindOffer(*cluster, options);
  if (!offer) return Fail(offer.error());
  for (int attempt = 1;; ++attempt) {
    Result<> listed = ListInPolicy(*cluster, *offer, options.refuse);
    if (listed) break;
    if (listed.error().code != kube::kConflict || attempt == kAttempts) return listed;
  }
  out << fmt::format("{} {} of cluster {}\n", options.refuse ? "refused" : "approved",
                     Describe(*offer), Printable(offer->cluster_id));
  return {};
}

}  // namespace berth::cli
