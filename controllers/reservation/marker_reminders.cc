#include "controllers/reservation/marker_reminders.h"

#include <optional>
#include <ranges>
#include <set>

#include "api/guard.h"

namespace berth::reservation {
namespace {

// Most markers are of a handover, and gone before then.
constexpr Duration kYouthOfAMarker = std::chrono::seconds(1);
constexpr Duration kPauseBetweenRounds = std::chrono::seconds(10);
constexpr Duration kPauseAtRest = std::chrono::minutes(1);
constexpr Duration kPauseOnATriedNode = std::chrono::seconds(5);

// The node that the stock scheduler was refused for the pod, or means to clear for it. Empty if the
// refusal names none.
std::optional<std::string> NodeTriedFor(const api::Pod* pod) {
  if (pod == nullptr || !pod->not_scheduled || !api::IsStockScheduler(pod->spec->scheduler_name))
    return std::nullopt;
  if (!pod->spec->gates.empty()) return std::nullopt;  // Such as a marker itself.
  const std::string& message = pod->not_scheduled->message;
  if (const size_t found = message.find(api::kBeforeRefusedNode); found != std::string::npos) {
    const size_t name = found + api::kBeforeRefusedNode.size();
    return message.substr(name, message.find(' ', name) - name);
  }
  if (message.find(api::kVictimsHookDenied) != std::string::npos) return "";
  return pod->nominated_node.empty() ? std::nullopt : std::optional(pod->nominated_node);
}

bool IsAMarker(const api::ShieldPod* it) {
  return it != nullptr && it->role == api::ShieldPod::Role::kMarker;
}

}  // namespace

void MarkerReminders::OnShieldPod(const api::ShieldPod* old, const api::ShieldPod* now, Time seen) {
  if (IsAMarker(old) && IsAMarker(now) && old->node == now->node) return;
  if (IsAMarker(old)) {
    markers_[old->node].erase(old->meta.Key());
    if (markers_[old->node].empty()) markers_.erase(old->node);
  }
  if (IsAMarker(now)) markers_[now->node][now->meta.Key()] = {.first_seen = seen, .touched = seen};
}

void MarkerReminders::OnPod(const api::Pod* old, const api::Pod* now) {
  const std::optional<std::string> before = NodeTriedFor(old);
  const std::optional<std::string> node = NodeTriedFor(now);
  if (before) tried_for_.erase(old->meta.uid);
  if (node) tried_for_[now->meta.uid] = *node;
  if (node && node != before) may_have_forgotten_all_ |= node->empty() || markers_.contains(*node);

  // The guard admits what it has no time to judge.
  const bool was_just_bound = old != nullptr && now != nullptr && old->node_name != now->node_name;
  may_have_forgotten_all_ |= was_just_bound && markers_.contains(now->node_name) &&
                             api::IsStockScheduler(now->spec->scheduler_name);
}

std::vector<std::string> MarkerReminders::TakeDue(bool is_guarded, Time now) {
  const bool is_a_round = !is_guarded || (may_have_forgotten_all_ && next_round_ <= now);
  if (is_a_round) {
    may_have_forgotten_all_ = false;
    next_round_ = is_guarded ? now + kPauseBetweenRounds : now;
  }
  std::set<std::string_view> tried;
  for (const std::string& node : tried_for_ | std::views::values) tried.insert(node);

  std::vector<std::string> due;
  const auto touch = [&](Markers::value_type& it) {
    it.second.touched = now;
    due.push_back(it.first);
  };
  Markers::value_type* stalest = nullptr;
  for (auto& [node, markers] : markers_) {
    for (Markers::value_type& it : markers) {
      const Marker& marker = it.second;
      const bool is_tried = tried.contains(node) && marker.touched + kPauseOnATriedNode <= now;
      if ((is_a_round || is_tried) && marker.first_seen + kYouthOfAMarker <= now) touch(it);
      if (stalest == nullptr || marker.touched < stalest->second.touched) stalest = &it;
    }
  }
  if (stalest != nullptr && stalest->second.touched + kPauseAtRest <= now) touch(*stalest);
  return due;
}

}  // namespace berth::reservation
