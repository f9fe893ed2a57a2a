#include "api/resources.h"

#include <algorithm>

#include "base/text.h"

namespace berth::api {

Resources::Resources(std::initializer_list<std::pair<std::string_view, int64_t>> amounts) {
  for (const auto& [name, amount] : amounts) Set(name, amount);
}

Resources::Resources(const ResourceList& list) {
  amounts_.reserve(list.size());
  for (const auto& [name, quantity] : list) {
    Set(name, name == kCpu ? quantity.Millis() : quantity.Units());
  }
}

int64_t Resources::operator[](std::string_view name) const {
  const int64_t* amount = Find(amounts_, name);
  return amount != nullptr ? *amount : 0;
}

void Resources::Set(std::string_view name, int64_t amount) {
  if (amount > 0) {
    amounts_.insert_or_assign(std::string(name), std::min(amount, kMaxAmount));
  } else if (const auto found = amounts_.find(name); found != amounts_.end()) {
    amounts_.erase(found);
  }
}

Resources& Resources::operator+=(const Resources& other) {
  for (const auto& [name, amount] : other) Set(name, (*this)[name] + amount);
  return *this;
}

bool Resources::Contains(const Resources& other) const {
  return std::ranges::all_of(other, [&](const auto& it) { return (*this)[it.first] >= it.second; });
}

Resources Resources::Without(const Resources& other) const {
  Resources left;
  for (const auto& [name, amount] : amounts_) left.Set(name, amount - other[name]);
  return left;
}

Resources Max(Resources a, const Resources& b) {
  for (const auto& [name, amount] : b) a.Set(name, std::max(a[name], amount));
  return a;
}

ResourceList Resources::ToList() const {
  ResourceList list;
  for (const auto& [name, amount] : amounts_) {
    list[name] = name == kCpu ? Quantity::FromMillis(amount) : Quantity::FromUnits(amount);
  }
  return list;
}

std::string Resources::ToString() const {
  std::vector<std::string> entries;
  for (const auto& [name, quantity] : ToList()) entries.push_back(name + "=" + quantity.ToString());
  return Join(entries, ", ");
}

}  // namespace berth::api
