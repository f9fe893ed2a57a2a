#include "scheduler/ledger/node_table.h"

#include <algorithm>

#include "api/bandwidth.h"

namespace berth::scheduler {

NodeIndex NodeTable::Acquire(const std::string& name) {
  const auto [entry, is_new] = by_name_.try_emplace(name);
  if (is_new) {
    if (free_rows_.empty()) {
      free_rows_.push_back(rows());
      rows_.emplace_back();
      present_.emplace_back();
      cordoned_.emplace_back();
      bandwidth_.emplace_back();
      DropColumns();
    }
    entry->second = free_rows_.back();
    free_rows_.pop_back();
    rows_[entry->second].name = name;
  }
  ++rows_[entry->second].references;
  return entry->second;
}

void NodeTable::Release(NodeIndex row) {
  if (--rows_[row].references > 0) return;
  by_name_.erase(rows_[row].name);
  free_rows_.push_back(row);
}

void NodeTable::Set(NodeIndex row, NodePtr node) {
  count_ -= present_[row];
  present_[row] = node != nullptr;
  count_ += present_[row];
  cordoned_[row] = node && node->unschedulable;
  bandwidth_[row] = node ? api::NodeBandwidth(node->meta).value_or(kBadBandwidth) : 0;
  rows_[row].node = std::move(node);
  DropColumns();
}

std::optional<NodeIndex> NodeTable::FindRow(const std::string& name) const {
  const NodeIndex* row = api::Find(by_name_, name);
  return row != nullptr ? std::optional(*row) : std::nullopt;
}

std::optional<NodeIndex> NodeTable::Find(const std::string& name) const {
  const std::optional<NodeIndex> row = FindRow(name);
  return row && present_[*row] != 0 ? row : std::nullopt;
}

const LabelColumn& NodeTable::Label(std::string_view key) const {
  if (const LabelColumn* built = api::Find(labels_, key)) return *built;
  LabelColumn column{.values = {nullptr}, .ids = std::vector<uint32_t>(rows())};
  std::unordered_map<std::string_view, uint32_t> ids;
  for (NodeIndex row = 0; row < rows(); ++row) {
    const std::string* value = At(row) != nullptr ? api::Find(At(row)->meta.labels, key) : nullptr;
    if (value == nullptr) continue;
    const auto [id, is_new] = ids.try_emplace(*value, column.values.size());
    if (is_new) column.values.push_back(value);
    column.ids[row] = id->second;
  }
  return labels_.emplace(key, std::move(column)).first->second;
}

const TaintColumn& NodeTable::Taints() const {
  if (taints_) return *taints_;
  TaintColumn column{.values = {{}}, .ids = std::vector<uint32_t>(rows())};
  std::map<std::vector<api::Taint>, uint32_t> ids;
  for (NodeIndex row = 0; row < rows(); ++row) {
    if (At(row) == nullptr || At(row)->taints.empty()) continue;
    const auto [id, is_new] = ids.try_emplace(At(row)->taints, column.values.size());
    if (is_new) column.values.emplace_back(At(row)->taints);
    column.ids[row] = id->second;
  }
  return taints_.emplace(std::move(column));
}

const ImageColumn& NodeTable::Image(api::ImageId image) const {
  const auto [entry, is_new] = images_.try_emplace(image);
  ImageColumn& column = entry->second;
  for (NodeIndex row = 0; is_new && row < rows(); ++row) {
    if (At(row) == nullptr) continue;
    const std::vector<api::NodeImage>& images = At(row)->images;
    const auto found = std::ranges::lower_bound(images, image, {}, &api::NodeImage::id);
    if (found == images.end() || found->id != image) continue;
    column.sizes.resize(rows());
    column.sizes[row] = std::clamp<int64_t>(found->size, 0, api::Resources::kMaxAmount);
    ++column.nodes;
  }
  return column;
}

void NodeTable::TrimColumns() {
  constexpr size_t kMostColumns = 256;
  if (labels_.size() + images_.size() > kMostColumns) DropColumns();
}

void NodeTable::DropColumns() {
  labels_.clear();
  taints_.reset();
  images_.clear();
}

}  // namespace berth::scheduler
