#include "api/bandwidth.h"

#include <algorithm>
#include <array>
#include <span>

#include "api/quantity.h"
#include "base/text.h"

namespace berth::api {
namespace {

using Keys = std::span<const std::string_view>;

// The first key that is present wins. Pods written for ETRI's plugin use its misspelling.
constexpr std::array<std::string_view, 2> kEgressLimit = {"kubernetes.io/egress-bandwidth",
                                                          "etri.io/egress-bw-limit"};
constexpr std::array<std::string_view, 3> kEgressRequest = {
    "berth.dev/egress-request", "etri.io/egress-bw-request", "etri.io/egress-bw-reqeust"};
constexpr std::array<std::string_view, 1> kIngressLimit = {"kubernetes.io/ingress-bandwidth"};
constexpr std::array<std::string_view, 1> kIngressRequest = {"berth.dev/ingress-request"};

struct StatedRate {
  std::string_view key;
  int64_t rate = 0;
};

FieldError BadRate(const StringMap& annotations, std::string_view key, std::string_view rule) {
  return {fmt::format("metadata.annotations[{}]", key),
          fmt::format("Invalid value: {}: {}", Quote(Get(annotations, key)), rule)};
}

StatedRate ReadRate(const StringMap& annotations, Keys keys, FieldErrors& errors) {
  StatedRate first;
  for (const std::string_view key : keys) {
    const std::string* text = Find(annotations, key);
    if (text == nullptr) continue;
    const Result<int64_t> rate = ParseBandwidth(*text);
    if (!rate) errors.push_back(BadRate(annotations, key, rate.error().message));
    if (rate && first.rate == 0) first = {key, *rate};
  }
  return first;
}

Bandwidth::Direction ReadDirection(const StringMap& annotations, Keys request_keys, Keys limit_keys,
                                   FieldErrors& errors) {
  const StatedRate request = ReadRate(annotations, request_keys, errors);
  const StatedRate limit = ReadRate(annotations, limit_keys, errors);
  if (limit.rate != 0 && request.rate > limit.rate) {
    errors.push_back(BadRate(annotations, request.key,
                             fmt::format("must not exceed the limit in {}", limit.key)));
  }
  return {.request = request.rate != 0 ? request.rate : limit.rate,
          .limit = std::max(request.rate, limit.rate)};
}

}  // namespace

Result<int64_t> ParseBandwidth(std::string_view text) {
  const Result<Quantity> rate = Quantity::Parse(text);
  if (!rate || rate->Units() < kMinBandwidth || rate->Units() > kMaxBandwidth) {
    return Fail("must be bits per second from 1k to 1P, with no unit: 10M is 10 Mbit/s, 1.25 MB/s");
  }
  return rate->Units();
}

Bandwidth PodBandwidth(const StringMap& annotations) {
  Bandwidth result;
  result.egress = ReadDirection(annotations, kEgressRequest, kEgressLimit, result.errors);
  result.ingress = ReadDirection(annotations, kIngressRequest, kIngressLimit, result.errors);
  return result;
}

bool IsPodBandwidthKey(std::string_view key) {
  return std::ranges::any_of(
      std::array<Keys, 4>{kEgressLimit, kEgressRequest, kIngressLimit, kIngressRequest},
      [&](Keys keys) { return std::ranges::find(keys, key) != keys.end(); });
}

Result<int64_t> NodeBandwidth(const ObjectMeta& node) {
  const std::string* text = Find(node.annotations, kNodeBandwidthKey);
  if (text == nullptr) text = Find(node.labels, kNodeBandwidthKey);
  return text != nullptr ? ParseBandwidth(*text) : 0;
}

}  // namespace berth::api
