#include "scheduler/ledger/what_if.h"

#include <ranges>

namespace berth::scheduler {

WhatIf::~WhatIf() {
  for (const auto& undo : undo_ | std::views::reverse) undo();
}

void WhatIf::Hold(const SlotKey& slot, Amounts held) {
  const Room* room = ledger_.FindRoom(slot);
  const Amounts before = room != nullptr ? room->held : Amounts();
  const Amounts goal = room != nullptr ? room->goal : Amounts();
  undo_.emplace_back([this, slot, before, goal] { ledger_.SetHeld(slot, before, goal); });
  ledger_.SetHeld(slot, std::move(held), goal);
}

void WhatIf::FinishGathering(NodeIndex node) {
  for (const SlotKey* slot : ledger_.SlotsOn(node)) {
    const Amounts& goal = ledger_.FindRoom(*slot)->goal;
    if (!goal.empty()) Hold(*slot, goal);
  }
}

void WhatIf::Add(const Resident& resident) {
  undo_.emplace_back([this, pod = resident.pod] { ledger_.RemovePod(pod->meta.uid); });
  Put(resident);
}

void WhatIf::Remove(const Resident& resident) {
  const PodPtr pod = resident.pod;  // `resident` may be the ledger's own.
  undo_.emplace_back([this, resident] { Put(resident); });
  ledger_.RemovePod(pod->meta.uid);
}

void WhatIf::Put(const Resident& resident) {
  ledger_.SetPod(resident.pod, ledger_.nodes().Name(resident.node),
                 resident.slot ? std::optional(*resident.slot) : std::nullopt);
}

}  // namespace berth::scheduler
