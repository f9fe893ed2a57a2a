#pragma once

#include "cli/explain/explanation.h"

// What the calendar means for a pod. It names only Reservations that are in `visible`.
namespace berth::cli {

// Of a pod that has a node: whose room it uses, and when Berth evicts it.
void NoteStay(Explanation& it, const api::Pod& pod, const Snapshot& visible, Time now);

// "fits on gpu-1 by borrowing the idle room of ml/train"
std::string DescribeGuest(const scheduler::Guest& guest, Time now);

// Of a pod that fits nowhere: what it could do about reserved room, where no remedy tells.
void NoteReservedRoom(Explanation& it, const api::Pod& pod, bool is_berths);

}  // namespace berth::cli
