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

// Whether a volume with the name of the one that admission adds has nothing else in it.
bool HasOnlyApiAccess(Value volume) {
  const auto is_usual = [](Value part) {
    return part["downwardAPI"] || part["configMap"]["name"].View().ends_with("-ca.crt") ||
           (part["serviceAccountToken"] && part["serviceAccountToken"]["audience"].View().empty());
  };
  return std::ranges::all_of(
             volume.Fields(),
             [](const auto& it) { return it.first == "name" || it.first == "projected"; }) &&
         std::ranges::all_of(volume["projected"]["sources"].Items(), is_usual);
}

struct FirmTie {
  api::HomeTie kind;
  std::string why;
};

// One that no annotation overrides.
std::optional<FirmTie> FirmTieOf(Value spec) {
  for (const char* field : {"hostNetwork", "hostPID", "hostIPC"}) {
    if (spec[field].Bool())
      return {{api::HomeTie::kHostNamespace, fmt::format("it has {}", field)}};
  }
  for (const Value volume : spec["volumes"].Items()) {
    const std::string_view name = volume["name"].View();
    if (IsApiAccessVolume(name)) {
      if (HasOnlyApiAccess(volume)) continue;
      return {{api::HomeTie::kVolume,
               fmt::format("its volume {} is named like the API token's, but holds something else",
                           name)}};
    }
    if (const auto source = SourceThatStays(volume)) {
      return {{api::HomeTie::kVolume, fmt::format("its volume {} is of type {}", name, *source)}};
    }
  }
  return std::nullopt;
}

}  // namespace

bool IsApiAccessVolume(std::string_view name) { return name.starts_with("kube-api-access-"); }

api::HomeTie DecodeHomeTie(Value spec) {
  if (const std::optional<FirmTie> tie = FirmTieOf(spec)) return tie->kind;
  if (spec["automountServiceAccountToken"].Bool()) return api::HomeTie::kAsksForToken;
  const std::string_view account = spec["serviceAccountName"].View();
  if (account.empty() || account == "default") return api::HomeTie::kNone;
  const bool gets_token = std::ranges::any_of(
      spec["volumes"].Items(), [](Value it) { return IsApiAccessVolume(it["name"].View()); });
  return gets_token ? api::HomeTie::kNamedAccount : api::HomeTie::kNone;
}

uint64_t DecodeShape(Value spec) {
  std::string shape;
  const auto add = [&](Value object, std::initializer_list<const char*> fields) {
    for (const char* field : fields) shape += object[field] ? object[field].Json() : "-";
  };
  add(spec, {"hostUsers", "resources", "runtimeClassName", "securityContext"});
  for (const char* list : {"initContainers", "containers"}) {
    for (const Value it : spec[list].Items())
      add(it, {"image", "ports", "resources", "securityContext"});
  }
  return api::Checksum(shape);
}

std::optional<std::string> WhyPodStaysHome(Value pod) {
  if (std::optional<FirmTie> tie = FirmTieOf(pod["spec"])) return std::move(tie->why);
  return api::WhyPodStaysHome(Decode<api::Pod>(pod));
}

}  // namespace berth::codec
