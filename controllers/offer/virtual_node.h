#pragma once

// What an offer's Node should look like, as a function of the offer and of the Node as it is.

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "api/offer.h"
#include "api/offer_policy.h"

namespace berth::offer {

// Annotations on the Node.
inline constexpr std::string_view kOfferUidKey = "berth.dev/offer-uid";
inline constexpr std::string_view kOwnLabelsKey = "berth.dev/offer-labels";
inline constexpr std::string_view kDrainStartedKey = "berth.dev/drain-started";

// The reason that a node is not Ready before its peer has been probed.
inline constexpr const char* kConnecting = "Connecting";

// The parts of a Node that Berth writes if the Node is its own.
struct VirtualNode {
  static constexpr api::Kind kKind{"v1", "Node", "nodes", false};

  // Whole, since others' taints have to be written back with ours.
  struct Taint {
    std::string key;
    std::string value;
    std::string effect;
    std::string time_added;

    bool operator==(const Taint&) const = default;
  };

  struct Spec {
    bool unschedulable = false;
    std::vector<Taint> taints;

    bool operator==(const Spec&) const = default;
  };

  struct Status {
    api::ResourceList capacity;
    api::ResourceList allocatable;
    std::vector<api::Image> images;
    api::Conditions conditions;
    std::string address;  // With the port, where the API server asks for logs. Empty if nowhere.
    int64_t port = 0;
    std::string kubelet_version;

    bool operator==(const Status&) const = default;
  };

  api::ObjectMeta meta;
  Spec spec;
  Status status;

  // Empty if Berth did not create this Node.
  std::string_view offer_uid() const { return api::Get(meta.annotations, kOfferUidKey); }
  std::optional<Time> DrainStarted() const;
  std::optional<Time> OfferEnded() const;
};

struct PeerHealth {
  bool ready = false;
  std::string reason;
  std::string message;

  bool operator==(const PeerHealth&) const = default;
};

// `node` as `offer` wants it, with others' labels, taints, conditions and cordon untouched. Start
// from an empty node to make a new one. While `health` is unknown, as after a restart, readiness
// stays as it is.
VirtualNode Offered(VirtualNode node, const api::Offer& offer, const api::OfferPolicy& policy,
                    const std::optional<PeerHealth>& health, Time now);

// `node`, closed to new pods while those that run may finish. Offered opens it again.
VirtualNode WindingDown(VirtualNode node, Time now);

// `node`, cordoned and marked as draining. There is no way back, so Berth never lifts a cordon.
VirtualNode Draining(VirtualNode node, Time now);

}  // namespace berth::offer
