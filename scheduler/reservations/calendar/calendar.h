#pragma once

#include <deque>
#include <map>
#include <string>
#include <unordered_map>
#include <vector>

#include "scheduler/framework/cluster.h"
#include "scheduler/reservations/calendar/page.h"

namespace berth::scheduler {

// Each node's timeline. In the Cluster's state.
//
// It tells the ledger, as a surcharge, by how much a node's peak differs from its use today. So
// what the ledger has free is free for ever, and no plugin needs to know of bookings or loans. A
// question about one window is put to the same plugins under a View.
class Calendar : public PodObserver {
 public:
  // For as long as it lives, the ledger has free what is free in an outlook. They nest.
  class View {
   public:
    explicit View(Calendar& calendar) : calendar_(calendar) {}
    View(Calendar& calendar, Outlook of_all_nodes);
    ~View();
    View(const View&) = delete;
    View& operator=(const View&) = delete;

    void Set(Outlook outlook, std::span<const NodeIndex> nodes);
    void Set(Outlook outlook, NodeIndex node) { Set(std::move(outlook), {&node, 1}); }

   private:
    Calendar& calendar_;
    std::deque<Outlook> outlooks_;
    std::vector<std::pair<NodeIndex, const Outlook*>> replaced_;
  };

  // Of the room that a node's bookings need beyond its use today.
  struct Gap {
    Amounts free;   // What a shield can take.
    Amounts whole;  // Also what pods still have, unless they are there to stay.
  };

  explicit Calendar(Cluster& cluster) : cluster_(cluster) {}

  // A hold is entered when it comes, and again when its end changes. It is struck when it goes, and
  // by then has neither slots nor booked nodes.
  void Enter(const Hold& hold);
  void Strike(const Hold& hold);

  void SetSlot(const Hold& hold, const SlotKey& slot, Amounts held, Amounts goal);

  // A hold's booking changes only between these two.
  void Unbook(const Hold& hold);
  void Book(const Hold& hold);

  // A pod has no annotations to say this until it is bound.
  void Assume(const Resident& pod, Stay stay);
  void Unassume(const std::string& pod_uid) { assumed_.erase(pod_uid); }

  // Only the annotations of Berth's own pods count, and a profile may come after its pods.
  void OnProfileAdded(const std::string& name);

  void OnNodeChanged(const std::string& node) { Refresh(node); }
  void OnAdded(const Resident& pod) override;
  void OnRemoved(const Resident& pod) override;
  void OnCounted(NodeIndex node) override;

  const Page& PageOf(const std::string& node) const;
  const Page& PageOf(NodeIndex node) const { return PageOf(cluster_.nodes().Name(node)); }
  const Transient* Find(const Resident& pod) const;  // Null if it is there to stay.
  bool HasBookings() const { return booked_slots_ > 0; }
  bool HasBorrowers() const { return borrowers_ > 0; }

  Forecast ForecastOf(NodeIndex node, const Outlook& outlook = {}) const {
    return Forecast::Of(cluster_, node, PageOf(node), outlook);
  }

  // What a View with that outlook tells the ledger. They agree, but the second keeps nothing.
  Amounts SurchargeOn(NodeIndex node, const Outlook& outlook) const;
  Amounts FreshSurchargeOn(NodeIndex node, const Outlook& outlook) const;

  // By the default outlook, and kept until the page changes. It must have borrowers.
  const Forecast& LoansOn(NodeIndex node) const;

  // What the node has beyond the use from which a forecast starts. It may be negative.
  int64_t SpareOn(NodeIndex node, const Forecast& forecast, ResourceId id) const;

  Gap GapOn(NodeIndex node) const;

  // What the node lacks to keep its bookings, by all that they count on.
  Amounts ShortfallOn(NodeIndex node, Time now) const;

  // What an owner may top up from beyond what is free for ever: room that is booked only after its
  // hold's end, and, if that lends, what borrowers have.
  Amounts ExtraForOwnersOn(NodeIndex node, const Hold& hold) const;

 private:
  // All of a forecast that a surcharge goes by.
  struct Levels {
    Levels(const Forecast& forecast, Amounts its_peak);

    Amounts first;
    Amounts peak;
    Amounts idle;
    Amounts uncredited;
  };

  // By the default outlook. It also answers for every window that begins now.
  struct Summary {
    const Amounts& PeakUntil(Time end) const;

    Forecast forecast;
    std::map<Time, Amounts> running_peaks;
    std::optional<Amounts> settled_rise;  // For a Gap.
  };

  // Kept until the page changes, which most pods don't do.
  struct Kept {
    std::optional<Summary> summary;
    // By lender and end. Timelines would take the square of the node's bookings.
    std::map<std::pair<const Hold*, Time>, Levels> for_borrowers;
  };

  struct Entry {
    Page page;
    mutable Kept kept;
  };

  Summary& SummaryOf(NodeIndex node, const Entry& entry) const;
  Levels LevelsOf(NodeIndex node, const Outlook& outlook) const;
  Amounts SurchargeFor(NodeIndex node, const Levels& levels) const;
  void TellLedger(NodeIndex node);
  void Reread(const Resident& pod);
  void Refresh(const std::string& node);
  void Relink(const Hold& hold, const Hold* link);

  Cluster& cluster_;
  std::unordered_map<std::string, Entry> entries_;      // By node.
  std::unordered_map<std::string, const Hold*> holds_;  // By UID.
  std::unordered_map<std::string, Stay> assumed_;       // Likewise.
  int64_t booked_slots_ = 0;
  int64_t borrowers_ = 0;
  std::vector<const Outlook*> outlooks_;  // By node, while a View has set one.
};

// Const if the cluster is.
auto& CalendarOf(auto& cluster) { return cluster.template State<Calendar>(); }

}  // namespace berth::scheduler
