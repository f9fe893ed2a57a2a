#include "api/codec/offloading.h"

#include <algorithm>
#include <array>

#include "api/codec/meta.h"
#include "api/offloading.h"

namespace berth::codec {
namespace {

// An allow-list, since any other source could name something of the peer's.
constexpr std::array<std::string_view, 6> kTravellingSources = {
    "configMap", "downwardAPI", "emptyDir", "image", "projected", "secret"};

std::optional<std::string_view> SourceThatStays(Value volume) {
  for (const auto& [key, source] : volume.Fields()) {
    if (key != "name" && std::ranges::count(kTravellingSources, key) == 0) return key;
  }
  for (const Value part : volume["projected"]["sources"].Items()) {
    if (const auto source = SourceThatStays(part)) return source;
  }
  return std::nullopt;
}

}  // namespace

bool IsApiAccessVolume(std::string_view name) { return name.starts_with("kube-api-access-"); }

api::HomeTie DecodeHomeTie(Value spec) {
  if (spec["hostNetwork"].Bool() || spec["hostPID"].Bool() || spec["hostIPC"].Bool()) {
    return api::HomeTie::kHostNamespace;
  }
  bool gets_token = false;
  for (const Value volume : spec["volumes"].Items()) {
    if (IsApiAccessVolume(volume["name"].View())) {
      gets_token = true;
    } else if (SourceThatStays(volume)) {
      return api::HomeTie::kVolume;
    }
  }
  if (spec["automountServiceAccountToken"].Bool()) return api::HomeTie::kAsksForToken;
  const std::string_view account = spec["serviceAccountName"].View();
  const bool named = !account.empty() && account != "default";
  return named && gets_token ? api::HomeTie::kNamedAccount : api::HomeTie::kNone;
}

std::optional<std::string> WhyPodStaysHome(Value pod) {
  const api::ObjectMeta meta = DecodeMeta(pod["metadata"]);
  if (api::PodOptsOut(meta.annotations)) {
    return fmt::format("it is annotated {}: Never", api::kOffloadKey);
  }
  if (meta.labels.contains(api::kTwinLabel)) return "it is another cluster's twin";
  if (meta.controller && meta.controller->kind == "DaemonSet") return "it is a DaemonSet's";

  const Value spec = pod["spec"];
  for (const char* field : {"hostNetwork", "hostPID", "hostIPC"}) {
    if (spec[field].Bool()) return fmt::format("it has {}", field);
  }
  if (!spec["resourceClaims"].Items().empty()) return "it has resource claims";
  for (const Value volume : spec["volumes"].Items()) {
    const std::string_view name = volume["name"].View();
    const auto source = IsApiAccessVolume(name) ? std::nullopt : SourceThatStays(volume);
    if (source) return fmt::format("its volume {} is of type {}", name, *source);
  }
  return std::nullopt;
}

}  // namespace berth::codec
