#include "controllers/virtual_kubelet/hold_plan.h"

#include <algorithm>

#include "api/codec/reservation.h"
#include "api/offloading.h"
#include "api/peer_hold.h"
#include "api/time.h"
#include "base/text.h"
#include "controllers/virtual_kubelet/twin_spec.h"

namespace berth::virtual_kubelet {
namespace {

using api::Reservation;
using PeerAnswer = Reservation::PeerAnswer;

constexpr Duration kPauseAfterARefusal = std::chrono::minutes(1);

// For the pod that spent a slot to reach our watch.
constexpr Duration kTimeForAnOwnerToShow = std::chrono::seconds(5);

// How many slots the peer's Reservation doesn't hold, as owners had them before it was made.
constexpr std::string_view kLeftOutKey = "berth.dev/left-out";

// What a Reservation has on one node.
struct SlotCounts {
  static SlotCounts Of(const Reservation* home, const std::string& node) {
    SlotCounts counts;
    if (home == nullptr) return counts;
    const Reservation::Status& status = home->status;
    if (status.booking) counts.all = counts.open = std::ranges::count(status.booking->nodes, node);
    const auto has_a_pod = [](const Reservation::Slot& it) { return !it.pod_uid.empty(); };
    const bool are_all_bound = std::ranges::count_if(status.slots, has_a_pod) <= status.claimed;
    for (const Reservation::Slot& slot : status.slots) {
      if (slot.node != node) continue;
      ++counts.all;
      if (!has_a_pod(slot) || !are_all_bound) ++counts.open;
    }
    return counts;
  }

