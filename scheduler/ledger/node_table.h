#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "api/node.h"

namespace berth::scheduler {

using NodePtr = std::shared_ptr<const api::Node>;

// A node's row in every column.
using NodeIndex = uint32_t;

// A property that many nodes share: each distinct value once, and for each node its number. A
// plugin judges the few values and then looks the verdict up for every node.
template <typename T>
struct InternedColumn {
  std::vector<T> values;  // values[0] is T(), for nodes without the property.
  std::vector<uint32_t> ids;

  // The result of `judge` for each value, by number.
  template <typename Judgement = uint8_t, typename Judge>
  std::vector<Judgement> Map(Judge judge) const {
    std::vector<Judgement> judgements;
    judgements.reserve(values.size());
    for (const T& value : values) judgements.push_back(judge(value));
    return judgements;
  }
};

using LabelColumn = InternedColumn<const std::string*>;
using TaintColumn = InternedColumn<std::span<const api::Taint>>;

struct ImageColumn {
  std::vector<int64_t> sizes;  // By node; empty if no node has the image.
  size_t nodes = 0;
};

// Gives nodes dense rows, and lays out their properties as columns. A row also exists, with no
// node in it, for as long as a pod or a slot names a node that we haven't seen.
//
// Nodes change rarely beside how often they are read, so a column is built when first asked for
// and dropped at the next change. References to one are valid until then.
class NodeTable {
 public:
  static constexpr int64_t kBadBandwidth = -1;

  // Each Acquire needs a Release, and the last one frees the row for another name.
  NodeIndex Acquire(const std::string& name);
  void Release(NodeIndex row);

  // Null takes the node out of its row.
  void Set(NodeIndex row, NodePtr node);

  NodeIndex rows() const { return rows_.size(); }
  size_t count() const { return count_; }
  const std::string& Name(NodeIndex row) const { return rows_[row].name; }
  const api::Node* At(NodeIndex row) const { return rows_[row].node.get(); }

  std::optional<NodeIndex> FindRow(const std::string& name) const;
  std::optional<NodeIndex> Find(const std::string& name) const;  // Only if the node is in it.

  std::span<const uint8_t> Present() const { return present_; }
  std::span<const uint8_t> Cordoned() const { return cordoned_; }
  std::span<const int64_t> Bandwidth() const { return bandwidth_; }  // 0 if unstated.
  const LabelColumn& Label(std::string_view key) const;
  const TaintColumn& Taints() const;
  const ImageColumn& Image(api::ImageId image) const;

  // Bounds the memory that pods asking about many labels or images can take. Invalidates
  // references.
  void TrimColumns();

 private:
  struct Row {
    std::string name;
    NodePtr node;
    size_t references = 0;
  };

  void DropColumns();

  std::vector<Row> rows_;
  std::vector<NodeIndex> free_rows_;
  std::unordered_map<std::string, NodeIndex> by_name_;
  size_t count_ = 0;

  std::vector<uint8_t> present_;
  std::vector<uint8_t> cordoned_;
  std::vector<int64_t> bandwidth_;
  mutable std::map<std::string, LabelColumn, std::less<>> labels_;
  mutable std::optional<TaintColumn> taints_;
  mutable std::map<api::ImageId, ImageColumn> images_;
};

}  // namespace berth::scheduler
