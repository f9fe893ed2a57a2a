#include "scheduler/ledger/what_if.h"

#include <ranges>

namespace berth::scheduler {

WhatIf::~WhatIf() {
  for (const auto& [node, amounts] : surcharges_) ledger_.WriteIdle(node, amounts, -1);
  for (const auto& undo : undo_ | std::views::reverse) undo();
  for (const PodPtr& pod : added_) ledger_.RemovePod(pod->meta.uid);
  for (const Resident& resident : removed_ | std::views::reverse) Put(resident);
}

void WhatIf::Hold(const SlotKey& slot, Amounts held) {
  const Room* room = ledger_.FindRoom(slot);
  const Amounts before = room != nullptr ? room->held : Amounts();
  const Amounts goal = room != nullptr ? room->goal : Amounts();
  undo_.emplace_back([this, slot, before, goal] { ledger_.SetHeld(slot, before, goal); });
  ledger_.SetHeld(slot, std::move(held), goal);
}

void WhatIf::StopGathering(const SlotKey& slot) {
  const Room room = *ledger_.FindRoom(slot);
  undo_.emplace_back([this, slot, room] {
    ledger_.SetHeld(slot, room.held, room.goal);
    ledger_.SetPriority(slot, room.priority);
  });
  ledger_.SetHeld(slot, room.held);
}

void WhatIf::Surcharge(NodeIndex node, const Amounts& amounts, int64_t sign) {
  if (amounts.empty()) return;
  surcharges_.emplace_back(node, Amounts()).second.Add(amounts, sign);
  ledger_.WriteIdle(node, amounts, sign);
}

void WhatIf::Add(const Resident& resident) {
  const auto is_back = [&](const Resident& it) {
    return it.pod == resident.pod && it.node == resident.node && it.slot == resident.slot;
  };
  if (std::erase_if(removed_, is_back) == 0) added_.push_back(resident.pod);
  Put(resident);
}

void WhatIf::Remove(const Resident& resident) {
  const PodPtr pod = resident.pod;  // `resident` may be the ledger's own.
  if (std::erase(added_, pod) == 0) removed_.push_back(resident);
  ledger_.RemovePod(pod->meta.uid);
}

void WhatIf::Put(const Resident& resident) {
  ledger_.SetPod(resident.pod, ledger_.nodes().Name(resident.node),
                 resident.slot ? std::optional(*resident.slot) : std::nullopt);
}

}  // namespace berth::scheduler
