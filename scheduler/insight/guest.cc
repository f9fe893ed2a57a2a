#include "scheduler/insight/guest.h"

#include <algorithm>
#include <ranges>
#include <set>

namespace berth::scheduler {
namespace {

using std::chrono::seconds;

// Advice must still hold once a person has followed it.
constexpr Duration kTimeToFollowAdvice = std::chrono::minutes(1);

class GuestSearch {
 public:
  GuestSearch(Cluster& cluster, const Profile& profile, const api::Pod& pod, Time now)
      : cluster_(cluster), profile_(profile), pod_(pod), now_(now) {}

  void Consider(const Page& page) {
    for (const Page::Booking& it : page.bookings | std::views::values) {
      NoteNeededFrom(it.hold->booking()->terms.start);
      NoteLender(*it.hold);
    }
    for (const Page::Slot& it : page.slots | std::views::values) {
      if (!it.goal.empty() && it.hold->spec().start_at) NoteNeededFrom(*it.hold->spec().start_at);
      NoteLender(*it.hold);
    }
  }

  std::optional<Remedy> Backfill() const {
    const auto edit = Largest(Edit::Kind::kSetDeadline, deadlines_, {});
    if (!edit) return std::nullopt;
    return Remedy{GuestAfter({*edit})->node, {*edit}};
  }

  std::optional<Remedy> Borrow() const {
    std::vector<Edit> edits = {{Edit::Kind::kBorrow}};
    const auto edit = Largest(Edit::Kind::kShortenGrace, graces_, edits);
    if (!edit) return std::nullopt;
    if (seconds(edit->amount) < pod_.spec->grace) edits.push_back(*edit);
    const Guest guest = GuestAfter(edits).value();
    edits[0].subject = guest.lender;
    if (guest.lender.empty()) return std::nullopt;  // The shorter grace alone let it backfill.
    if (api::Get(pod_.meta.annotations, api::kBorrowKey) == "true") edits.erase(edits.begin());
    return Remedy{guest.node, std::move(edits)};
  }

 private:
  void NoteNeededFrom(Time start) {
    const seconds longest = std::chrono::floor<std::chrono::minutes>(EvictionFor(start, pod_) -
                                                                     now_ - kTimeToFollowAdvice);
    // Kubernetes takes no longer one.
    if (longest.count() > 0) deadlines_.insert(std::min<int64_t>(longest.count(), INT32_MAX));
  }

  void NoteLender(const Hold& hold) {
    if (!hold.spec().lend) return;
    graces_.insert(std::min(hold.spec().lend->grace_seconds,
                            std::chrono::ceil<seconds>(pod_.spec->grace).count()));
  }

  // Of amounts where the smaller do whenever a larger one does.
  std::optional<Edit> Largest(Edit::Kind kind, const std::set<int64_t>& amounts,
                              const std::vector<Edit>& others) const {
    const auto too_large = std::ranges::partition_point(amounts, [&](int64_t amount) {
      std::vector<Edit> edits = others;
      edits.push_back({kind, "", amount});
      return GuestAfter(edits).has_value();
    });
    if (too_large == amounts.begin()) return std::nullopt;
    return Edit{kind, "", *std::prev(too_large)};
  }

  std::optional<Guest> GuestAfter(const std::vector<Edit>& edits) const {
    api::Pod pod = pod_;
    for (const Edit& edit : edits) EditPod(pod, edit);
    const Amounts amounts = cluster_.ledger.Measure(*pod.spec);
    std::minstd_rand ties;
    const auto choice =
        Cycle(cluster_, profile_, pod, amounts, {.number = kLateAttempt.number, .started = now_})
            .Run(ties);
    return choice ? Guest::Of(cluster_, *choice) : std::nullopt;
  }

  Cluster& cluster_;
  const Profile& profile_;
  const api::Pod& pod_;
  Time now_;
  std::set<int64_t> deadlines_;  // Both in seconds, and worth a try.
  std::set<int64_t> graces_;
};

}  // namespace

std::optional<Guest> Guest::Of(const Cluster& cluster, const Choice& choice) {
  const Stay stay = Stay::Of(choice.annotations);
  if (stay == Stay()) return std::nullopt;
  const Hold* lender = CalendarOf(cluster).PageOf(choice.node).FindHold(stay.lender);
  return Guest{cluster.nodes().Name(choice.node), lender != nullptr ? lender->meta().Key() : "",
               stay.until};
}

std::vector<Remedy> FindWaysToBeAGuest(Cluster& cluster, const Profile& profile,
                                       const api::Pod& pod, std::span<const Obstacles> nodes,
                                       Time now) {
  GuestSearch search(cluster, profile, pod, now);
  for (const Obstacles& node : nodes) search.Consider(CalendarOf(cluster).PageOf(node.row));
  std::vector<Remedy> ways;
  for (const std::optional<Remedy>& way : {search.Backfill(), search.Borrow()}) {
    if (way) ways.push_back(*way);
  }
  return ways;
}

}  // namespace berth::scheduler
