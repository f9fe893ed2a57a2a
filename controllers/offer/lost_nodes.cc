#include "controllers/offer/lost_nodes.h"

#include "api/codec/placement.h"

namespace berth::offer {
namespace {

// Well below the five seconds of a cloud's rounds, so that the node is hardly ever away.
constexpr Duration kPauseBetweenReturns = std::chrono::seconds(1);

}  // namespace

void LostNodes::OnDeleted(const api::Node& node) {
  VirtualNode remains{.meta = {.labels = node.meta.labels, .annotations = node.meta.annotations},
                      .spec = {.unschedulable = node.unschedulable}};
  if (remains.offer_uid().empty() || remains.DrainStarted()) return Forget(node.meta.name);
  for (const api::Taint& taint : node.taints) {
    remains.spec.taints.push_back(
        {taint.key, taint.value, std::string(codec::NameOf(taint.effect))});
  }
  by_name_[node.meta.name].remains = std::move(remains);
}

Time LostNodes::EarliestReturn(const std::string& name) const {
  const Loss* loss = api::Find(by_name_, name);
  return loss != nullptr ? loss->earliest_return : Time();
}

std::optional<VirtualNode> LostNodes::Restore(const api::Offer& offer, Time now) {
  Loss* loss = api::Find(by_name_, api::VirtualNodeName(offer.spec.cluster_id));
  if (loss == nullptr || loss->remains.offer_uid() != offer.meta.uid) return std::nullopt;
  loss->earliest_return = now + kPauseBetweenReturns;
  return loss->remains;
}

}  // namespace berth::offer
