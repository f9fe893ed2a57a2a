#pragma once

// The objects of a chaos run, as JSON.

#include <random>
#include <string>
#include <string_view>
#include <vector>

#include "api/meta.h"

namespace berth::chaos {

inline constexpr int kNodeCount = 10;
inline constexpr int kSharedNodeCount = 4;  // The only ones that the stock scheduler's pods accept.
inline constexpr int64_t kNodeMillicores = 4000;

inline constexpr std::string_view kLocalNamespace = "default";
inline constexpr std::string_view kOffloadingNamespace = "offloading";

// Has a quota. No controller manager runs, so the API server doesn't hold its pods to that.
inline constexpr std::string_view kLimitedNamespace = "limited";
inline constexpr int64_t kQuotaMillicores = 3000;

// The name of a namespace, and of a node that only its pods tolerate and that its Pool fills.
inline constexpr std::string_view kPooled = "pooled";
std::string ThePool();
std::string RivalOfThePool();  // A stock pod named "rival".

// The nodes, namespaces, quota, PriorityClass and Secret that the others need.
std::string Scenery(std::string_view peer_kubeconfig);

// For Berth, and nothing special.
std::string PlainPod(std::string_view name, int64_t millicores);

// One of the objects that come and go together.
struct Piece {
  api::Kind kind;
  std::string name;
  std::string manifest;
};

// A sort of object that comes and goes.
struct Sort {
  std::string_view name;
  int seats = 0;  // The most that exist at once.
  api::Kind kind;
  std::string_view ns;
  std::string (*make)(std::string_view name, std::minstd_rand& random) = nullptr;
  bool keeps_name = false;  // Each takes the name of the last in its seat, as in a StatefulSet.
  // In place of `kind` and `make`, for several objects to a seat.
  std::vector<Piece> (*make_several)(std::string_view name, std::minstd_rand& random) = nullptr;
};

// With half of the seats taken, they want a little more than the nodes have.
const std::vector<Sort>& Sorts();

}  // namespace berth::chaos
