#include "api/codec/offer_policy.h"

#include <arpa/inet.h>

#include <limits>

#include <nlohmann/json.hpp>

#include "api/codec/meta.h"
#include "api/codec/offer.h"
#include "base/text.h"

namespace berth::codec {
namespace {

using api::OfferPolicy;

std::string DecodeLabelPattern(Value pattern) {
  std::string example = pattern.String();
  if (example.ends_with('*')) example.back() = 'x';
  if (api::CheckQualifiedName(example)) {
    pattern.Invalid("must be a label key, or the start of one followed by *");
  }
  return pattern.String();
}

// A single address becomes the range that holds only it.
std::string DecodeAddressRange(Value range) {
  const std::vector<std::string_view> parts = Split(range.View(), '/');
  const bool is_v6 = parts[0].find(':') != std::string_view::npos;
  const int64_t bits = is_v6 ? 128 : 32;
  const int64_t length = parts.size() == 1 ? bits : ParseInteger(parts[1]).value_or(-1);
  in6_addr address{};
  if (parts.size() > 2 || length < 0 || length > bits ||
      inet_pton(is_v6 ? AF_INET6 : AF_INET, std::string(parts[0]).c_str(), &address) != 1) {
    range.Invalid("must be an IP address or a CIDR range, such as 10.0.0.0/8");
  }
  return fmt::format("{}/{}", parts[0], length);
}

OfferPolicy::OfferReference DecodeOfferReference(Value reference) {
  reference.AllowOnly({"name", "namespace", "clusterId"});
  return {.ns = reference["namespace"].Name(api::CheckDnsLabel),
          .name = reference["name"].Required().Name(api::CheckDnsSubdomain),
          .cluster_id = DecodeClusterId(reference["clusterId"].Required())};
}

OfferPolicy::Spec DecodeOfferPolicySpec(Value spec) {
  spec.AllowOnly({"acceptPolicy", "maxAccepted", "maxPrices", "allowedClusters", "allowedLabels",
                  "allowedServers", "approved", "refused", "unschedulableTimeout"});
  OfferPolicy::Spec result{
      .accept = spec["acceptPolicy"].OneOf<OfferPolicy::Accept>(OfferPolicy::kAcceptNames),
      .max_prices = DecodeNonNegative(spec["maxPrices"]),
      .approved = spec["approved"].Map(DecodeOfferReference),
      .refused = spec["refused"].Map(DecodeOfferReference)};
  if (const Value most = spec["maxAccepted"]) {
    result.max_accepted = most.IntegerIn(0, std::numeric_limits<int32_t>::max());
  }
  if (const Value ids = spec["allowedClusters"]) result.allowed_clusters = ids.Map(DecodeClusterId);
  if (const Value keys = spec["allowedLabels"])
    result.allowed_labels = keys.Map(DecodeLabelPattern);
  if (const Value ranges = spec["allowedServers"]) {
    result.allowed_servers = ranges.Map(DecodeAddressRange);
  }
  const Value timeout = spec["unschedulableTimeout"];
  result.unschedulable_timeout = timeout.Duration().value_or(result.unschedulable_timeout);
  if (result.unschedulable_timeout < Duration::zero()) timeout.Invalid("must not be negative");
  return result;
}

}  // namespace

template <>
OfferPolicy Decode(Value object) {
  OfferPolicy policy{.meta = DecodeMeta(object["metadata"]),
                     .spec = DecodeOfferPolicySpec(object["spec"])};
  if (policy.meta.name != OfferPolicy::kName) {
    object["metadata"]["name"].Invalid("the only OfferPolicy that Berth reads is named default");
  }
  policy.errors = object.errors();
  const Value status = object["status"];
  policy.status = {.observed_generation = status["observedGeneration"].Integer(),
                   .accepted = status["accepted"].Integer(),
                   .conditions = DecodeConditions(status["conditions"])};
  return policy;
}

std::string EncodeStatusUpdate(const api::ObjectMeta& meta, const OfferPolicy::Status& status) {
  const nlohmann::json json = {{"observedGeneration", status.observed_generation},
                               {"accepted", status.accepted},
                               {"conditions", Encode(status.conditions)}};
  return EncodeStatusUpdate(OfferPolicy::kKind, meta, json);
}

}  // namespace berth::codec
