#pragma once

#include <initializer_list>
#include <string_view>
#include <vector>

#include "scheduler/framework/plugin_type.h"

namespace berth::scheduler {

// The plugins that a program knows. Their order is that of the built-in profile.
class Registry {
 public:
  Registry() = default;
  Registry(std::initializer_list<PluginType> types);

  // Appends the other's plugins. Two of one name are a bug, which ends the program.
  void Merge(const Registry& other);

  const std::vector<PluginType>& types() const { return types_; }
  const PluginType* Find(std::string_view name) const;  // Null if there is none.

  // Of all its plugins, each kind once.
  std::vector<Watch> Watches() const;

 private:
  void Add(const PluginType& type);

  std::vector<PluginType> types_;
};

}  // namespace berth::scheduler
