#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "api/meta.h"
#include "api/resources.h"
#include "base/result.h"

namespace berth::api {

// The label of a virtual node that Berth runs. Its value changes with the terms, so that whoever
// follows a node's labels also sees those change.
inline constexpr std::string_view kTermsLabel = "berth.dev/offer-terms";

// The key of Rooms, in an offer's properties and in its node's annotations.
inline constexpr std::string_view kRoomsKey = "berth.dev/node-room";

// What is free on single nodes of the peer, written "cpu=4,memory=8Gi;cpu=2,memory=16Gi".
using Rooms = std::vector<Resources>;
Result<Rooms> ParseRooms(std::string_view text);
std::string FormatRooms(const Rooms& rooms);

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
  ResourceList prices;
  std::optional<Rooms> rooms;  // Nothing if the offer doesn't say.
  LimitRange limits;

  static OfferTerms Of(const ObjectMeta& node);
  void WriteTo(ObjectMeta& node) const;

  double HourlyCost(const Resources& requests) const;
  bool HasRoomFor(const Resources& requests) const;
  bool operator==(const OfferTerms&) const = default;
};

// Where in the peer's cluster twins are to go. It travels in the offer's properties.
struct TwinPlacement {
  static constexpr std::string_view kSelectorKey = "berth.dev/node-selector";
  static constexpr std::string_view kTaintsKey = "berth.dev/tolerated-taints";
  static constexpr std::string_view kReservedKey = "berth.dev/reserved";

  StringMap node_selector;
  std::vector<std::string> tolerated_taints;  // Their keys.
  bool reserved = false;                      // Into the slots of a Reservation, by Berth.

  // The scheduler needs the selector, so that also travels on the virtual Node.
  static StringMap SelectorOn(const ObjectMeta& node);
  void WriteSelectorTo(ObjectMeta& node) const;

  bool operator==(const TwinPlacement&) const = default;
};

}  // namespace berth::api
