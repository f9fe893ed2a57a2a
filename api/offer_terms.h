#pragma once

#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "api/meta.h"
#include "api/pod_security.h"
#include "api/resources.h"
#include "base/result.h"

namespace berth::api {

// The label of a virtual node that Berth runs. Its value changes with the terms, so that whoever
// follows a node's labels also sees those change.
inline constexpr std::string_view kTermsLabel = "berth.dev/offer-terms";

inline bool IsVirtualNode(const ObjectMeta& node) { return node.labels.contains(kTermsLabel); }

inline constexpr std::string_view kOsLabel = "kubernetes.io/os";
inline constexpr std::string_view kArchLabel = "kubernetes.io/arch";

// Written "linux/arm64". A part that is not known is empty.
struct Platform {
  static Platform Of(const StringMap& labels);
  static Platform Parse(std::string_view text);
  std::string ToString() const { return os + "/" + arch; }
  StringMap ToLabels() const;

  std::string os;
  std::string arch;

  auto operator<=>(const Platform&) const = default;
};

// What is free on each of some nodes of the peer.
struct RemoteRoom {
  Resources free;
  int64_t count = 1;
  Platform platform;

  bool operator==(const RemoteRoom&) const = default;
};
using Rooms = std::vector<RemoteRoom>;

// Their keys, in an offer's properties and in its node's annotations. They are written
// "cpu=4,memory=8Gi;cpu=2", and their kinds in the same order, "3*linux/amd64;1*linux/arm64".
inline constexpr std::string_view kRoomsKey = "berth.dev/node-room";
inline constexpr std::string_view kRoomKindsKey = "berth.dev/node-kinds";

Result<Rooms> ParseRooms(std::string_view text);
Result<Rooms> WithKinds(Rooms rooms, std::string_view kinds);  // Which may be empty.
std::string FormatRooms(const Rooms& rooms);
std::string FormatKinds(const Rooms& rooms);

// "cpu=4,memory=8Gi"
Result<ResourceList> ParseResourceList(std::string_view text);
std::string FormatResourceList(const ResourceList& list);

struct LimitRange {
  struct Bounds {
    ResourceList min;
    ResourceList max;

    // What is wrong with the amounts of `parts` things together, if anything must be. An amount
    // that is not stated is left to the peer's defaults.
    std::optional<std::string> Check(const Resources& amounts, int64_t parts = 1) const;
    bool operator==(const Bounds&) const = default;
  };

  Bounds pod;
  Bounds container;

  bool operator==(const LimitRange&) const = default;
};

// What the scheduler must know of an offer beyond its size. It travels on the virtual Node.
struct OfferTerms {
  static constexpr std::string_view kSecurityKey = "berth.dev/pod-security";
  static constexpr std::string_view kHoldsKey = "berth.dev/holds";

  ResourceList prices;
  std::optional<Rooms> rooms;  // Nothing if the offer doesn't say.
  LimitRange limits;
  PodSecurity security = PodSecurity::kPrivileged;
  bool takes_holds = false;
  Platform platform;                  // Of a pod that asks for none.
  std::set<uint64_t> refused_shapes;  // Not the offer's: of pods that the peer has lately refused.

  static OfferTerms Of(const ObjectMeta& node);
  void WriteTo(ObjectMeta& node) const;

  double HourlyCost(const Resources& requests) const;

  bool operator==(const OfferTerms&) const = default;
};

// Where in the peer's cluster twins are to go. It travels in the offer's properties.
struct TwinPlacement {
  static constexpr std::string_view kSelectorKey = "berth.dev/node-selector";
  static constexpr std::string_view kTaintsKey = "berth.dev/tolerated-taints";
  static constexpr std::string_view kReservedKey = "berth.dev/reserved";
  static constexpr std::string_view kPriorityKey = "berth.dev/priority-class";
  static constexpr std::string_view kNamespaceKey = "berth.dev/namespace";

  StringMap node_selector;
  std::vector<std::string> tolerated_taints;  // Their keys.
  bool reserved = false;                      // Into the slots of a Reservation, by Berth.
  std::string priority_class;
  std::string ns;  // The twins' namespace, and its UID, if the offer says.
  std::string ns_uid;

  // The scheduler needs the selector, so that also travels on the virtual Node.
  static StringMap SelectorOn(const ObjectMeta& node);
  void WriteSelectorTo(ObjectMeta& node) const;

  bool operator==(const TwinPlacement&) const = default;
};

}  // namespace berth::api
