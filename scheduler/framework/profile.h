#pragma once

#include <array>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "scheduler/framework/plugin_type.h"

namespace berth::scheduler {

// Serves `schedulerName: berth`, and places every slot.
inline constexpr std::string_view kBuiltInProfile = "berth";

// The plugins that serve one schedulerName, in order at each extension point. There is exactly one
// at queueSort and at least one at bind.
struct Profile {
  struct Entry {
    std::string_view name;
    std::shared_ptr<const Plugin> plugin;  // One instance serves all of its points.
    int64_t weight = 1;

    const Plugin* operator->() const { return plugin.get(); }
  };

  std::string name;
  std::array<std::vector<Entry>, kPointNames.size()> points;

  const std::vector<Entry>& At(Point point) const { return points[static_cast<size_t>(point)]; }
  std::vector<Entry>& At(Point point) { return points[static_cast<size_t>(point)]; }
};

using ProfilePtr = std::shared_ptr<const Profile>;

}  // namespace berth::scheduler
