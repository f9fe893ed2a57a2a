#include "scheduler/reservations/allowance.h"

#include <algorithm>
#include <ranges>

#include "scheduler/reservations/slot_verification.h"

namespace berth::scheduler {

Hold::Problem PolicyLimit(const api::ReservationPolicy& policy, const std::string& resource) {
  const int64_t most = policy.max_held.at(resource);
  return {"PolicyLimit",
          fmt::format("ReservationPolicy {} lets this namespace hold {}", policy.meta.name,
                      most == 0 ? "no " + resource
                                : "at most " + api::Resources{{resource, most}}.ToString())};
}

Hold::Problem QuotaLimit(const api::ResourceQuota& quota, const api::ResourceQuota::Entry& entry) {
  return {"QuotaLimit",
          fmt::format("ResourceQuota {} allows this namespace's pods and held room {}",
                      quota.meta.name, entry.ToString(entry.hard))};
}

api::Resources HeldIn(const Cluster& cluster, const std::string& ns) {
  api::Resources total;
  for (const auto& [resource, amount] : UseOf(cluster, ns).held)
    total.Set(resource, std::min(amount, api::Resources::kMaxAmount));
  return total;
}

std::optional<api::Resources> HeldUpTo(const Cluster& cluster, const Hold& last) {
  if (last.terms.caps.empty()) return std::nullopt;
  const api::Resources all = HeldIn(cluster, last.meta().ns);
  const api::Resources& of_any_resource = all;
  if (!last.terms.PassesACap(all, of_any_resource)) return std::nullopt;
  api::Resources total;
  for (const Hold& hold : HoldsIn(cluster, last.meta().ns)) {
    if (HoldRank::Of(hold) <= HoldRank::Of(last)) total += HeldBy(hold);
  }
  return total;
}

Allowance::Allowance(const Cluster& cluster, const Hold& hold, const QuotaUse& quotas,
                     std::span<Hold* const> ahead)
    : cluster_(cluster), hold_(hold) {
  if (!hold.terms.caps.empty()) AddPolicies(ahead);
  AddQuotas(quotas, ahead);
}

void Allowance::AddPolicies(std::span<Hold* const> ahead) {
  api::Resources held = HeldIn(cluster_, hold_.meta().ns);
  for (const Hold* other : ahead) {
    for (int64_t i = 0; i < other->spec().count; ++i) held += WithOnePod(other->spec().size);
  }
  for (const auto& policy : hold_.terms.caps) {
    for (const auto& [name, most] : policy->max_held) {
      limits_.push_back({.why = PolicyLimit(*policy, name),
                         .resource = name,
                         .each = WithOnePod(hold_.spec().size)[name],
                         .left = most - held[name]});
    }
  }
}

void Allowance::AddQuotas(const QuotaUse& quotas, std::span<Hold* const> ahead) {
  for (const QuotaUse::Budget& budget : quotas.budgets()) {
    if (!budget.Binds(hold_)) continue;
    Limit limit{.why = QuotaLimit(*budget.quota, *budget.entry),
                .resource = budget.entry->resource,
                .quota = budget.quota,
                .each = CostOfASlot(cluster_, hold_, *budget.entry),
                .left = budget.most - budget.held};
    for (const Hold* other : ahead) {
      if (!budget.Counts(*other) || limit.left < 0) continue;
      limit.left -= other->spec().count * CostOfASlot(cluster_, *other, *budget.entry);
    }
    for (const Hold* other : UseOf(cluster_, hold_.meta().ns).asking) {
      const int64_t slots = other->remarks.headroom.to_ask_for;
      if (!budget.Counts(*other) || HoldRank::Of(*other) >= HoldRank::Of(hold_)) continue;
      const int64_t asked = slots * WithOnePod(other->spec().size)[limit.resource];
      limit.asked = std::min(limit.asked + asked, api::Resources::kMaxAmount);
    }
    limits_.push_back(std::move(limit));
  }
}

bool Allowance::Take(const api::Resources& more, const std::vector<PodPtr>& pods) {
  const auto cost = [&](const Limit& it) {
    int64_t idle = more[it.resource];
    for (const PodPtr& pod : pods) {
      if (it.quota == nullptr || !PaysForItsRoom(*pod, hold_, *it.quota)) continue;
      idle -= std::min(idle, WithOnePod(pod->spec->requests)[it.resource]);
    }
    return idle;
  };
  for (const Limit& limit : limits_) {
    if (cost(limit) <= std::max<int64_t>(limit.left, 0)) continue;
    limit_reached_ = limit.why;
    return false;
  }
  for (Limit& limit : limits_) limit.left -= cost(limit);
  return true;
}

Hold::Headroom Allowance::Headroom() {
  const api::Reservation::Spec& spec = hold_.spec();
  const int64_t lacking = std::max<int64_t>(spec.count - std::ssize(hold_.slots()), 0);
  Hold::Headroom headroom{lacking, spec.placement.node_name.empty() ? lacking : 0};
  for (const Limit& limit : limits_) {
    if (limit.each == 0) continue;
    const auto slots_in = [&](int64_t amount) { return std::max<int64_t>(amount, 0) / limit.each; };
    if (slots_in(limit.left) < headroom.to_hold) limit_reached_ = limit.why;
    headroom.to_hold = std::min(headroom.to_hold, slots_in(limit.left));
    headroom.to_ask_for = std::min(headroom.to_ask_for, slots_in(limit.left - limit.asked));
  }
  for (int64_t* slots : {&headroom.to_hold, &headroom.to_ask_for}) {
    if (*slots < hold_.NeededAtOnce()) *slots = 0;
  }
  return headroom;
}

}  // namespace berth::scheduler
