#pragma once

#include <algorithm>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "api/reservation.h"
#include "scheduler/ledger/change.h"
#include "scheduler/ledger/ledger.h"
#include "scheduler/reservations/adoptions.h"
#include "scheduler/reservations/controller_chain.h"
#include "scheduler/reservations/likeness.h"
#include "scheduler/reservations/slot_classes.h"
#include "scheduler/reservations/terms.h"

namespace berth::scheduler {

class Calendar;
class Cluster;
class UseCounts;

using ReservationPtr = std::shared_ptr<const api::Reservation>;

enum class WriteFor {
  kNews,  // See IsNews.
  kAnyDifference,
};

// One Reservation's slots, kept in step with the ledger.
//
// Memory runs ahead of the stored status, and catches up with it by compare-and-swap. Only the
// watch says what is stored, so a write that timed out but landed needs no special care. Slots
// in the status that we didn't write come from another leader, and replace ours.
//
// A Once slot is open, then promised to a pod, then spent when that pod is bound. A spent slot
// holds nothing, and stays in the status so that it is never given out again. A slot of either
// kind may begin by gathering: it has its node, but only as much room there as has come free.
// A slot that loses some of its room, or whose node stops suiting, stays until it has a better
// place. While a group forms, a slot that has gathered all is only ripe, until all of them are.
//
// A firm Reservation has a booking, which names the nodes of its slots until they open.
class Hold {
 public:
  using Slot = api::Reservation::Slot;
  using Phase = api::Reservation::Phase;
  using Booking = api::Reservation::Booking;

  // Why it is not whole, or why it ended.
  struct Problem {
    std::string reason;
    std::string message;

    bool operator==(const Problem&) const = default;
  };

  // How many of the slots that it lacks its namespace's limits allow.
  struct Headroom {
    int64_t to_hold = 0;
    int64_t to_ask_for = 0;  // Of autoscalers, beside what earlier Reservations ask for.

    bool operator==(const Headroom&) const = default;
  };

  // What its last review found beside the slots. None of it decides anything about them.
  struct Remarks {
    std::optional<Problem> problem;
    Headroom headroom;                          // Only SetHeadroom may raise it.
    int64_t fit_nowhere = 0;                    // Slots that more nodes would help.
    std::optional<Time> daemons_awaited_until;  // Room that it left for them is free from then.
    std::optional<std::string> intrusion;       // Until every slot is safe again.
    std::optional<api::Conditions> advice;      // Unset until it has been worked out.
    std::optional<std::string> overbooked;      // Likewise. Empty if it is not.
  };

  // What of its spec the calendar has no room for.
  struct Answer {
    std::optional<Problem> refusal;  // It has no booking, or only a part of one.
    std::optional<Problem> edit_refusal;
    std::optional<Time> earliest_start;

    bool operator==(const Answer&) const = default;
  };

  // How its group stands, which is the same for every member.
  struct InGroup {
    std::optional<Problem> problem;
    bool is_refused = false;            // It has tried for its room, and holds nothing.
    bool lacks_nodes = false;           // More of them would help with that.
    bool is_stored = true;              // Every booking that its members have.
    std::optional<Time> room_expected;  // By when the pods in its way stop, if all have an end.

    bool operator==(const InGroup&) const = default;
  };

  // The reason of a pinned Reservation that has had its node, and so fails if that is deleted.
  static constexpr std::string_view kWaitingForNode = "WaitingForNode";

  explicit Hold(Cluster& cluster);
  Hold(const Hold&) = delete;
  Hold& operator=(const Hold&) = delete;

  // Takes in the object as stored. Returns whether that replaced the slots.
  bool Observe(ReservationPtr reservation);

  // With `like`. A hold that has lost its workload keeps its slots, but places none.
  void Follow(Likeness likeness);
  void LoseWorkload(Problem why);
  const Likeness* likeness() const { return likeness_ ? &*likeness_ : nullptr; }
  bool MayPlace() const { return !spec().like || has_workload_; }

  const api::ObjectMeta& meta() const { return reservation_->meta; }
  // With the terms that are booked, if those differ.
  const api::Reservation::Spec& spec() const {
    if (as_booked_ && !is_weighing_) return *as_booked_;
    return defaulted_ ? *defaulted_ : reservation_->spec;
  }
  const api::Reservation& reservation() const { return *reservation_; }
  const std::map<int64_t, Slot>& slots() const { return slots_; }
  SlotKey KeyOf(const Slot& slot) const { return {meta().uid, slot.id, meta().ns, slot.node}; }
  const Room& RoomOf(const Slot& slot) const { return *ledger_.FindRoom(KeyOf(slot)); }
  // Unless it is spent, or a WhatIf supposes it gone.
  bool HasRoom(const Slot& slot) const { return ledger_.FindRoom(KeyOf(slot)) != nullptr; }
  const Slot* Find(const SlotKey& key) const;
  std::vector<Slot> UnspentSlots() const;  // Copies, so that the hold can be changed on the way.
  const SlotClasses::All& SlotsByClass() const { return classes_.Of(*this, ledger_); }

