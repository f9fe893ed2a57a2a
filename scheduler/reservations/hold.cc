#include "scheduler/reservations/hold.h"

#include <algorithm>
#include <limits>
#include <ranges>
#include <utility>

#include "api/autoscaling.h"
#include "api/device_resource.h"
#include "api/hold_on_delete.h"
#include "api/offer_terms.h"
#include "base/ambiguous_write.h"
#include "scheduler/reservations/calendar/calendar.h"
#include "scheduler/reservations/hold_status.h"
#include "scheduler/reservations/slot_size.h"
#include "scheduler/reservations/state.h"

namespace berth::scheduler {
namespace {

struct OwnerMatcher {
  const ControllerChain& chain;

  bool operator()(const api::LabelSelector& selector) const {
    return selector.Matches(chain.pod.labels);
  }
  bool operator()(const api::Reservation::Placeholder& placeholder) const {
    return api::PlaceholderOf(chain.pod.annotations) == placeholder.key;
  }
  bool operator()(const api::Reservation::PodName& wanted) const {
    return chain.pod.name == wanted.name;
  }
  bool operator()(const api::Reservation::Annotations& wanted) const {
    return std::ranges::includes(chain.pod.annotations, wanted.all);
  }
  bool operator()(const api::Reservation::Controller& wanted) const {
    return chain.Has(wanted.kind, wanted.name);
  }
};

bool IsADevice(std::string_view resource) {
  return resource.find('/') != std::string_view::npos && resource != api::kSlotEgress &&
         resource != api::kSlotIngress;
}

api::Reservation::Spec WithTerms(api::Reservation::Spec spec, const Hold::Booking::Terms& terms) {
  spec.at_end = terms.at_end;
  spec.count = terms.count;
  spec.size = terms.size;
  spec.placement = terms.placement;
  spec.spread_by = terms.spread_by;
  spec.pack_by = terms.pack_by;
  return spec;
}

}  // namespace

Hold::Hold(Cluster& cluster)
    : ledger_(cluster.ledger),
      changes_(cluster.changes),
      adoptions_(AdoptionsOf(cluster)),
      calendar_(CalendarOf(cluster)),
      use_counts_(UseCountsOf(cluster)) {}

bool Hold::Observe(ReservationPtr reservation) {
  const api::Reservation::Status& status = reservation->status;
  const Holdings holdings = Holdings::Of(status);
  const bool ours = reservation_ && (holdings == Holdings::Of(reservation_->status) ||
                                     std::ranges::find(writes_, holdings) != writes_.end());
  const bool new_owners = reservation_ && (reservation_->spec.owners != reservation->spec.owners ||
                                           reservation_->errors != reservation->errors);
  if (reservation_ && reservation_->spec.like != reservation->spec.like) {
    likeness_.reset();
    has_workload_ = false;
    workload_problem.reset();
  }
  if (reservation_ && meta().resource_version != reservation->meta.resource_version) {
    writes_.clear();
    is_fenced_ |= NeedsFence();
  }
  // It may have been opened again since its end was stored.
  const bool has_just_ended =
      api::IsFinal(status.phase) && !end_ &&
      !(reservation_ && api::IsFinal(reservation_->status.phase) && reservation_->status == status);
  needs_answer |= reservation_ && reservation_->status.peers != status.peers;
  reservation_ = std::move(reservation);
  ApplyDefaults();

  if (!ours || has_just_ended) {
    Load(status);
    return true;
  }
  if (new_owners) AnnounceAllOpen();
  return false;
}

void Hold::Load(const api::Reservation::Status& status) {
  while (!slots_.empty()) Drop(slots_.begin()->first);
  Book(status.booking);
  SetEnd(status.ends_at);
  answer = {};
  const api::Condition* ready = api::FindCondition(status.conditions, "Ready");
  end_ = api::IsFinal(status.phase) ? std::optional(status.phase) : std::nullopt;
  if (end_) {
    expiry_at_end_ = status.expires_at;
    remarks = {.advice = api::Conditions(), .overbooked = ""};
    if (ready != nullptr) remarks.problem = {ready->reason, ready->message};
  }
  was_ever_placed_ |=
      !status.slots.empty() || (ready != nullptr && ready->reason == kWaitingForNode);
  for (const Slot& slot : status.slots) {
    if (!slots_.emplace(slot.id, slot).second) continue;
    if (end_ && status.claimed == std::ssize(status.slots)) {
      spent_.insert(slot.id);
      continue;
    }
    Charge(slot);
    for (const std::string& uid : slot.adopted) adoptions_.Add(uid, KeyOf(slot));
    if (!slot.pod_uid.empty()) inherited_.try_emplace(slot.id);
    Announce(Change::Kind::kSlotOpened, slot.node);
  }
}

void Hold::Follow(Likeness likeness) {
  likeness_ = std::move(likeness);
  has_workload_ = true;
  ApplyDefaults();
}

void Hold::LoseWorkload(Problem why) {
  has_workload_ = false;
  workload_problem = std::move(why);
}

// Nothing if there are none.
std::optional<api::Reservation::Spec> Hold::WithDefaults(
    const api::Reservation::Spec& stated) const {
  std::optional<api::Reservation::Spec> spec;
  if (stated.like) spec = SpecWithDefaults(stated, reservation_->status, likeness());
  if (!terms.tolerates_its_resources) return spec;
  for (api::Toleration& it :
       api::TolerationsForResources(api::ShieldablePartOf((spec ? *spec : stated).size))) {
    if (std::ranges::count((spec ? *spec : stated).placement.tolerations, it) != 0) continue;
    if (!spec) spec = stated;
    spec->placement.tolerations.push_back(std::move(it));
  }
  return spec;
}

void Hold::ApplyDefaults() {
  use_counts_.OnChanged(*this);
  const auto before = std::exchange(defaulted_, WithDefaults(reservation_->spec));
  as_booked_.reset();
  if (booking_ && booking_->terms != Wish()) {
    const api::Reservation::Spec booked = WithTerms(reservation_->spec, booking_->terms);
    as_booked_ = WithDefaults(booked).value_or(booked);
    as_booked_->size = booked.size;
  }
  if (before && before->owners != spec().owners) AnnounceAllOpen();
}

void Hold::AnnounceAllOpen() {
  for (const Slot& slot : slots_ | std::views::values)
    Announce(Change::Kind::kSlotOpened, slot.node);
}

const Hold::Slot* Hold::Find(const SlotKey& key) const {
  const Slot* slot = api::Find(slots_, key.id);
  const bool is_ours = key.holder_uid == meta().uid && key.ns == meta().ns;
  return slot != nullptr && is_ours && slot->node == key.node ? slot : nullptr;
}

std::vector<Hold::Slot> Hold::UnspentSlots() const {
  std::vector<Slot> slots;
  for (const Slot& slot : slots_ | std::views::values) {
    if (!IsSpent(slot)) slots.push_back(slot);
  }
  return slots;
}

bool Hold::IsAtAPeer(const std::string& node) const {
  const std::optional<NodeIndex> row = ledger_.nodes().Find(node);
  return row && api::IsVirtualNode(ledger_.nodes().At(*row)->meta);
}

bool Hold::IsMovable(const Slot& slot) const {
  if (IsSpent(slot) || !IsIdle(slot)) return false;
  const auto is_outgrown = [&](const SlotKey* key) {
    return key->holder_uid == meta().uid &&
           !spec().size.Contains(RequestsOf(ledger_.FindRoom(*key)->claimed, ledger_.resources()));
  };
  return !slot.undersized || slot.unsuitable_since ||
         std::ranges::none_of(ledger_.SlotsOn(RoomOf(slot).node), is_outgrown);
}

bool Hold::IsWhollyIdle() const {
  return spent_.empty() && std::ranges::all_of(slots_ | std::views::values,
                                               [&](const Slot& it) { return IsIdle(it); });
}

int64_t Hold::CountGathering() const {
  return std::ranges::count_if(slots_ | std::views::values, &Slot::gathering);
}

int64_t Hold::CountHeld() const {
  return std::ranges::count_if(slots_ | std::views::values,
                               [&](const Slot& it) { return it.IsHeld() && !IsSpent(it); });
}

bool Hold::IsLauncher(const api::Pod& owner) const {
  if (!owner.spec->resource_claims.empty() && !api::DevicesAmong(spec().size).empty()) return false;
  bool holds_devices = false;
  for (const auto& [resource, amount] : spec().size) {
    if (!IsADevice(resource)) continue;
    if (owner.spec->requests[resource] > 0) return false;
    holds_devices = true;
  }
  return holds_devices && !spec().replaces;
}

bool Hold::IsOwner(const ControllerChain& chain) const {
  // A spec with errors was only partly understood, and might match too much.
  return chain.pod.ns == meta().ns && reservation_->errors.empty() &&
         std::ranges::any_of(spec().owners, [&](const api::Reservation::Owner& owner) {
           return std::visit(OwnerMatcher{chain}, owner);
         });
}

Terms Hold::TermsIn(const Catalog& catalog) const {
  Terms granted = Terms::Of(*reservation_, spec(), catalog);
  granted.is_booked = booking_.has_value();
  if (!likeness_) return granted;
  // Quotas whose scopes take in only its pods would refuse them all the same.
  api::QuotaTraits pods = likeness_->pod.spec->quota_traits;
  pods.priority_class = granted.counts_as.back().priority_class;
  granted.counts_as.push_back(std::move(pods));
  return granted;
}

bool Hold::WasProlonged() const {
  const auto as_stored = [](std::optional<Time> it) {
    return std::chrono::floor<std::chrono::seconds>(it.value_or(Time::max()));
  };
  return as_stored(Expiry()) > as_stored(expiry_at_end_);
}

void Hold::RunClock(bool runs, Time now) {
  // After a restart the stored time is ours, unless it is just a policy's.
  if (!deadline_ && !time_left_ && reservation_->status.expires_at != Expiry()) {
    deadline_ = reservation_->status.expires_at;
  }
  if (runs && !deadline_) {
    // In whole seconds, as it is stored.
    deadline_ = std::chrono::ceil<std::chrono::seconds>(
        now + time_left_.value_or(spec().ttl.value_or(Duration())));
  }
  if (!runs && deadline_) time_left_ = *std::exchange(deadline_, std::nullopt) - now;
}

Time Hold::InheritedUntil(const Slot& slot, Time now) {
  std::optional<Time>& until = inherited_.at(slot.id);
  if (!until) until = now + kLongestInFlight;
  return *until;
}

bool Hold::IsStored(const Slot& slot) const {
  const auto has_it = [&](const std::vector<Slot>& slots) {
    const auto found = std::ranges::lower_bound(slots, slot.id, {}, &Slot::id);
    return found != slots.end() && *found == slot;
  };
  return !NeedsFence() && has_it(reservation_->status.slots) &&
         std::ranges::all_of(writes_, has_it, &Holdings::slots);
}

// The leader that made a promise may have sent a status that takes it back. Before a pod is bound
// on that promise, any other write must shut that one out.
bool Hold::NeedsFence() const {
  return !is_fenced_ && std::ranges::any_of(inherited_ | std::views::keys, [&](int64_t id) {
    const Room* room = ledger_.FindRoom(KeyOf(slots_.at(id)));
    return room != nullptr && std::ranges::any_of(room->pods, [](const Resident* it) {
             return it->pod->node_name.empty();
           });
  });
}

void Hold::NoteChange(int64_t id) {
  classes_.OnChanged(id);
  use_counts_.OnChanged(*this);
}

void Hold::SetHeadroom(Headroom headroom) {
  if (std::exchange(remarks.headroom, headroom) != headroom) use_counts_.OnChanged(*this);
}

void Hold::SetTerms(Terms new_terms) {
  use_counts_.OnChanged(*this);
  const bool may_yield_to_more = IsPool() && new_terms.priority < terms.priority;
  const bool tolerates_alike = new_terms.tolerates_its_resources == terms.tolerates_its_resources;
  terms = std::move(new_terms);
  if (!tolerates_alike || booking_) ApplyDefaults();
  for (const Slot& slot : slots_ | std::views::values) {
    Rank(slot);
    if (may_yield_to_more) Announce(Change::Kind::kSlotOpened, slot.node);
  }
}

void Hold::Rank(const Slot& slot) {
  if (!slot.gathering || RoomOf(slot).goal.empty()) return;
  ledger_.SetPriority(
      KeyOf(slot), terms.keeps_a_pods_room ? std::numeric_limits<int64_t>::max() : terms.priority);
}

// Owners take the slots of a hold with `like` in the order of their numbers, which must therefore
// be the order in which they were placed.
int64_t Hold::UnusedId() const {
  if (spec().like) return slots_.empty() ? 0 : slots_.rbegin()->first + 1;
  int64_t id = std::ssize(slots_);
  while (slots_.contains(id)) --id;
  return id;
}

int64_t Hold::Place(const std::string& node, bool gathering, std::optional<int64_t> wanted_id) {
  const int64_t id = wanted_id ? *wanted_id : UnusedId();
  const Slot& slot =
      slots_[id] = {.id = id, .node = node, .size = spec().size, .gathering = gathering};
  Charge(slot);
  // Pods that claimed an earlier slot of this number are in it again, so it takes less than
  // planned.
  if (!RoomOf(slot).pods.empty()) Announce(Change::Kind::kRoomFreed, slot.node);
  Announce(Change::Kind::kSlotOpened, slot.node);
  needs_rehearsal = true;
  return id;
}

void Hold::Gather(int64_t id, const Amounts& so_far) {
  const Slot& slot = slots_.at(id);
  SetHeld(slot, so_far, RoomOf(slot).goal);
}

void Hold::Ripen(int64_t id) {
  Gather(id, Amounts(RoomOf(slots_.at(id)).goal));
  ripe_.insert(id);
}

void Hold::SetInGroup(InGroup in_group) {
  // Pods that end before then may be backfilled now.
  if (in_group.room_expected > in_group_.room_expected) AnnounceAllOpen();
  in_group_ = std::move(in_group);
}

void Hold::Complete(int64_t id) {
  Slot& slot = slots_.at(id);
  slot.gathering = false;
  needs_rehearsal = true;
  Charge(slot);
  Announce(Change::Kind::kSlotOpened, slot.node);
}

void Hold::Resize(int64_t id, api::Resources size, bool undersized) {
  Slot& slot = slots_.at(id);
  slot.undersized = undersized;
  if (slot.size == size) return;
  slot.size = std::move(size);
  Charge(slot);
  Announce(Change::Kind::kRoomFreed, slot.node);
  Announce(Change::Kind::kSlotOpened, slot.node);
}

void Hold::SetSuitable(int64_t id, bool suits, Time now) {
  std::optional<Time>& since = slots_.at(id).unsuitable_since;
  if (suits) since.reset();
  if (!suits && !since) since = std::chrono::floor<std::chrono::seconds>(now);
}

void Hold::Adopt(int64_t id, const std::string& pod_uid) {
  Slot& slot = slots_.at(id);
  slot.adopted.push_back(pod_uid);
  slot.unsuitable_since.reset();
  adoptions_.Add(pod_uid, KeyOf(slot));
  needs_rehearsal = true;
  Announce(Change::Kind::kRoomFreed, slot.node);
}

void Hold::Disown(int64_t id, const std::string& pod_uid) {
  std::erase(slots_.at(id).adopted, pod_uid);
  adoptions_.Remove(pod_uid, KeyOf(slots_.at(id)));
}

void Hold::Drop(int64_t id) {
  for (const std::string& uid : slots_.at(id).adopted) adoptions_.Remove(uid, KeyOf(slots_.at(id)));
  Spend(id);
  spent_.erase(id);
  giving_way.erase(id);
  departing.erase(id);
  preempted_at.erase(id);
  meant_for.erase(id);
  slots_.erase(id);
}

void Hold::Promise(int64_t id, const api::ObjectMeta& pod) {
  slots_.at(id).pod_name = pod.name;
  slots_.at(id).pod_uid = pod.uid;
  NoteChange(id);
}

void Hold::Reopen(int64_t id) {
  Promise(id, {});
  inherited_.erase(id);
  Announce(Change::Kind::kSlotOpened, slots_.at(id).node);
}

void Hold::Spend(int64_t id) {
  inherited_.erase(id);
  if (!spent_.insert(id).second) return;
  Slot& slot = slots_.at(id);
  slot.gathering = slot.undersized = false;
  slot.unsuitable_since.reset();
  SetHeld(slot, {});
  Announce(Change::Kind::kRoomFreed, slot.node);
}

void Hold::DropUnpromised() {
  for (const Slot& slot : UnspentSlots()) {
    if (slot.pod_uid.empty()) Drop(slot.id);
  }
  if (booking_) Book({{booking_->terms}});
}

void Hold::End(Phase phase, Problem why) {
  DropUnpromised();
  expiry_at_end_ = Expiry();
  end_ = phase;
  remarks = {.problem = std::move(why), .advice = api::Conditions(), .overbooked = ""};
}

void Hold::Resume() {
  end_.reset();
  AnnounceAllOpen();  // Those that were promised, and so outlasted the end.
}

void Hold::Charge(const Slot& slot) {
  was_ever_placed_ = true;
  const Amounts whole = ledger_.Measure(PodOfSize(slot.size));
  slot.gathering ? SetHeld(slot, {}, whole) : SetHeld(slot, whole);
  Rank(slot);
}

void Hold::SetHeld(const Slot& slot, Amounts held, Amounts goal) {
  NoteChange(slot.id);
  ripe_.erase(slot.id);
  ledger_.SetHeld(KeyOf(slot), held, goal);
  calendar_.SetSlot(*this, KeyOf(slot), std::move(held), std::move(goal));
}

void Hold::Announce(Change::Kind kind, const std::string& name) {
  if (const auto node = ledger_.nodes().Find(name)) changes_.push_back({kind, *node});
}

std::optional<api::Reservation::Status> Hold::StartWrite(const std::optional<Problem>& exposure,
                                                         Time now, WriteFor occasion) {
  const api::Reservation::Status& stored = reservation_->status;
  if (end_ && end_ == stored.phase && stored.observed_generation == meta().generation &&
      stored.claimed == std::ssize(stored.slots) && stored.ends_at == ends_at_ &&
      stored.booking == booking_ && writes_.empty()) {
    return std::nullopt;
  }
  api::Reservation::Status status = StatusOf(*this, exposure, now);
  Holdings holdings = Holdings::Of(status);
  const bool settled =
      !NeedsFence() && std::ranges::count(writes_, holdings) == std::ssize(writes_);
  if (occasion == WriteFor::kNews ? !IsNews(status, stored) : status == stored) {
    if (!remarks.problem && !exposure) remarks.intrusion.reset();
    if (settled) return std::nullopt;
    // A write that we have since taken back may yet land. Any other write shuts it out.
    ++status.revision;
  }
  if (std::ranges::find(writes_, holdings) == writes_.end()) writes_.push_back(std::move(holdings));
  return status;
}

}  // namespace berth::scheduler
