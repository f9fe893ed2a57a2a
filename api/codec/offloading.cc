#include "api/codec/offloading.h"

#include <algorithm>
#include <array>

#include "api/codec/pod.h"
#include "api/offload_rules.h"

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
  const Value spec = pod["spec"];
  for (const char* field : {"hostNetwork", "hostPID", "hostIPC"}) {
    if (spec[field].Bool()) return fmt::format("it has {}", field);
  }
  for (const Value volume : spec["volumes"].Items()) {
    const std::string_view name = volume["name"].View();
    const auto source = IsApiAccessVolume(name) ? std::nullopt : SourceThatStays(volume);
    if (source) return fmt::format("its volume {} is of type {}", name, *source);
  }
  return api::WhyPodStaysHome(Decode<api::Pod>(pod));
}

}  // namespace berth::codec
