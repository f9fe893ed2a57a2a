#pragma once

#include <map>
#include <ostream>
#include <string>
#include <vector>

namespace berth::cli {

// Columns as kubectl prints them. Cells may be painted, so users' text must be made Printable.
class Table {
 public:
  using Row = std::vector<std::string>;

  // A heading that starts with '>' makes its column right-aligned.
  explicit Table(Row headings);

  void Add(Row row) { rows_.push_back(std::move(row)); }
  // A line of its own between rows, which widens no column.
  void AddCaption(const std::string& text) { captions_[rows_.size()] += text + "\n"; }
  void Print(std::ostream& out, std::string_view indent = {}) const;

 private:
  std::vector<Row> rows_;
  std::map<size_t, std::string> captions_;  // By row.
  std::vector<bool> right_aligned_;
};

}  // namespace berth::cli
