#pragma once

// What older versions of KubeSchedulerConfiguration had, and what to write instead.

#include <optional>
#include <string_view>

namespace berth::scheduler {

// Nothing if no version had this name.
std::optional<std::string_view> AdviceOnRetiredField(std::string_view top_level_field);
std::optional<std::string_view> AdviceOnRetiredPlugin(std::string_view name);

}  // namespace berth::scheduler
