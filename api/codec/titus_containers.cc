#include "api/codec/titus_containers.h"

#include <nlohmann/json.hpp>

#include "api/codec/titus_types.h"
#include "base/text.h"

namespace berth::codec::titus {
namespace {

std::optional<Value> MainContainer(Value pod) {
  const std::vector<Value> containers = pod["spec"]["containers"].Items();
  if (containers.empty()) return std::nullopt;
  for (const std::string& name : {pod["metadata"]["name"].String(), std::string("main")}) {
    for (const Value container : containers) {
      if (container["name"].View() == name) return container;
    }
  }
  return containers.front();
}

void ReadMainContainer(Value container, Value annotations, nlohmann::json& out) {
  const std::string name = container["name"].String();
  out["name"] = name;
  for (const char* resource :
       {"cpu", "memory", "ephemeral-storage", "titus/gpu", "titus/network"}) {
    if (const auto limit = container["resources"]["limits"][resource].Quantity()) {
      out["limits"][resource] = limit->ToString();
    }
  }
  if (container["tty"].Bool()) out["tty"] = true;
  const std::string key = "container.apparmor.security.beta.kubernetes.io/" + name;
  Read(annotations[key], Text, out, "appArmorProfile");
}

// service.netflix.com/NAME.VERSION.PARAM
void ReadServiceSidecar(std::string_view suffix, Value annotation, nlohmann::json& out) {
  const std::vector<std::string_view> parts = Split(suffix, '.');
  const std::optional<int64_t> version =
      parts.size() == 3 ? ParseInteger(parts[1].substr(parts[1].starts_with('v') ? 1 : 0))
                        : std::nullopt;
  if (!version) {
    annotation.Reject("Invalid key: must end in NAME.VERSION.PARAM, such as proxy.v2.enabled");
    return;
  }
  nlohmann::json& sidecar = out["sidecars"][fmt::format("{}.{}", parts[0], parts[1])];
  sidecar["name"] = parts[0];
  sidecar["version"] = *version;
  if (parts[2] == "enabled") Read(annotation, Boolean, sidecar, "enabled");
  if (parts[2] == "image") Read(annotation, Image, sidecar, "image");
}

// NAME.platform-sidecars.netflix.com, with its details under that domain.
void ReadPlatformSidecar(std::string_view key, const std::string& name, Value annotations,
                         nlohmann::json& out) {
  const Parsed enabled = Boolean(annotations[key].View());
  if (!enabled) annotations[key].Invalid(enabled.error().message);
  if (!enabled || !enabled->get<bool>()) return;

  const std::string channel = fmt::format("{}/channel", key);
  const std::string arguments = fmt::format("{}/arguments", key);
  if (!annotations[channel]) {
    annotations[key].Invalid(fmt::format("needs the annotation {}", Printable(channel)));
    return;
  }
  Read(annotations[channel], Text, out["platformSidecars"][name], "channel");
  Read(annotations[arguments], Text, out["platformSidecars"][name], "arguments");
}

// CONTAINER.containers.netflix.com/SUFFIX
void ReadContainerAnnotation(std::string_view suffix, Value annotation, nlohmann::json& container) {
  Read(annotation, Text, container["annotations"], suffix);
  if (suffix == "platform-sidecar") container["isPlatformSidecar"] = true;
  // The older key for the tag wins, whichever of the two comes first.
  if (suffix == "image-tag") container.emplace("imageTag", annotation.View());
}

std::optional<std::string> NameBefore(std::string_view ending, std::string_view domain) {
  if (!domain.ends_with(ending)) return std::nullopt;
  return std::string(domain.substr(0, domain.size() - ending.size()));
}

}  // namespace

void ReadContainers(Value pod, nlohmann::json& out) {
  constexpr std::string_view kOldImageTag = "pod.titus.netflix.com/image-tag-";
  const Value annotations = pod["metadata"]["annotations"];
  if (const auto main = MainContainer(pod))
    ReadMainContainer(*main, annotations, out["mainContainer"]);

  for (const auto& [key, annotation] : annotations.Fields()) {
    const std::string_view domain = key.substr(0, key.find('/'));
    const std::string_view suffix = key.substr(std::min(domain.size() + 1, key.size()));
    if (domain == "service.netflix.com") {
      ReadServiceSidecar(suffix, annotation, out);
    } else if (const auto sidecar = NameBefore(".platform-sidecars.netflix.com", key)) {
      ReadPlatformSidecar(key, *sidecar, annotations, out);
    } else if (const auto container = NameBefore(".containers.netflix.com", domain)) {
      ReadContainerAnnotation(suffix, annotation, out["containers"][*container]);
    } else if (key.starts_with(kOldImageTag)) {
      const std::string name(key.substr(kOldImageTag.size()));
      Read(annotation, Text, out["containers"][name], "imageTag");
    }
  }
}

}  // namespace berth::codec::titus
