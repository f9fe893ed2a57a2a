#include "e2e/chaos/batch.h"

#include <nlohmann/json.hpp>

#include "api/pod.h"
#include "api/reservation.h"

namespace berth::chaos {
namespace {

Piece PieceWithSpec(const api::Kind& kind, const std::string& name, const nlohmann::json& spec) {
  const nlohmann::json object = {{"apiVersion", kind.api_version},
                                 {"kind", kind.name},
                                 {"metadata", {{"name", name}}},
                                 {"spec", spec}};
  return {kind, name, object.dump()};
}

}  // namespace

std::string ImpatientProfile() {
  return R"({"apiVersion": "berth.dev/v1alpha1", "kind": "SchedulerProfile",
      "metadata": {"name": "berth"}, "spec": {"pluginConfig": [
        {"name": "Coscheduling", "args": {"holdAfterSeconds": 1, "holdForSeconds": 20}}]}})";
}

std::vector<Piece> SomeGang(std::string_view name, std::minstd_rand& random) {
  std::vector<Piece> pieces;
  nlohmann::json metadata;
  const nlohmann::json terms = {{"minMember", kGangSize}};
  switch (random() % 3) {
    case 0:
      metadata["labels"] = {{api::kGangNameKey, name},
                            {api::kGangSizeKey, std::to_string(kGangSize)}};
      break;
    case 1:
      metadata["labels"][api::kPodGroupKey] = name;
      pieces.push_back(PieceWithSpec(api::PodGroup::kKind, std::string(name), terms));
      break;
    default:
      metadata["annotations"][api::kVolcanoGroupKey] = name;
      pieces.push_back(PieceWithSpec(api::VolcanoPodGroup::kKind, std::string(name), terms));
  }
  const auto millicores = static_cast<int64_t>(400 * (1 + random() % 6));
  for (int64_t i = 0; i < kGangSize; ++i) {
    const std::string pod_name = fmt::format("{}-{}", name, i);
    nlohmann::json pod = nlohmann::json::parse(PlainPod(pod_name, millicores));
    pod["metadata"].update(metadata);
    pieces.push_back({api::Pod::kKind, pod_name, pod.dump()});
  }
  return pieces;
}

std::vector<Piece> SomeGroup(std::string_view name, std::minstd_rand& random) {
  nlohmann::json spec;
  spec["group"] = {{"name", name}, {"size", random() % 4 == 0 ? kSizeOfIncompleteGroups : 2}};
  spec["owners"][0]["pod"] = "absent";
  // Where the stock scheduler races, a group that was whole may lose a slot.
  spec["placement"]["nodeSelector"]["shared"] = "false";
  std::vector<Piece> pieces;
  for (int i = 0; i < 2; ++i) {
    spec["count"] = 1 + random() % 2;
    spec["resources"]["cpu"] = fmt::format("{}m", 100 * (1 + random() % 6));
    pieces.push_back(PieceWithSpec(api::Reservation::kKind, fmt::format("{}-{}", name, i), spec));
  }
  return pieces;
}

}  // namespace berth::chaos
