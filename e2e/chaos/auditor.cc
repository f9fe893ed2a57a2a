#include "e2e/chaos/auditor.h"

#include <ranges>

#include "api/gang.h"
#include "api/shield_pod.h"
#include "api/time.h"
#include "base/text.h"
#include "e2e/chaos/manifests.h"

namespace berth::chaos {
namespace {

// Two schedulers may race for free room, and a fault stretches the race. A pod of the other that
// has been there for longer than any fault lasts is no excuse.
constexpr Duration kLongestRace = std::chrono::seconds(60);

bool IsShield(const api::Pod& pod) {
  return pod.meta.labels.contains(api::ShieldPod::kShieldLabel);
}

bool Owns(const api::Pod& pod, const api::Reservation::Spec& spec) {
  const api::Reservation::Owner& owner = spec.owners.at(0);
  if (const auto* selector = std::get_if<api::LabelSelector>(&owner)) {
    return selector->Matches(pod.meta.labels);
  }
  if (const auto* wanted = std::get_if<api::Reservation::Annotations>(&owner)) {
    const auto& [entries] = *wanted;
    return std::ranges::all_of(entries, [&](const auto& it) {
      return api::Get(pod.meta.annotations, it.first) == it.second;
    });
  }
  return owner == api::Reservation::Owner(api::Reservation::PodName{pod.meta.name});
}

}  // namespace

Auditor::Auditor(std::unique_ptr<kube::Client> client) : client_(std::move(client)) {
  pods_.OnChange([this](const PodPtr& old, const PodPtr& now) {
    if (!old) OnBound(now);
    if (!now) stock_pods_.erase(old->meta.uid);
  });
  reservations_.OnChange([this](const auto& old, const auto& now) {
    if (!old) specs_[now->meta.uid] = now->spec;
    if (!now || !now->spec.group) return;
    const auto is_held = [](const auto& it) {
      return it && it->status.phase == api::Reservation::Phase::kHeld;
    };
    if (now->meta.labels.contains(api::kGathersForKey)) {
      report_.gatherings += old ? 0 : 1;
    } else if (is_held(now) && !is_held(old)) {
      ++report_.held_members;
    }
  });
  thread_.emplace(loop_, Run());
}

Auditor::Report Auditor::Finish() {
  thread_.reset();
  CheckClaims();
  return report_;
}

kube::Task<> Auditor::Run() {
  tasks_.Spawn(pods_.Run());
  tasks_.Spawn(reservations_.Run());
  co_await tasks_.Join();
}

void Auditor::OnBound(const PodPtr& pod) {
  if (pod->meta.ns == kOffloadingNamespace) {
    ++report_.offloaded;
  } else if (!IsShield(*pod) && pod->spec->scheduler_name != "berth") {
    stock_pods_[pod->meta.uid] = Now();
  } else {
    ++(IsShield(*pod) ? report_.shields : report_.bindings);
    if (api::GangName::Of(pod->meta)) ++report_.gang_bindings;
    if (api::Claim::Of(pod->meta.annotations)) claimants_.push_back(pod);
    CheckRoomOf(*pod);
  }
}

// As a kubelet would: whatever has not finished takes room.
void Auditor::CheckRoomOf(const api::Pod& pod) {
  if (pod.spec->requests[api::kCpu] == 0) return;
  int64_t used = 0;
  std::vector<std::string> counted;
  for (const PodPtr& other : pods_.objects() | std::views::values) {
    if (other->finished || other->node_name != pod.node_name) continue;
    if (!IsShield(*other) && other->spec->scheduler_name != "berth") {
      const Time* bound = api::Find(stock_pods_, other->meta.uid);
      if (bound == nullptr || Now() - *bound < kLongestRace) continue;
    }
    used += other->spec->requests[api::kCpu];
    counted.push_back(fmt::format("{} {}m{}", other->meta.name, other->spec->requests[api::kCpu],
                                  other->meta.deleted ? " (terminating)" : ""));
  }
  if (used <= kNodeMillicores) return;
  report_.violations.push_back(fmt::format("{}: pod {} took {} to {}m: {}", api::FormatTime(Now()),
                                           pod.meta.name, pod.node_name, used,
                                           Join(counted, ", ")));
}

// At the end, since a Reservation's watch may lag behind its pod's.
void Auditor::CheckClaims() {
  std::map<std::string, std::string> spent_on;
  for (const PodPtr& pod : claimants_) {
    const api::Claim claim = api::Claim::Of(pod->meta.annotations).value();
    const api::Reservation::Spec* spec = api::Find(specs_, claim.reservation_uid);
    if (spec == nullptr) continue;  // It came and went while the API server was away from us.
    ++report_.claims;
    if (!Owns(*pod, *spec)) {
      report_.violations.push_back(
          fmt::format("the stranger {} got slot {}", pod->meta.name, claim.ToString()));
    }
    if (spec->reuse == api::Reservation::Reuse::kPool) continue;
    if (const auto [first, is_first] = spent_on.emplace(claim.ToString(), pod->meta.name);
        !is_first) {
      report_.violations.push_back(fmt::format("both {} and {} got slot {}", first->second,
                                               pod->meta.name, claim.ToString()));
    }
  }
}

}  // namespace berth::chaos
