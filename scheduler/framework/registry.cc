#include "scheduler/framework/registry.h"

#include <algorithm>

#include "base/check.h"

namespace berth::scheduler {

Registry::Registry(std::initializer_list<PluginType> types) {
  for (const PluginType& type : types) Add(type);
}

void Registry::Merge(const Registry& other) {
  for (const PluginType& type : other.types_) Add(type);
}

void Registry::Add(const PluginType& type) {
  if (Find(type.name) != nullptr) Die(fmt::format("two plugins are named {}", type.name).c_str());
  types_.push_back(type);
}

const PluginType* Registry::Find(std::string_view name) const {
  const auto found = std::ranges::find(types_, name, &PluginType::name);
  return found == types_.end() ? nullptr : &*found;
}

std::vector<Watch> Registry::Watches() const {
  std::vector<Watch> watches;
  for (const PluginType& type : types_) {
    for (const Watch& watch : type.watches) {
      const auto is_the_same = [&](const Watch& it) { return it.decode == watch.decode; };
      if (std::ranges::none_of(watches, is_the_same)) watches.push_back(watch);
    }
  }
  return watches;
}

}  // namespace berth::scheduler