  int64_t all = 0;
  int64_t open = 0;  // Or perhaps only promised.
};

std::string TermsOf(const Reservation& home) {
  return api::DigestOfTerms(home.status.size, home.status.booking);
}

int64_t LeftOutOf(const Reservation& remote) {
  const std::string_view text = api::Get(remote.meta.annotations, kLeftOutKey);
  return std::clamp<int64_t>(ParseInteger(text).value_or(0), 0, Reservation::kMaxCount);
}

// One that isn't firm has no end of its own: its lease is all that keeps it.
Reservation::Spec SpecAtPeer(const Reservation& home, int64_t count, const HoldCircumstances& c) {
  const std::optional<Reservation::Booking>& booking = home.status.booking;
  Reservation::Spec spec{
      .size = home.status.size,
      .count = count,
      .min_count = std::clamp<int64_t>(count, 1, home.spec.min_count),
      .placement = PlacementOfTwins(booking ? booking->terms.placement : home.spec.placement,
                                    c.placement, c.node),
      .spread_by = booking ? booking->terms.spread_by : home.spec.spread_by,
      .pack_by = booking ? booking->terms.pack_by : home.spec.pack_by,
      .owners = {api::LabelSelector::Exactly({{std::string(api::kPeerHoldLabel), home.meta.uid}})},
      .reuse = home.status.reuse,
      .ttl = Duration::zero()};
  if (!booking) return spec;
  spec.firm = true;
  spec.min_count = 1;
  spec.start_at = booking->terms.start;
  spec.at_end = booking->terms.at_end;
  spec.expires_at = booking->terms.end;
  if (spec.expires_at) spec.ttl.reset();
  return spec;
}

// A Pool's slot is to be held again once those owners have gone. A spent one never is.
int64_t CountLeftOut(const Reservation& home, const SlotCounts& counts, const Reservation* remote,
                     const HoldCircumstances& c) {
  if (home.status.reuse == Reservation::Reuse::kPool) return std::min(c.slots_outside, counts.all);
  if (remote != nullptr) return std::min(LeftOutOf(*remote), counts.all);
  return std::max<int64_t>(counts.all - counts.open - c.waiting_owners, 0);
}

Reservation WantedAtPeer(const Reservation& home, const SlotCounts& counts,
                         const Reservation* remote, const HoldCircumstances& c) {
  const int64_t left_out = CountLeftOut(home, counts, remote, c);
  Reservation wanted{.meta = {.name = RemoteHoldName(home.meta.uid)},
                     .spec = SpecAtPeer(home, counts.all - left_out, c)};
  wanted.meta.labels = {{std::string(api::kOriginLabel), c.origin},
                        {std::string(api::kPeerHoldLabel), home.meta.uid}};
  api::StringMap& annotations = wanted.meta.annotations;
  annotations.emplace(kHomeKey, home.meta.Key());
  annotations.emplace(kLeftOutKey, std::to_string(left_out));
  annotations.emplace(kRevisionKey, api::Digest(codec::EncodeNew(wanted, nullptr)));
  annotations.emplace(api::kHeldUntilKey, api::FormatTime(c.offer_ends));
  return wanted;
}

Time HeldUntil(const Reservation& remote) {
  return api::ParseTime(api::Get(remote.meta.annotations, api::kHeldUntilKey)).value_or(Time());
}

// Not at each change of the offer, which may come every second.
bool IsDueForRenewal(const Reservation& remote, const HoldCircumstances& c) {
  const Time until = HeldUntil(remote);
  return c.offer_ends > c.now &&
         (until > c.offer_ends || until - c.now < (c.offer_ends - c.now) * 3 / 4);
}

// The last one, less a refusal that is over. A status that asks for nothing doesn't show the terms.
PeerAnswer StandingAnswer(const Reservation& home, const SlotCounts& counts,
                          const HoldCircumstances& c) {
  const auto last = std::ranges::find(home.status.peers, c.node.name, &PeerAnswer::node);
  if (last == home.status.peers.end() || (counts.all > 0 && last->terms != TermsOf(home)))
    return {.node = c.node.name, .terms = TermsOf(home)};
  PeerAnswer answer = *last;
  if (answer.refused_at && *answer.refused_at + kPauseAfterARefusal <= c.now) {
    answer.refused_at.reset();
    answer.message.clear();
  }
  return answer;
}

void NoteNotReady(PeerAnswer& answer, std::string_view why) {
  answer.ready = false;
  if (!answer.refused_at) answer.message = Printable(Truncate(why, 1024));
}

struct Verdict {
  int64_t granted = 0;
  std::optional<std::string> refusal;  // Of any more.
};

Verdict VerdictOnHold(const Reservation& remote, const api::Condition& ready) {
  const int64_t held = std::ranges::count_if(remote.status.slots, [&](const Reservation::Slot& it) {
    return !it.pod_uid.empty() || (it.IsHeld() && it.size == remote.spec.size);
  });
  return {held, ready.reason == "Shielding" ? std::nullopt : std::optional(ready.message)};
}

Verdict VerdictOnBooking(const Reservation& remote, const api::Condition& ready) {
  const Reservation::Status& status = remote.status;
  const api::Condition* booked = api::FindCondition(status.conditions, api::kBooked);
  if (booked == nullptr) return {0, ready.message};
  if (booked->status == "False") {
    const int64_t in_use = std::ssize(status.slots);
    if (!status.earliest_start) return {in_use, booked->message};
    return {in_use, fmt::format("{}{} It could start there at {}.", booked->message,
                                booked->message.ends_with('.') ? "" : ".",
                                api::FormatTime(*status.earliest_start))};
  }
  if (!booked->IsTrue() || !status.booking) return {};
  const Reservation::Booking::Terms& terms = status.booking->terms;
  const bool is_as_asked = terms.size == remote.spec.size && terms.start == remote.spec.start_at &&
                           (!remote.spec.expires_at || terms.end == remote.spec.expires_at);
  const api::Condition* edit = api::FindCondition(status.conditions, api::kEditRefused);
  return {is_as_asked ? terms.count : 0,
          edit != nullptr ? std::optional(edit->message) : std::nullopt};
}

void TakeIn(const Reservation& remote, int64_t asked, PeerAnswer& answer, Time now) {
  const api::Condition* ready = api::FindCondition(remote.status.conditions, "Ready");
  if (ready == nullptr || remote.status.observed_generation != remote.meta.generation) return;
  const Verdict verdict =
      remote.spec.firm ? VerdictOnBooking(remote, *ready) : VerdictOnHold(remote, *ready);
  answer.granted = std::clamp<int64_t>(verdict.granted + LeftOutOf(remote), 0, asked);
  answer.ready = true;
  if (!answer.refused_at) answer.message.clear();
  if (!ready->IsTrue()) NoteNotReady(answer, ready->message);
  if (answer.granted < asked && verdict.refusal) Refuse(answer, *verdict.refusal, now);
}

// Nothing that was sent lasts beyond the offer as we know it, whether or not it arrived.
void AwaitTheLink(const HoldCircumstances& c, HoldStep& step) {
  PeerAnswer& answer = *step.answer;
  if (!answer.held_until) answer.held_until = c.offer_ends;
  NoteNotReady(answer, "it is out of reach");
  if (c.now < *answer.held_until) {
    step.again = answer.held_until;
    return;
  }
  answer.granted = 0;
  Refuse(answer, "it has been out of reach for longer than it holds room.", c.now);
}

// For a Reservation that has open slots on the node.
void Ask(const Reservation& home, const SlotCounts& counts, const Reservation* remote,
         const HoldCircumstances& c, HoldStep& step) {
  PeerAnswer& answer = *step.answer;
  if (!c.reachable) return AwaitTheLink(c, step);
  if (remote != nullptr) answer.held_until = HeldUntil(*remote);
  if (remote == nullptr) {
    answer.granted = 0;
    NoteNotReady(answer, "");
  }
  step.wanted = WantedAtPeer(home, counts, remote, c);
  const bool is_current =
      remote != nullptr && api::Get(remote->meta.annotations, kRevisionKey) ==
                               step.wanted.meta.annotations.at(std::string(kRevisionKey));
  if (is_current) TakeIn(*remote, counts.all, answer, c.now);
  if (c.obstacle) {
    if (answer.granted < counts.all) Refuse(answer, *c.obstacle, c.now);
    return;
  }
  // The scheduler is about to give up what was refused.
  if (remote == nullptr && answer.refused_at) return;
  if (is_current && !IsDueForRenewal(*remote, c)) return;
  step.action = HoldStep::Action::kApply;
  answer.held_until = c.offer_ends;
}

}  // namespace

HoldStep HoldPlanner::Next(const Reservation* home, const Reservation* remote,
                           const HoldCircumstances& c) {
  const SlotCounts counts = SlotCounts::Of(home, c.node.name);
  HoldStep step{.asked = counts.all};
  if (home != nullptr) step.answer = StandingAnswer(*home, counts, c);
  if (counts.open > 0 || c.waiting_owners > 0) unneeded_since_.reset();

  if (counts.open > 0) {
    Ask(*home, counts, remote, c, step);
  } else if (remote != nullptr && c.waiting_owners == 0) {
    if (!unneeded_since_) unneeded_since_ = c.now;
    const Time due = *unneeded_since_ + (counts.all > 0 ? kTimeForAnOwnerToShow : Duration());
    if (due <= c.now) {
      step.action = HoldStep::Action::kDelete;
    } else {
      step.again = due;
    }
  }

  if (step.answer && step.answer->refused_at) {
    step.again = Earliest(step.again, *step.answer->refused_at + kPauseAfterARefusal);
  } else if (counts.all == 0) {
    step.answer.reset();
  }
  return step;
}

std::string RemoteHoldName(const std::string& home_uid) { return "hold-" + home_uid; }

bool Involves(const Reservation::Status& status, const std::string& node) {
  return std::ranges::count(status.slots, node, &Reservation::Slot::node) != 0 ||
         std::ranges::count(status.peers, node, &PeerAnswer::node) != 0 ||
         (status.booking && std::ranges::count(status.booking->nodes, node) != 0);
}

void Refuse(PeerAnswer& answer, std::string_view why, Time now) {
  if (!answer.refused_at) answer.refused_at = std::chrono::floor<std::chrono::seconds>(now);
  answer.message = Printable(Truncate(why, 1024));
}

std::vector<PeerAnswer> WithAnswer(std::vector<PeerAnswer> peers, const std::string& node,
                                   const std::optional<PeerAnswer>& answer) {
  const auto place = peers.erase(std::ranges::lower_bound(peers, node, {}, &PeerAnswer::node),
                                 std::ranges::upper_bound(peers, node, {}, &PeerAnswer::node));
  if (answer) peers.insert(place, *answer);
  return peers;
}

}  // namespace berth::virtual_kubelet
