#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "api/additions.h"
#include "api/condition.h"
#include "api/field_error.h"
#include "api/meta.h"
#include "api/placement.h"
#include "api/resources.h"
#include "api/selector.h"

namespace berth::api {

// Annotations on pods.
inline constexpr std::string_view kPlaceholderKey = "berth.dev/placeholder";
inline constexpr std::string_view kClaimPolicyKey = "berth.dev/claim";
inline constexpr std::string_view kClaimedKey = "berth.dev/claimed";
inline constexpr std::string_view kEndsAtKey = "berth.dev/ends-at";
inline constexpr std::string_view kBorrowKey = "berth.dev/borrow";
inline constexpr std::string_view kBorrowedKey = "berth.dev/borrowed";  // The lender's UID.

// Labels the Reservations that Berth made for a deleted pod, and deletes when they are over.
inline constexpr std::string_view kHoldOnDeleteLabel = "berth.dev/hold-on-delete";

// How a slot's size names its bandwidth, beside its resources.
inline constexpr std::string_view kSlotEgress = "berth.dev/egress-bandwidth";
inline constexpr std::string_view kSlotIngress = "berth.dev/ingress-bandwidth";

Resources WithoutBandwidth(Resources size);

// Without its devices too: what a pod that stands for the slot can request.
Resources ShieldablePartOf(const Resources& size);

struct Reservation {
  static constexpr Kind kKind{"berth.dev/v1alpha1", "Reservation", "reservations"};
  static constexpr int64_t kMaxCount = 1000;

  enum class Reuse { kOnce, kPool };
  enum class AtEnd { kKeep, kEvict };
  enum class Phase { kPending, kUpcoming, kHeld, kClaimed, kExpired, kFailed };
  static constexpr std::array<std::string_view, 2> kReuseNames = {"Once", "Pool"};
  static constexpr std::array<std::string_view, 2> kAtEndNames = {"Keep", "Evict"};
  static constexpr std::array<std::string_view, 6> kPhaseNames = {"Pending", "Upcoming", "Held",
                                                                  "Claimed", "Expired",  "Failed"};

  struct Controller {
    std::string kind;
    std::string name;

    bool operator==(const Controller&) const = default;
  };
  struct Placeholder {
    std::string key;

    bool operator==(const Placeholder&) const = default;
  };
  struct PodName {
    std::string name;

    bool operator==(const PodName&) const = default;
  };
  struct Annotations {
    static constexpr size_t kLongestValue = 253;

    StringMap all;

    bool operator==(const Annotations&) const = default;
  };
  using Owner = std::variant<LabelSelector, Controller, Placeholder, PodName, Annotations>;

  // Reservations of one namespace that get their room together or not at all.
  struct Group {
    static constexpr int64_t kMaxSize = 100;

    std::string name;
    int64_t size = 1;

    bool operator==(const Group&) const = default;
  };

  // The deleted pod whose room a hold on delete keeps.
  struct Predecessor {
    std::string name;
    std::string uid;
    std::optional<Controller> workload;  // The top of its chain of controllers.
    bool bound_to_node = false;          // By a volume, so its replacement can go nowhere else.
    bool has_deadline = false;

    bool operator==(const Predecessor&) const = default;
  };

  // The workload whose next pod gives the slots whatever the spec leaves out.
  struct Like {
    Controller workload;
    Additions additions;  // Until one of its pods shows them.

    bool operator==(const Like&) const = default;
  };

  struct Lend {
    int64_t grace_seconds = 30;
    LabelSelector namespaces;

    bool operator==(const Lend&) const = default;
  };

  struct Spec {
    std::optional<Like> like;
    Resources size;  // Of one slot: spec.resources, spec.bandwidth and the counts of spec.devices.
    int64_t count = 1;
    int64_t min_count = 1;
    std::optional<Group> group;
    Placement placement;
    std::string spread_by;  // Label keys of nodes; at most one is set.
    std::string pack_by;
    std::vector<Owner> owners;
    Reuse reuse = Reuse::kOnce;
    bool adopt = false;
    std::optional<Duration> ttl;
    std::optional<Time> expires_at;
    std::optional<Time> start_at;
    std::optional<Duration> lead_time;
    bool firm = false;
    AtEnd at_end = AtEnd::kKeep;
    std::optional<Lend> lend;
    std::string priority_class;
    bool may_preempt = false;
    std::optional<Predecessor> replaces;

