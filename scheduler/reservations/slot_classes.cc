#include "scheduler/reservations/slot_classes.h"

#include <ranges>
#include <utility>

#include "scheduler/reservations/hold.h"
#include "scheduler/reservations/slot_size.h"

namespace berth::scheduler {

const SlotClasses::All& SlotClasses::Of(const Hold& hold, Ledger& ledger) {
  if (!std::exchange(is_kept_, true)) {
    for (const int64_t id : hold.slots() | std::views::keys) changed_.insert(id);
  }
  for (const int64_t id : std::exchange(changed_, {})) {
    Strike(id);
    const Hold::Slot* slot = api::Find(hold.slots(), id);
    if (slot == nullptr || slot->gathering || hold.IsSpent(*slot)) continue;
    if (!hold.HasRoom(*slot)) {
      changed_.insert(id);  // Nothing will tell when the WhatIf is over.
      continue;
    }
    const Room& room = hold.RoomOf(*slot);
    const Class its{.node = room.node,
                    .held = ledger.Measure(PodOfSize(slot->size)),
                    .claimed = room.claimed,
                    .is_promised = !hold.IsPool() && !slot->pod_uid.empty()};
    (class_of_[id] = all_.try_emplace(its).first)->second.insert(id);
  }
  return all_;
}

void SlotClasses::Strike(int64_t id) {
  const auto filed = class_of_.extract(id);
  if (!filed) return;
  filed.mapped()->second.erase(id);
  if (filed.mapped()->second.empty()) all_.erase(filed.mapped());
}

}  // namespace berth::scheduler
