#pragma once

#include <algorithm>
#include <array>
#include <memory>
#include <string_view>
#include <vector>

#include "scheduler/framework/args.h"
#include "scheduler/framework/plugin.h"

namespace berth::codec {
class Value;
}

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

class Component;
class ComponentHost;

// A kind to keep in the catalog: see watch.h.
struct Watch {
  api::Kind kind;
  AnyObject (*decode)(codec::Value object);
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

// A plugin's descriptor: what profiles call it, how to make one, and what it needs. Its texts must
// outlive the registry.
struct PluginType {
  std::string_view name;
  std::string_view doc;
  std::vector<Point> points;
  std::vector<Point> points_on_request;  // At these it runs only if a profile lists it there.
  int64_t weight = 0;                    // Of its scores, unless a profile gives another.
  bool indivisible = false;   // It would break a promise if it ran at only some of its points.
  bool on_by_default = true;  // Otherwise a profile must enable it.
  std::unique_ptr<Plugin> (*make)(ArgsVisitor& args) = Make<Plugin>;  // Gives null for bad args.
  std::vector<Watch> watches;
  std::vector<api::Kind> patches;  // The kinds in its PatchObjects.
  std::unique_ptr<Component> (*component)(ComponentHost& host) = nullptr;  // One for each engine.

  bool Extends(Point point) const { return std::ranges::find(points, point) != points.end(); }
};

}  // namespace berth::scheduler
