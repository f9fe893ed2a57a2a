#include "api/codec/common_fields.h"
#include "api/codec/reservation.h"

namespace berth::codec {
namespace {

using api::Reservation;

void DescribeSlot(Fields& fields, Reservation::Status& status, Reservation::Slot& slot) {
  const size_t index = &slot - status.slots.data();
  Reservation::SlotUsage& usage =
      index < status.usage.size() ? status.usage[index] : status.usage.emplace_back();
  const auto pod = [&] {
    fields.Required("name", "The pod's name.", slot.pod_name);
    fields.Required("uid", "The pod's UID.", slot.pod_uid);
  };
  fields.Required("id", "Names the slot within this Reservation.", slot.id);
  fields.Required("node", "The node that the slot is on.", slot.node);
  fields.Optional("resources", "The size of this slot, where it differs from status.resources.",
                  slot.size, {.each = &kAsString, .written = slot.size != status.size});
  fields.Optional("gathering", "The slot is not held yet, but keeps what frees up on its node.",
                  slot.gathering);
  fields.Optional("undersized",
                  "The slot has only part of its room, and takes the rest as that frees up.",
                  slot.undersized);
  fields.Optional("unsuitableSince",
                  "Since when its owners could not go to the node. The slot keeps its room there "
                  "while it looks for another.",
                  slot.unsuitable_since);
  fields.Optional("adopted",
                  "The UIDs of the pods that this slot took in when they were running already.",
                  slot.adopted);
  fields.Optional("pod", "The pod that spent this Once slot.", pod,
                  {.written = !slot.pod_uid.empty()});
  fields.Optional("pods", "The number of pods that share this Pool slot.", usage.pods);
  fields.Optional("claimed", "What the pods in this Pool slot request in total.", usage.claimed,
                  {.each = &kAsString, .written = usage.pods > 0});
  if (!fields["resources"]) slot.size = status.size;
}

void DescribePeerAnswer(Fields& fields, Reservation::PeerAnswer& answer) {
  fields.Required("node", "The peer's virtual node.", answer.node);
  fields.Required("terms", "A digest of the size and the window that it was asked for.",
                  answer.terms);
  fields.Optional("granted", "The slots that it has booked, holds or has spent.", answer.granted,
                  {.written = true});
  fields.Optional("ready", "Whether its own Reservation is Ready.", answer.ready);
  fields.Optional("refusedAt", "When it refused more. It is asked again a minute later.",
                  answer.refused_at);
  fields.Optional("heldUntil", "When the peer lets the room go, unless Berth renews it.",
                  answer.held_until);
  fields.Optional("message", "Why it grants no more, or is not ready.", answer.message);
}

}  // namespace

void Describe(Fields& fields, Reservation::Status& status) {
  const auto peer = [&](Reservation::PeerAnswer& it) { DescribePeerAnswer(fields, it); };
  const auto slot = [&](Reservation::Slot& it) { DescribeSlot(fields, status, it); };
  DescribeObservedGeneration(fields, status.observed_generation);
  fields.Optional("revision",
                  "Raised to shut out an earlier write of the status that may yet land.",
                  status.revision, {.int64 = true});
  fields.Optional("phase",
                  "Upcoming until it starts, Pending until every slot is held, then Held. Claimed "
                  "(every slot is spent), Expired and Failed hold nothing.",
                  status.phase, {.choices = Reservation::kPhaseNames});
  fields.Optional("held", "The number of slots that hold their room on a node that suits.",
                  status.held, {.written = true});
  fields.Optional("claimed", "The number of slots that pods have claimed.", status.claimed,
                  {.written = true});
  fields.Optional("expiresAt", "When the Reservation expires. Absent if it never does.",
                  status.expires_at);
  fields.Optional("endsAt", "With atEnd: Evict, by when the pods that claimed slots are gone.",
                  status.ends_at);
  fields.Optional(
      "booking",
      "With firm, what is promised. It differs from the spec after an edit that didn't fit.",
      status.booking);
  fields.Optional("earliestStart",
                  "With firm, if the spec can't be booked: the first startAt at which a window of "
                  "its length could be.",
                  status.earliest_start);
  fields.Optional("lent", "How much of its room borrowers use.", status.lent, {.each = &kAsString});
  fields.Optional("resources", "The size of a slot.", status.size,
                  {.each = &kAsString, .written = true});
  fields.Optional("reuse", "spec.reuse, or its default.", status.reuse,
                  {.choices = Reservation::kReuseNames});
  fields.Optional("priorityClassName", "With like, the class that the Reservation goes by.",
                  status.priority_class);
  fields.Optional("additions", "With like, what admission added to the workload's newest pod.",
                  status.additions);
  fields.Optional("podLabels",
                  "If it is like a PodTemplate, the labels by which its pods are known.",
                  status.pod_labels);
  fields.Optional("slots", "The slots that have a node.", Each{status.slots, slot},
                  {.unique_by = "id", .written = true});
  fields.Optional("peers", "With placement.offload, what each peer has answered.",
                  Each{status.peers, peer}, {.unique_by = "node"});
  DescribeConditions(
      fields,
      "Ready is True while every slot is held and shielded, and otherwise says why not. Booked is "
      "the answer to a firm Reservation. Overbooked, EditRefused, Degraded, OwnerNotFound, "
      "OwnerNotScheduledByBerth, OwnerDoesNotFit, NoNodeFits, QuotaShort, PriorityClassMissing, "
      "PriorityClassRefused and ShieldRefused appear when they apply.",
      status.conditions);
}

std::string EncodeStatusUpdate(const api::ObjectMeta& meta, const Reservation::Status& status) {
  return EncodeStatusUpdate<Reservation>(meta, status);
}

}  // namespace berth::codec
