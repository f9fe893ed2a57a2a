#include "scheduler/reservations/lifetime.h"

#include "api/time.h"
#include "scheduler/reservations/hold_on_delete.h"

namespace berth::scheduler {

bool EndIfOver(Cluster& cluster, const Profile& profile, Hold& hold, Time now) {
  const std::optional<Time> expiry = hold.Expiry();
  const std::string& pin = hold.spec().placement.node_name;
  const bool had_its_node = hold.was_ever_placed() || hold.spec().replaces;
  if (hold.spec().count > 0 && hold.spent() >= hold.spec().count) {
    hold.End(Hold::Phase::kClaimed, {"Claimed", "every slot has been claimed"});
  } else if (hold.Close().value_or(Time::max()) <= now) {
    const bool capped = hold.terms.max_lifetime == *expiry - hold.reservation().Start();
    hold.End(Hold::Phase::kExpired,
             {"Expired", "expired at " + api::FormatTime(*expiry) +
                             (capped ? ", by a ReservationPolicy's maxLifetime" : "")});
  } else if (!pin.empty() && had_its_node && !cluster.nodes().Find(pin)) {
    hold.End(Hold::Phase::kFailed, {"NodeGone", fmt::format("its node {} was deleted", pin)});
  } else if (hold.spec().replaces && IsSuperfluous(cluster, hold)) {
    hold.End(Hold::Phase::kExpired, {"NoLongerNeeded", "no replacement is left to claim it"});
  } else if (hold.spec().replaces && IsBarredFromItsNode(cluster, profile, hold)) {
    hold.End(Hold::Phase::kFailed,
             {"NodeUnsuitable", fmt::format("no slot can be held on its node {}", pin)});
  }
  return hold.HasEnded();
}

bool IsWantedAgain(const Cluster& cluster, const Hold& hold, Time now) {
  const bool has_slots_to_give = hold.spent() < hold.spec().count || hold.spent() == 0;
  if (hold.spec().replaces || !has_slots_to_give || hold.Expiry().value_or(Time::max()) <= now)
    return false;
  // Not by the clock alone, which may be behind the last leader's.
  if (hold.end() == Hold::Phase::kExpired) return hold.WasProlonged();
  if (hold.end() == Hold::Phase::kClaimed) return hold.spec().count > 0;
  const api::Reservation::Status& stored = hold.reservation().status;
  return stored.phase == Hold::Phase::kFailed &&
         stored.observed_generation < hold.meta().generation &&
         cluster.nodes().Find(hold.spec().placement.node_name);
}

}  // namespace berth::scheduler
