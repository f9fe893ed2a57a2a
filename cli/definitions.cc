#include "cli/definitions.h"

#include <algorithm>

#include "api/offer.h"

namespace berth::cli {
namespace {

// Later Liqos dropped this field, without which an offer leads nowhere.
bool HasKubeconfigRef(codec::Value version) {
  const codec::Value spec = version["schema"]["openAPIV3Schema"]["properties"]["spec"];
  return static_cast<bool>(spec["properties"]["kubeConfigRef"]);
}

}  // namespace

std::string DefinitionName(const api::Kind& kind) {
  return fmt::format("{}.{}", kind.plural, kind.api_version.substr(0, kind.api_version.find('/')));
}

Result<> CheckResourceOfferSchema(kube::Loop& loop, kube::Client& client) {
  const std::string name = DefinitionName(api::ResourceOffer::kKind);
  const Result<std::string> reply = loop.Run(client.Get({kDefinitionKind, "", name}));
  if (!reply) return {};
  codec::Document document;
  const Result<codec::Value> definition = document.Parse(*reply);
  if (!definition) return {};
  if (std::ranges::any_of((*definition)["spec"]["versions"].Items(), HasKubeconfigRef)) return {};
  return Fail(
      "the CustomResourceDefinition {} has no spec.kubeConfigRef, so it is a later Liqo's and not "
      "Berth's: run with --offers=false, as config/reservations-only does",
      name);
}

}  // namespace berth::cli
