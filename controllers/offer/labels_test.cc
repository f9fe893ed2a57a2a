#include "controllers/offer/labels.h"

#include <gmock/gmock.h>

namespace berth::offer {
namespace {

using testing::UnorderedElementsAre;

std::vector<std::string> KeysThatPass(api::OfferPolicy::AllowList<std::string> patterns) {
  api::Offer offer;
  for (const char* key :
       {"disk", "notk8s.io/a", "kubernetes.io/arch", "topology.kubernetes.io/zone", "a.k8s.io/b",
        "kubernetes.io/hostname", "kubernetes.io/role", "node-role.kubernetes.io/control-plane",
        "pci.node-restriction.kubernetes.io/ok", "liqo.io/type", "berth.dev/bandwidth", "type",
        "kubernetes.azure.com/managed"}) {
    offer.spec.labels[key] = "x";
  }
  std::vector<std::string> keys;
  for (const auto& [key, value] : AllowedLabels(offer, {.spec = {.allowed_labels = patterns}})) {
    keys.push_back(key);
  }
  return keys;
}

TEST(AllowedLabels, ByDefaultLeaveOutWhatKubernetesGivesAMeaning) {
  EXPECT_THAT(KeysThatPass(std::nullopt),
              UnorderedElementsAre("disk", "notk8s.io/a", "kubernetes.io/arch"));
}

TEST(AllowedLabels, AreOnlyThoseThatAPolicyLists) {
  EXPECT_THAT(KeysThatPass(std::vector<std::string>{"topology.kubernetes.io/*", "dis"}),
              UnorderedElementsAre("topology.kubernetes.io/zone"));
}

TEST(AllowedLabels, NeverGrantARoleOrARestriction) {
  EXPECT_THAT(KeysThatPass(std::vector<std::string>{"*"}),
              UnorderedElementsAre("disk", "notk8s.io/a", "kubernetes.io/arch", "a.k8s.io/b",
                                   "topology.kubernetes.io/zone"));
}

}  // namespace
}  // namespace berth::offer
