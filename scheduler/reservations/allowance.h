#pragma once

#include <optional>
#include <span>
#include <vector>

#include "scheduler/reservations/quota_use.h"

namespace berth::scheduler {

// How much more one Reservation may hold, by its namespace's policies and quotas.
class Allowance {
 public:
  // Those `ahead` have no slots yet, and count as if they had them all.
  Allowance(const Cluster& cluster, const Hold& hold, const QuotaUse& quotas,
            std::span<Hold* const> ahead = {});

  // Whether it may hold `more`, around `pods` that run already. If so, that is counted as held.
  bool Take(const api::Resources& more, const std::vector<PodPtr>& pods = {});

  // For the slots that the hold lacks.
  Hold::Headroom Headroom();

  // What has stopped either of those, if anything has.
  const std::optional<Hold::Problem>& limit_reached() const { return limit_reached_; }

 private:
  struct Limit {
    Hold::Problem why;
    std::string resource;
    const api::ResourceQuota* quota = nullptr;  // Null for a policy.
    int64_t each = 0;                           // What a new slot takes of it.
    int64_t left = 0;
    int64_t asked = 0;  // Of autoscalers, by the Reservations that rank before this one.
  };

  void AddPolicies(std::span<Hold* const> ahead);
  void AddQuotas(const QuotaUse& quotas, std::span<Hold* const> ahead);

  const Cluster& cluster_;
  const Hold& hold_;
  std::vector<Limit> limits_;
  std::optional<Hold::Problem> limit_reached_;
};

Hold::Problem PolicyLimit(const api::ReservationPolicy& policy, const std::string& resource);
Hold::Problem QuotaLimit(const api::ResourceQuota& quota, const api::ResourceQuota::Entry& entry);

// What a policy's maxHeld counts of the namespace, which must have a Reservation.
api::Resources HeldIn(const Cluster& cluster, const std::string& ns);

// The same of those that rank no later than `last`. Nothing if all together are within the caps,
// which spares the count.
std::optional<api::Resources> HeldUpTo(const Cluster& cluster, const Hold& last);

}  // namespace berth::scheduler
