#include "scheduler/ledger/ledger.h"

#include <algorithm>

namespace berth::scheduler {

NodeIndex Ledger::SetNode(NodePtr node) {
  const NodeIndex row = AcquireRow(node->meta.name);
  RemoveNode(node->meta.name);
  Write(allocatable_, row, resources_.Measure(node->allocatable), +1);
  nodes_.Set(row, std::move(node));
  return row;
}

void Ledger::RemoveNode(const std::string& name) {
  const std::optional<NodeIndex> row = nodes_.Find(name);
  if (!row) return;
  Write(allocatable_, *row, resources_.Measure(nodes_.At(*row)->allocatable), -1);
  nodes_.Set(*row, nullptr);
  nodes_.Release(*row);
}

const Resident& Ledger::SetPod(PodPtr pod, const std::string& node,
                               const std::optional<SlotKey>& slot) {
  const NodeIndex row = AcquireRow(node);
  RemovePod(pod->meta.uid);
  Resident& resident = residents_[pod->meta.uid];
  resident = {.pod = pod, .node = row, .amounts = Measure(*pod->spec)};

  Write(used_, row, resident.amounts, +1);
  tenants_[row].pods.push_back(&resident);
  index_.Count(resident, +1);
  if (slot) {
    const auto room = OpenRoom(*slot);
    resident.slot = std::make_shared<SlotKey>(*slot);
    room->second.claimed.Add(resident.amounts);
    room->second.pods.push_back(&resident);
    CloseRoom(room);
  }
  for (PodObserver* observer : observers_) observer->OnAdded(resident);
  for (PodObserver* observer : observers_) observer->OnCounted(row);
  return resident;
}

void Ledger::RemovePod(const std::string& uid) {
  const auto found = residents_.find(uid);
  if (found == residents_.end()) return;
  const Resident& resident = found->second;
  for (PodObserver* observer : observers_) observer->OnRemoved(resident);

  Write(used_, resident.node, resident.amounts, -1);
  std::erase(tenants_[resident.node].pods, &resident);
  index_.Count(resident, -1);
  if (resident.slot != nullptr) {
    const auto room = OpenRoom(*resident.slot);
    room->second.claimed.Add(resident.amounts, -1);
    std::erase(room->second.pods, &resident);
    CloseRoom(room);
  }
  for (PodObserver* observer : observers_) observer->OnCounted(resident.node);
  nodes_.Release(resident.node);
  residents_.erase(found);
}

void Ledger::SetHeld(const SlotKey& slot, Amounts held, Amounts goal) {
  const auto room = OpenRoom(slot);
  room->second.held = std::move(held);
  room->second.goal = std::move(goal);
  CloseRoom(room);
}

void Ledger::SetPriority(const SlotKey& slot, int64_t priority) {
  rooms_.at(slot.holder_uid).at(slot).priority = priority;
}

// A surcharge keeps its row, as a pod does.
void Ledger::SetSurcharge(NodeIndex node, Amounts surcharge) {
  Amounts& current = tenants_[node].surcharge;
  if (current == surcharge) return;
  if (current.empty()) {
    nodes_.Acquire(nodes_.Name(node));
    ++surcharged_nodes_;
  }
  WriteIdle(node, current, -1);
  current = std::move(surcharge);
  WriteIdle(node, current, +1);
  if (current.empty()) {
    nodes_.Release(node);
    --surcharged_nodes_;
  }
}

void Ledger::Observe(PodObserver& observer) {
  observers_.push_back(&observer);
  for (const auto& [uid, resident] : residents_) observer.OnAdded(resident);
}

bool Ledger::HasRoom(NodeIndex node, const Amounts& wanted) const {
  return std::ranges::all_of(wanted, [&](Amounts::Entry entry) {
    return !resource::IsAllocatable(entry.id) || entry.amount <= Free(entry.id, node);
  });
}

bool Ledger::IsVacant(NodeIndex node, const Amounts& wanted) const {
  return std::ranges::all_of(wanted, [&](Amounts::Entry entry) {
    return Allocatable(entry.id)[node] == 0 || entry.amount <= Vacant(entry.id, node);
  });
}

const Room* Ledger::FindRoom(const SlotKey& slot) const {
  const Rooms* rooms = api::Find(rooms_, slot.holder_uid);
  return rooms != nullptr ? api::Find(*rooms, slot) : nullptr;
}

std::vector<SlotKey> Ledger::RoomsOf(const std::string& holder_uid) const {
  const Rooms* rooms = api::Find(rooms_, holder_uid);
  if (rooms == nullptr) return {};
  const auto keys = *rooms | std::views::keys;
  std::vector<SlotKey> sorted(keys.begin(), keys.end());
  std::ranges::sort(sorted);
  return sorted;
}

void Ledger::TrimCaches() {
  nodes_.TrimColumns();
  index_.Trim();
}

NodeIndex Ledger::AcquireRow(const std::string& node) {
  const NodeIndex row = nodes_.Acquire(node);
  if (row < zeros_.size()) return row;
  zeros_.push_back(0);
  tenants_.emplace_back();
  for (Columns* columns : {&allocatable_, &used_, &idle_}) {
    for (std::vector<int64_t>& column : *columns) {
      if (!column.empty()) column.push_back(0);
    }
  }
  return row;
}

Ledger::Column Ledger::Read(const Columns& columns, ResourceId id) const {
  return id < columns.size() && !columns[id].empty() ? columns[id] : zeros_;
}

void Ledger::Write(Columns& columns, NodeIndex node, const Amounts& amounts, int64_t sign) {
  for (const auto [id, amount] : amounts) {
    if (id >= columns.size()) columns.resize(id + 1);
    if (columns[id].empty()) columns[id] = zeros_;
    columns[id][node] += sign * amount;
  }
}

void Ledger::WriteIdle(NodeIndex node, const Amounts& amounts, int64_t sign) {
  Write(used_, node, amounts, sign);
  Write(idle_, node, amounts, sign);
}

Ledger::Rooms::iterator Ledger::OpenRoom(const SlotKey& slot) {
  const auto [entry, is_new] = rooms_[slot.holder_uid].try_emplace(slot);
  Room& room = entry->second;
  if (is_new) {
    room.node = AcquireRow(slot.node);
    tenants_[room.node].slots.push_back(&entry->first);
  }
  WriteIdle(room.node, room.Idle(), -1);
  return entry;
}

void Ledger::CloseRoom(Rooms::iterator room) {
  const NodeIndex node = room->second.node;
  if (room->second.held.empty() && room->second.goal.empty() && room->second.pods.empty()) {
    std::erase(tenants_[node].slots, &room->first);
    nodes_.Release(node);
    const auto holder = rooms_.find(room->first.holder_uid);
    holder->second.erase(room);
    if (holder->second.empty()) rooms_.erase(holder);
    return;
  }
  WriteIdle(node, room->second.Idle(), +1);
}

}  // namespace berth::scheduler
