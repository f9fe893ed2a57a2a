#include "api/codec/extent.h"

#include <algorithm>

namespace berth::codec {
namespace {

constexpr size_t kMostEntriesInOne = 10'000;
constexpr size_t kMostEntriesInAll = 250'000;

bool IsWithinExtent(Value value, size_t& entries) {
  const auto all_within = [&entries](const auto& children, auto value_of) {
    entries += children.size();
    return children.size() <= kMostEntriesInOne && entries <= kMostEntriesInAll &&
           std::ranges::all_of(
               children, [&entries](Value child) { return IsWithinExtent(child, entries); },
               value_of);
  };
  if (value.IsArray()) return all_within(value.Items(), std::identity());
  return !value.IsObject() ||
         all_within(value.Fields(), &std::pair<std::string_view, Value>::second);
}

}  // namespace

Result<> CheckExtent(Value object) {
  size_t entries = 0;
  if (IsWithinExtent(object, entries)) return {};
  return Fail("it has over {} entries in one list or map, or over {} in all", kMostEntriesInOne,
              kMostEntriesInAll);
}

}  // namespace berth::codec
