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

}  // namespace berth::scheduler