  bool IsPool() const { return spec().reuse == api::Reservation::Reuse::kPool; }
  bool IsSpent(const Slot& slot) const { return spent_.contains(slot.id); }
  bool IsIdle(const Slot& slot) const { return slot.pod_uid.empty() && RoomOf(slot).pods.empty(); }
  bool IsAtAPeer(const std::string& node) const;
  bool IsMovable(const Slot& slot) const;  // Idle, and none of it has gone to an outsized owner.
  bool IsWhollyIdle() const;               // No slot is in use, or spent.
  int64_t spent() const { return std::ssize(spent_); }
  int64_t CountGathering() const;
  bool IsRipe(const Slot& slot) const { return ripe_.contains(slot.id); }
  int64_t CountRipe() const { return std::ssize(ripe_); }
  int64_t CountHeld() const;
  int64_t CountSpare() const { return std::max<int64_t>(std::ssize(slots_) - spec().count, 0); }
  int64_t NeededAtOnce() const {
    return slots_.empty() ? std::min(spec().min_count, spec().count) : 0;
  }
  bool IsProvisional() const { return meta().resource_version.empty(); }  // Yet to be created.
  bool was_ever_placed() const { return was_ever_placed_; }
  bool HasEnded() const { return end_.has_value(); }
  std::optional<Phase> end() const { return end_; }
  bool IsOwner(const ControllerChain& chain) const;

  // Whether the slots hold devices, and this owner asks for none of them.
  bool IsLauncher(const api::Pod& owner) const;

  Terms TermsIn(const Catalog& catalog) const;
  const InGroup& in_group() const { return in_group_; }
  bool IsRefused() const { return answer.refusal || answer.edit_refusal || in_group_.is_refused; }

  const std::optional<Booking>& booking() const { return booking_; }
  std::optional<Time> ends_at() const { return ends_at_; }  // By when its pods are gone…
  Time end_set_at() const { return end_set_at_; }  // …unless their grace from then lasts longer.
  bool IsPromised() const;                         // Its user has been told that it is booked.
  bool IsBookingStored() const { return booking_ == reservation_->status.booking; }
  bool IsEdited() const { return reservation_->status.observed_generation < meta().generation; }

  // What the spec asks for. While that is being weighed, spec() leaves the booking aside.
  Booking::Terms Wish() const;
  void Weigh(bool is_weighing) { is_weighing_ = is_weighing; }

  // Whether the pod would have to be evicted at once.
  bool IsClosingFor(const api::Pod& pod, Time now) const;

  // Whether a booking may count on its room there, which then can't go to one that keeps it longer.
  bool HasASuccessorBooked(const std::string& node) const;

  // What borrowers have of the slot's room. Those that are coming or going count only if asked for.
  api::Resources LentOf(const Slot& slot, bool with_unsettled = true) const;
  api::Resources Lent() const;  // Of all its room, booked or held.

  // When it begins to hold room, and when it stops.
  Time Start() const;
  std::optional<Time> Close() const;

  // Nothing if it never expires, or its clock is stopped.
  std::optional<Time> Expiry() const;

  // Of a hold that has ended: whether it expires later now than it did then.
  bool WasProlonged() const;

  // Whether the slot, as it is now, would survive a failover.
  bool IsStored(const Slot& slot) const;

  // Whether an earlier leader made the slot's promise, and so may have a Binding on its way.
  bool IsInherited(const Slot& slot) const { return inherited_.contains(slot.id); }
  bool HasInherited() const { return !inherited_.empty(); }

  // By when that Binding has landed, if it ever will. The time runs from the first call.
  Time InheritedUntil(const Slot& slot, Time now);

  // Of the slot, or of the pods in its room.
  void NoteChange(int64_t id);

