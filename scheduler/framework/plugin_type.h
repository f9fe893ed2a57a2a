#pragma once

#include <algorithm>
#include <array>
#include <memory>
#include <string_view>
#include <vector>

#include "scheduler/framework/args.h"
#include "scheduler/framework/plugin.h"

namespace berth::scheduler {

enum class Point {
  kPreEnqueue,
  kQueueSort,
  kPreFilter,
  kFilter,
  kPostFilter,
  kPreScore,
  kScore,
  kReserve,
  kPermit,
  kPreBind,
  kBind,
  kPostBind,
};

inline constexpr std::array<std::string_view, 12> kPointNames = {
    "preEnqueue", "queueSort", "preFilter", "filter",  "postFilter", "preScore",
    "score",      "reserve",   "permit",    "preBind", "bind",       "postBind"};

// A line of the registry: what profiles call a plugin, and how to make one.
struct PluginType {
  std::string_view name;
  std::string_view doc;
  std::vector<Point> points;
  int64_t weight = 0;        // In the built-in profile.
  bool indivisible = false;  // It would break a promise if it ran at only some of its points.
  std::unique_ptr<Plugin> (*make)(ArgsVisitor& args);  // Null if the args are invalid.

  bool Extends(Point point) const { return std::ranges::find(points, point) != points.end(); }
};

// PluginType::make for a plugin that is constructed from its nested struct Args, if it has one.
template <typename P>
std::unique_ptr<Plugin> Make(ArgsVisitor& visitor) {
  if constexpr (requires { typename P::Args; }) {
    typename P::Args args;
    args.Describe(visitor);
    return visitor.IsValid() ? std::make_unique<P>(std::move(args)) : nullptr;
  } else {
    return std::make_unique<P>();
  }
}

}  // namespace berth::scheduler
