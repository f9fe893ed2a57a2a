#include "scheduler/devices/shield_claims.h"

#include <algorithm>
#include <ranges>

#include "api/shield_pod.h"
#include "scheduler/reservations/calendar/calendar.h"
#include "scheduler/reservations/decisions.h"
#include "scheduler/reservations/hold.h"

namespace berth::scheduler::devices {
namespace {

// After this, a write that the watch has not shown is taken to have failed. Should a creation land
// later still, it is a claim that overlaps, and stays until the other has gone.
constexpr Duration kPatienceWithAWrite = std::chrono::seconds(5);

std::string NameOfShield(const api::DeviceId& id) {
  return api::DerivedName("shield-" + id.device, id.ToString());
}

// As the admission policy spells it.
std::string ListKeyOf(const api::DeviceId& id) {
  std::string key = id.ToString();
  std::ranges::replace(key, '/', '_');
  return key;
}

std::string NodeOfAllocation(const api::DeviceAllocation& allocation) {
  const auto& terms = allocation.node_selector;
  const bool names_one = terms && !terms->empty() && !terms->front().fields.empty() &&
                         !terms->front().fields[0].values.empty();
  return names_one ? terms->front().fields[0].values[0] : "";
}

}  // namespace

void ShieldClaims::Use(std::string ns, bool enabled) {
  ns_ = std::move(ns);
  enabled_ = enabled;
}

bool ShieldClaims::IsOne(const api::ObjectMeta& claim) const {
  return claim.ns == ns_ && claim.labels.contains(api::ShieldPod::kShieldLabel);
}

ShieldClaims::Shield& ShieldClaims::Enter(const api::DeviceId& id, const std::string& node) {
  if (const DeviceNumber* known = api::Find(by_name_, NameOfShield(id))) return shields_.at(*known);
  const DeviceNumber device = by_name_[NameOfShield(id)] = book_.Retain(id);
  by_node_[node].insert(device);
  return shields_[device] = {node};
}

void ShieldClaims::Erase(DeviceNumber device) {
  const std::string node = shields_.extract(device).mapped().node;
  by_name_.erase(NameOfShield(book_.inventory().IdOf(device)));
  by_node_[node].erase(device);
  if (by_node_[node].empty()) by_node_.erase(node);
  book_.Unretain(device);
}

std::string ShieldClaims::Store(const ClaimPtr& claim, bool exists) {
  const std::string& name = claim->meta.name;
  strays_.erase(name);
  const std::vector<api::DeviceId> devices =
      exists && claim->allocation ? DevicesOf(*claim->allocation) : std::vector<api::DeviceId>();
  if (devices.size() == 1 && NameOfShield(devices[0]) == name)
    Enter(devices[0], NodeOfAllocation(*claim->allocation));

  const DeviceNumber* device = api::Find(by_name_, name);
  if (device == nullptr) {
    if (exists) strays_[name] = claim;
    return {};
  }
  Shield& shield = shields_.at(*device);
  std::string node = shield.node;
  shield.claim = claim;
  if (!exists) Erase(*device);
  visits_.Set(node, Time());
  return node;
}

void ShieldClaims::SetListed(std::set<std::string> keys) {
  if (!has_led_) inherited_list_ = std::move(keys);
}

void ShieldClaims::Visit(const std::string& node) {
  const std::optional<NodeIndex> row = cluster_.nodes().Find(node);
  if (by_node_.contains(node) || listed_.contains(node) || !to_remind_of_.empty() ||
      (enabled_ && row && book_.HasHeldDevices(*row)))
    visits_.Set(node, Time());
}

void ShieldClaims::NoteRelease(DeviceNumber device) {
  if (book_.ClaimsOn(device).size() < 2 || book_.NodeOf(device).empty()) return;
  if (to_remind_of_.insert(device).second) book_.Retain(book_.inventory().IdOf(device));
  visits_.Set(book_.NodeOf(device), Time());
}

bool ShieldClaims::HasBareDevices(const std::string& name) const {
  const std::optional<NodeIndex> node = cluster_.nodes().Find(name);
  const std::set<DeviceNumber>* shielded = api::Find(by_node_, name);
  return node && std::ranges::any_of(book_.classes(), [&](const ClaimBook::Class& it) {
           const auto stands = [&](DeviceNumber device) {
             return shields_.at(device).Stands() && !book_.IsBusy(device) &&
                    it.matcher.Accepts(device);
           };
           // Only what pods have left can be shielded, though a booking counts on those that will
           // go.
           const int64_t held = std::min(cluster_.ledger.Idle(it.column)[*node],
                                         cluster_.ledger.Vacant(it.column, *node));
           return held > (shielded != nullptr ? std::ranges::count_if(*shielded, stands) : 0);
         });
}

// Those that have a shield, or that the policy keeps, come before any other.
ShieldClaims::Wanted ShieldClaims::WantedOn(NodeIndex node) const {
  const std::string& name = cluster_.nodes().Name(node);
  const std::set<std::string>* listed = api::Find(listed_, name);
  std::vector<DeviceNumber> free = book_.inventory().LocalTo(name).devices;
  std::erase_if(free, [&](DeviceNumber it) { return book_.IsBusy(it); });
  std::ranges::stable_sort(free, {}, [&](DeviceNumber it) {
    const std::string key = ListKeyOf(book_.inventory().IdOf(it));
    const bool is_listed =
        inherited_list_.contains(key) || (listed != nullptr && listed->contains(key));
    return std::pair(!shields_.contains(it) || shields_.at(it).is_going, !is_listed);
  });

  Wanted wanted;
  for (const ClaimBook::Class& it : book_.classes()) {
    int64_t lacking = enabled_ ? cluster_.ledger.Idle(it.column)[node] : 0;
    for (const DeviceNumber device : free) {
      if (lacking > 0 && it.matcher.Accepts(device) && wanted.emplace(device, it.name).second)
        --lacking;
    }
  }
  return wanted;
}

// A device stays listed while a pod has it that will give it back to a slot, or is about to have
// it.
void ShieldClaims::List(const std::string& node, const Wanted& wanted) {
  const auto will_give_it_back = [&](const api::ResourceClaim::Consumer& it) {
    const Resident* pod = cluster_.ledger.FindPod(it.uid);
    if (pod == nullptr) return true;  // It has just gone, or an earlier leader is binding it.
    const Transient* stay = CalendarOf(cluster_).Find(*pod);
    return pod->slot ? !cluster_.ledger.FindRoom(*pod->slot)->held.empty()
                     : stay != nullptr && stay->stay.IsBorrowed();
  };
  const std::optional<NodeIndex> row = cluster_.nodes().Find(node);
  const bool has_holds = row && (!cluster_.ledger.SlotsOn(*row).empty() ||
                                 !CalendarOf(cluster_).PageOf(node).bookings.empty());
  std::set<std::string>& listed = listed_[node];
  std::set<std::string> keys;
  for (const DeviceNumber device : book_.inventory().LocalTo(node).devices) {
    std::string key = ListKeyOf(book_.inventory().IdOf(device));
    const bool was_listed = inherited_list_.erase(key) != 0 || listed.contains(key);
    const std::span<const ClaimPtr> claims = book_.ClaimsOn(device);
    const bool is_still_held =
        has_holds && book_.IsBusy(device) &&
        (claims.empty() || std::ranges::any_of(claims[0]->reserved_for, will_give_it_back));
    if (wanted.contains(device) || (was_listed && is_still_held)) keys.insert(std::move(key));
  }
  is_list_stale_ |= std::exchange(listed, keys) != keys;
  if (keys.empty()) listed_.erase(node);
}

void ShieldClaims::Raise(const std::string& node, const Wanted& wanted, Time now,
                         Decisions& decisions) {
  for (const auto& [device, device_class] : wanted) {
    const api::DeviceId id = book_.inventory().IdOf(device);
    const bool is_new = !shields_.contains(device);
    Shield& shield = Enter(id, node);
    if (shield.Stands() || shield.is_going || (!is_new && now < shield.asked + kPatienceWithAWrite))
      continue;
    shield.asked = now;
    decisions.emplace_back(CreateShieldClaim{NameOfShield(id), device_class, id, node});
  }
}

void ShieldClaims::Lower(const std::string& node, const Wanted& wanted, Time now,
                         Decisions& decisions) {
  const std::set<DeviceNumber>* found = api::Find(by_node_, node);
  for (const DeviceNumber device : found != nullptr ? *found : std::set<DeviceNumber>()) {
    Shield& shield = shields_.at(device);
    const bool is_patient = now < shield.asked + kPatienceWithAWrite;
    // It can't go while another claim has its device, or other schedulers would forget that one.
    const bool overlaps = !book_.ClaimsOn(device).empty() && shield.Stands();
    const bool is_forgotten = !overlaps && shield.has_overlapped;
    shield.has_overlapped |= overlaps;
    if (overlaps || (wanted.contains(device) && !is_forgotten && !shield.is_going)) continue;
    const bool may_be_on_its_way = is_patient && !shield.Stands();
    if (!shield.claim && !is_patient) {
      Erase(device);
    } else if (shield.claim && !may_be_on_its_way) {
      shield.is_going = true;
      shield.asked = now;
      decisions.emplace_back(
          DeleteShieldClaim{shield.claim->meta, shield.claim->allocation && !book_.IsBusy(device)});
    }
  }
}

std::optional<Time> ShieldClaims::NextDue() const {
  const bool has_inherited = !has_led_ && !inherited_list_.empty();
  return has_inherited || is_list_stale_ || !strays_.empty() ? Time() : visits_.NextDue();
}

std::string ShieldClaims::Step(Time now, Decisions& decisions) {
  has_led_ = true;
  if (!visits_.IsDue(now)) {
    // Every node has had its say by now, so what an earlier leader listed beyond that can go.
    if (std::exchange(is_list_stale_, false) || !inherited_list_.empty()) {
      const auto keys = listed_ | std::views::values | std::views::join;
      decisions.emplace_back(ListHeldDevices{{keys.begin(), keys.end()}});
    }
    inherited_list_.clear();
    for (const auto& [name, claim] : std::exchange(strays_, {})) {
      if (!by_name_.contains(name)) decisions.emplace_back(DeleteShieldClaim{claim->meta});
    }
    return {};
  }

  std::string node = visits_.Take();
  const std::optional<NodeIndex> row = cluster_.nodes().Find(node);
  Wanted wanted = row ? WantedOn(*row) : Wanted();
  List(node, wanted);
  std::erase_if(to_remind_of_, [&](DeviceNumber device) {
    const std::span<const ClaimPtr> claims = book_.ClaimsOn(device);
    if (claims.size() > 1 || (book_.NodeOf(device) != node && !book_.NodeOf(device).empty()))
      return false;
    const auto has_it = [&](const ClaimBook::Class& it) { return it.matcher.Accepts(device); };
    const auto its_class = std::ranges::find_if(book_.classes(), has_it);
    if (!claims.empty() && its_class != book_.classes().end())
      wanted.emplace(device, its_class->name);
    book_.Unretain(device);
    return true;
  });
  Raise(node, wanted, now, decisions);
  Lower(node, wanted, now, decisions);

  std::optional<Time> again;
  if (const std::set<DeviceNumber>* devices = api::Find(by_node_, node)) {
    for (const DeviceNumber it : *devices) {
      if (!shields_.at(it).Stands())
        again = Earliest(again, std::max(shields_.at(it).asked + kPatienceWithAWrite,
                                         now + std::chrono::seconds(1)));
    }
  }
  visits_.Set(node, again);
  return node;
}

}  // namespace berth::scheduler::devices