  void SetTerms(Terms new_terms);
  void SetHeadroom(Headroom headroom);
  void Book(std::optional<Booking> booking);
  void SetEnd(std::optional<Time> ends_at);
  void SetInGroup(InGroup in_group);
  int64_t Place(const std::string& node, bool gathering, std::optional<int64_t> wanted_id = {});
  void Gather(int64_t id, const Amounts& so_far);
  void Ripen(int64_t id);     // It has gathered all…
  void Complete(int64_t id);  // …and is now held.
  void Resize(int64_t id, api::Resources size, bool undersized = false);
  void SetSuitable(int64_t id, bool suits, Time now);
  void Adopt(int64_t id, const std::string& pod_uid);
  void Disown(int64_t id, const std::string& pod_uid);
  void Drop(int64_t id);
  void Promise(int64_t id, const api::ObjectMeta& pod);
  void Reopen(int64_t id);
  void Spend(int64_t id);

  // And its booked nodes. A promised slot stays, as its pod's Binding may yet land.
  void DropUnpromised();

  void End(Phase phase, Problem why);
  void Resume();
  void RunClock(bool runs, Time now);  // Only a hold on delete has one that can stop.

  // The status to write over reservation()'s, if it differs. `exposure` says why other schedulers
  // could take some of its room, if they could.
  std::optional<api::Reservation::Status> StartWrite(const std::optional<Problem>& exposure,
                                                     Time now, WriteFor occasion);

  Terms terms;
  Remarks remarks;
  Answer answer;
  Time reviewed_at;
  bool needs_answer = true;
  bool is_doubted = false;  // Its booking may have lost a node, or its place within a quota.
  Time next_eviction;       // Until then it waits for the victims that it has chosen.
  Time next_move;           // Until then no slot moves, as the last move gained nothing.
  std::optional<Time>
      next_regathering;  // When to see whether a slot would gather better elsewhere.

  std::optional<Problem> workload_problem;  // With `like`: why its pods won't get the slots.
  bool may_have_strays = false;             // Owners that run outside its slots.
  bool needs_rehearsal = false;
  std::map<int64_t, std::string> meant_for;  // By slot: the pod of a StatefulSet that had it then.

  // By slot: the gathering ones that leave room for a pod, and when each last lost a pod to
  // preemption.
  std::set<int64_t> giving_way;
  std::map<int64_t, Time> preempted_at;

  // The idle slots whose nodes an autoscaler is replacing. Each stays until a successor is held,
  // and meanwhile the hold has more slots than its count.
  std::set<int64_t> departing;

  std::set<int64_t> awaiting_peers;  // Slots on virtual nodes that have yet to be granted.

 private:
  // What of a status is ours to decide, and the next leader's to keep.
  struct Holdings {
    static Holdings Of(const api::Reservation::Status& it) {
      return {it.slots, it.booking, it.ends_at};
    }

    std::vector<Slot> slots;
    std::optional<Booking> booking;
    std::optional<Time> ends_at;

    bool operator==(const Holdings&) const = default;
  };

  std::optional<api::Reservation::Spec> WithDefaults(const api::Reservation::Spec& stated) const;
  std::optional<Time> WishedExpiry() const;
  void SetHeld(const Slot& slot, Amounts held, Amounts goal = {});
  bool NeedsFence() const;
  void Load(const api::Reservation::Status& status);
  void ApplyDefaults();
  void AnnounceAllOpen();
  int64_t UnusedId() const;
  void Charge(const Slot& slot);
  void Rank(const Slot& slot);
  void Announce(Change::Kind kind, const std::string& node);

  Ledger& ledger_;
  Changes& changes_;
  Adoptions& adoptions_;
  Calendar& calendar_;
  UseCounts& use_counts_;
  ReservationPtr reservation_;
  std::optional<Likeness> likeness_;
  bool has_workload_ = false;
  std::optional<api::Reservation::Spec> defaulted_;  // By `like`, or by admission.
  std::optional<api::Reservation::Spec> as_booked_;
  bool is_weighing_ = false;
  std::optional<Booking> booking_;
  std::optional<Time> ends_at_;
  Time end_set_at_;
  std::map<int64_t, Slot> slots_;
  mutable SlotClasses classes_;
  std::set<int64_t> spent_;
  std::set<int64_t> ripe_;
  InGroup in_group_;
  std::map<int64_t, std::optional<Time>> inherited_;
  bool is_fenced_ = false;  // No status from an earlier leader can land any more.
  bool was_ever_placed_ = false;
  std::optional<Phase> end_;
  std::optional<Time> expiry_at_end_;
  std::optional<Time> deadline_;       // Of a hold on delete, while its clock runs…
  std::optional<Duration> time_left_;  // …and once it has been stopped.
  std::vector<Holdings> writes_;       // Sent over reservation_; at most one can land.
};

}  // namespace berth::scheduler
