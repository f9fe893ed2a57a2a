#pragma once

#include <map>
#include <set>
#include <string>

#include "testing/simulation/simulation.h"
#include "testing/simulation/world.h"

namespace berth::scheduler::simulation {

// Together they stay within the five seconds that a window opens early.
inline constexpr Duration kQuickRestart = std::chrono::seconds(2);
inline constexpr Duration kSmallSkew = std::chrono::milliseconds(1500);

// Sees every change in the store, and holds Berth to each yes that it gave. It uses none of the
// engine's code.
class PromiseRegister {
 public:
  PromiseRegister(World& world, Result<>& verdict, Totals& totals);
  PromiseRegister(const PromiseRegister&) = delete;
  PromiseRegister& operator=(const PromiseRegister&) = delete;

  // Until then Berth is down for longer than a handover allows for, or its clock is further off. A
  // window whose handover that touches may be late by as long, but no longer.
  void ExcuseUntil(Time end);

 private:
  void OnReservation(const Ptr<api::Reservation>& old, const Ptr<api::Reservation>& now);
  void JudgeAt(Time time, const api::Reservation& promised);
  void Judge(const api::Reservation& promised);
  Result<> CheckRoomIsThere(const std::string& node) const;
  bool HasItsGroupLostANode(const api::Reservation& member) const;
  bool HasLostANode(const api::Reservation& reservation) const;
  void Note(Result<> outcome);

  World& world_;
  Result<>& verdict_;
  Totals& totals_;
  std::map<std::string, Time> lost_nodes_;
  std::map<std::string, std::set<std::string>> nodes_of_groups_;  // That they have ever had.
  std::set<std::string>
      outgrown_;  // UIDs. An owner that is larger than a slot takes from the others.
  Time excused_until_;
};

}  // namespace berth::scheduler::simulation
