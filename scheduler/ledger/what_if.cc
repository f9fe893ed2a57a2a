#include "scheduler/ledger/what_if.h"

#include <ranges>

namespace berth::scheduler {

WhatIf::~WhatIf() {
  for (const auto& undo : undo_ | std::views::reverse) undo();
}

void WhatIf::Release(const SlotKey& slot) {
  const Room* room = ledger_.FindRoom(slot);
  if (room == nullptr) return;
  undo_.emplace_back([this, slot, held = room->held] { ledger_.SetHeld(slot, held); });
  ledger_.SetHeld(slot, {});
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
