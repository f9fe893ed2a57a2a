#include "cli/output/table.h"

#include <algorithm>

#include "cli/output/console.h"

namespace berth::cli {

Table::Table(Row headings) {
  for (std::string& heading : headings) {
    right_aligned_.push_back(heading.starts_with('>'));
    if (right_aligned_.back()) heading.erase(0, 1);
  }
  Add(std::move(headings));
}

void Table::Print(std::ostream& out, std::string_view indent) const {
  std::vector<size_t> widths(right_aligned_.size());
  for (const Row& row : rows_) {
    for (size_t i = 0; i < row.size(); ++i) widths.at(i) = std::max(widths.at(i), WidthOf(row[i]));
  }
  const auto print_captions = [&](size_t row) {
    if (captions_.contains(row)) out << captions_.at(row);
  };
  for (size_t number = 0; const Row& row : rows_) {
    print_captions(number++);
    std::string line(indent);
    for (size_t i = 0; i < row.size(); ++i) {
      const std::string padding(widths[i] - WidthOf(row[i]), ' ');
      line += (right_aligned_[i] ? padding + row[i] : row[i] + padding) + "  ";
    }
    line.erase(line.find_last_not_of(' ') + 1);
    out << line << '\n';
  }
  print_captions(rows_.size());
}

}  // namespace berth::cli