    bool operator==(const Spec&) const = default;
  };

  struct Slot {
    int64_t id = 0;
    std::string node;
    Resources size;        // Less than the spec's while a growth doesn't fit.
    std::string pod_name;  // Once: the pod that it is promised to or spent on.
    std::string pod_uid;
    bool gathering = false;   // Not held yet: it keeps what frees up on the node until it fits.
    bool undersized = false;  // It keeps part of its room, and takes the rest as that frees up.
    std::optional<Time> unsuitable_since;  // Its owners couldn't go to the node any more.
    std::vector<std::string> adopted;      // UIDs of pods that were running before they were in it.

    bool IsHeld() const { return !gathering && !undersized && !unsuitable_since; }
    bool operator==(const Slot&) const = default;
  };

  // What the pods in a Pool slot take together.
  struct SlotUsage {
    int64_t pods = 0;
    Resources claimed;

    bool operator==(const SlotUsage&) const = default;
  };

  // What a firm Reservation was promised. It differs from the spec after an edit that didn't fit.
  struct Booking {
    struct Terms {
      Time start;
      std::optional<Time> end;
      AtEnd at_end = AtEnd::kKeep;
      int64_t count = 0;
      Resources size;
      Placement placement;  // As the spec stated it.
      std::string spread_by;
      std::string pack_by;

      bool operator==(const Terms&) const = default;
    };

    Terms terms;
    std::vector<std::string> nodes;  // One for each slot that has yet to open.

    bool operator==(const Booking&) const = default;
  };

  // What a peer has said to the slots on its virtual node. That node's kubelet writes it.
  struct PeerAnswer {
    std::string node;
    std::string terms;    // api::DigestOfTerms of what it was asked.
    int64_t granted = 0;  // Slots that it has booked, holds or has spent.
    bool ready = false;
    std::optional<Time> refused_at;  // For a while after, it is asked for no more than those.
    std::string message;             // Why not more, or why it is not ready.
    std::optional<Time> held_until;  // The peer holds nothing after this, unless it is renewed.

    bool operator==(const PeerAnswer&) const = default;
  };

  struct Status {
    int64_t observed_generation = 0;
    int64_t revision = 0;  // Raised to make a new version of a status that says the same.
    Phase phase = Phase::kPending;
    int64_t held = 0;
    int64_t claimed = 0;
    std::optional<Time> expires_at;
    std::optional<Time> ends_at;  // By when the pods that claimed its slots are gone.
    std::optional<Booking> booking;
    std::optional<Time> earliest_start;
    Resources lent;
    Resources size;
    Reuse reuse = Reuse::kOnce;
    std::string priority_class;  // These three only with `like`.
    std::optional<Additions> additions;
    StringMap pod_labels;
    std::vector<Slot> slots;
    std::vector<SlotUsage> usage;  // One for each slot.
    std::vector<PeerAnswer> peers;
    Conditions conditions;

    bool operator==(const Status&) const = default;
  };

  ObjectMeta meta;
  Spec spec;
  Status status;
  FieldErrors errors;  // Of a spec that got past the webhook.

  // When it begins to hold room.
  Time Start() const;

  // By the spec alone. Nothing if it never expires.
  std::optional<Time> Expiry() const;
};

// It holds nothing, and won't again unless it is edited.
inline bool IsFinal(Reservation::Phase phase) { return phase >= Reservation::Phase::kClaimed; }

// Types of conditions.
inline constexpr std::string_view kBooked = "Booked";
inline constexpr std::string_view kOverbooked = "Overbooked";
inline constexpr std::string_view kEditRefused = "EditRefused";

// What a pod wants of the slots that it owns.
enum class ClaimPolicy { kPrefer, kRequire, kNever };
Result<ClaimPolicy> ClaimPolicyOf(const StringMap& annotations);

// The slot that a pod took, as its Binding recorded it: NAME/UID/SLOT.
struct Claim {
  std::string reservation_name;
  std::string reservation_uid;
  int64_t slot = 0;

  static std::optional<Claim> Of(const StringMap& annotations);
  std::string ToString() const;
  bool operator==(const Claim&) const = default;
};

}  // namespace berth::api
