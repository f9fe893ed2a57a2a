#include "scheduler/reservations/groups/group_booking.h"

#include <algorithm>
#include <ranges>
#include <set>

#include "scheduler/reservations/calendar/booker.h"
#include "scheduler/reservations/probe.h"

namespace berth::scheduler {
namespace {

// Each costs a plan for every member.
constexpr int kMostDelaysTried = 16;

void Unbook(Hold& member) {
  member.Book(std::nullopt);
  member.SetEnd(std::nullopt);
}

class GroupBooker {
 public:
  GroupBooker(Cluster& cluster, const HoldGroup& group, std::minstd_rand& random, Time now)
      : cluster_(cluster),
        name_(group.declared.name),
        members_(group.LargestFirst()),
        random_(random),
        now_(now) {}

  // With every window put off by `delay`.
  std::optional<Hold::Problem> BookAll(Duration delay) {
    changes_before_ = cluster_.changes.size();
    for (Hold* member : members_) {
      std::optional<Hold::Problem> why = member->reservation().errors.empty()
                                             ? BookerOf(*member).Propose(delay)
                                             : Hold::Problem{"InvalidGroup", "its spec has errors"};
      if (!why) continue;
      TakeBack();
      why->message =
          fmt::format("group {} is booked whole or not at all, and for Reservation {} {}", name_,
                      member->meta().name, why->message);
      return why;
    }
    return std::nullopt;
  }

  std::optional<Duration> ShortestDelay() {
    std::set<Duration> delays;
    for (Hold* member : members_) {
      if (!member->MayPlace() || !member->reservation().errors.empty()) return std::nullopt;
      for (const Duration it : BookerOf(*member).LikelyDelays(member->Wish())) delays.insert(it);
    }
    for (const Duration delay : delays | std::views::take(kMostDelaysTried)) {
      if (BookAll(delay)) continue;
      TakeBack();
      return delay;
    }
    return std::nullopt;
  }

 private:
  Booker BookerOf(Hold& member) {
    return {cluster_, ProfileFor(member, BuiltInProfileOf(cluster_)), member, random_, now_};
  }

  // Nobody saw the bookings come, so their going must wake nobody.
  void TakeBack() {
    for (Hold* member : members_) Unbook(*member);
    cluster_.changes.resize(changes_before_);
  }

  Cluster& cluster_;
  std::string name_;
  std::vector<Hold*> members_;
  std::minstd_rand& random_;
  Time now_;
  size_t changes_before_ = 0;
};

}  // namespace

void BookGroup(Cluster& cluster, const HoldGroup& group, std::minstd_rand& random, Time now) {
  for (Hold* member : group.members) Unbook(*member);
  GroupBooker booker(cluster, group, random, now);
  std::optional<Hold::Problem> refusal = group.WhyIncomplete(now);
  std::optional<Duration> delay;
  if (!refusal) {
    refusal = booker.BookAll({});
    if (refusal) delay = booker.ShortestDelay();
  }
  for (Hold* member : group.members) {
    member->needs_answer = false;
    member->answer = {.refusal = refusal};
    if (delay) member->answer.earliest_start = member->Wish().start + *delay;
  }
}

void UnbookGroup(const HoldGroup& group) {
  if (group.HasAnySlot()) return;
  for (Hold* member : group.members) {
    Unbook(*member);
    member->needs_answer = true;
  }
}

bool NoteStoredBookings(const HoldGroup& group) {
  const Hold::InGroup standing{.is_stored = std::ranges::all_of(group.members, [](const Hold* it) {
                                 return !it->booking() || it->IsPromised() || it->IsBookingStored();
                               })};
  bool is_news = false;
  for (Hold* member : group.members) {
    is_news |= member->in_group() != standing;
    member->SetInGroup(standing);
  }
  return is_news;
}

}  // namespace berth::scheduler
