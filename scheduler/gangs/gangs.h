#pragma once

#include <deque>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <unordered_map>
#include <vector>

#include "scheduler/framework/component.h"
#include "scheduler/gangs/gang.h"
#include "scheduler/reservations/alarms.h"
#include "scheduler/reservations/state.h"

namespace berth::scheduler {

// Create these Reservations, which gather room for the gang of this pod. They need no answer.
struct StartGathering {
  PodPtr pod;
  std::vector<api::Reservation> group;
};

// Delete this Reservation, however many tries that takes.
struct DeleteReservation {
  api::ObjectMeta reservation;
};

// The component that sees to it that no gang starves, and that none is left half bound.
//
// A gang that has waited long enough stands in line. In each round those in line are weighed, the
// highest and oldest first, and one that would get its room as pods end is given Reservations that
// gather it. Those are all that a failover needs: they name their gang, and once they have expired
// they are the record that it has had its turn.
class Gangs final : public Component {
 public:
  explicit Gangs(ComponentHost& host) : host_(host), cluster_(host.cluster()) {}

  void OnPending(const PodPtr& pod) override;
  void OnNoLongerPending(const api::Pod& pod) override;
  void OnNoLongerAssumed(const Assignment& assignment) override;
  bool Take(const AnyObject& object, bool exists) override;
  void OnCataloged(const AnyObject& object, bool has_new_spec) override;
  void OnProfile(const std::string& name, const ProfilePtr& profile) override;
  void OnChange(const Change& change) override;
  std::optional<Time> NextDue() const override;
  void Step(Time now, Decisions& decisions) override;

 private:
  // The lowest goes first.
  struct Place {
    std::optional<Time> gave_up;
    int64_t negated_priority = 0;
    Time since;

    auto operator<=>(const Place&) const = default;
  };

  // A gang that has pending pods, or Reservations.
  struct Entry {
    std::map<std::string, PodPtr> pending;  // By UID, assumed ones included.
    std::set<std::string> holds;            // UIDs.
    std::optional<Place> place;             // While it stands in line.
    std::optional<Time> gave_up;
    int false_starts = 0;  // Reservations that came to nothing. Each doubles the next rest.
    Time rests_until;
    std::optional<Time> short_since;  // While it has Reservations, and too few pods.
  };

  // Reservations that have been asked for. No other gang is weighed until they have their nodes.
  struct Creation {
    std::string gang;
    Time deadline;
  };

  // What a gang that waits for room needs.
  struct Need {
    std::vector<PodPtr> pods;
    Duration after;  // holdAfterSeconds
    Duration ttl;    // holdForSeconds
  };

  void ReviewGangOf(const api::Pod& pod);
  void FinishHalfBoundGangs();
  void Review(const std::string& key, Time now, Decisions& decisions);
  bool LacksPods(const Entry& gang) const;
  std::optional<Need> NeedOf(const Entry& gang) const;
  std::optional<Time> Oversee(const std::string& key, const Need& need, Time now,
                              Decisions& decisions);
  static void GiveUp(Entry& gang, Time when, Duration rest);
  std::vector<Hold*> HoldsOf(const std::string& key) const;
  void Retire(const std::string& key, Decisions& decisions);
  void BeginRound(Time now);
  void Weigh(const std::string& key, Time now, Decisions& decisions);

  ComponentHost& host_;
  Cluster& cluster_;
  std::map<std::string, Entry> gangs_;                 // By api::GangKeyOf.
  std::unordered_map<std::string, std::string> keys_;  // By the UID of a pod or a Reservation.
  std::set<std::string> retired_;  // UIDs of Reservations that are being deleted.
  std::set<std::string> to_review_;
  Alarms<std::string> alarms_;
  std::optional<Creation> creation_;
  bool has_led_ = false;

  int64_t in_line_ = 0;
  std::deque<std::string> round_;  // Those that are yet to be weighed.
  bool wants_a_round_ = false;
  std::optional<Time> weighing_began_;
  Time next_weighing_;
  Time next_round_;
};

}  // namespace berth::scheduler
