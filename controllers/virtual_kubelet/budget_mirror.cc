#include "controllers/virtual_kubelet/budget_mirror.h"

#include <algorithm>
#include <ranges>

#include <nlohmann/json.hpp>

#include "api/codec/meta.h"
#include "api/offloading.h"
#include "kube/client/api.h"

namespace berth::virtual_kubelet {
namespace {

using Budget = api::PodDisruptionBudget;

// A budget's status follows its pods a moment later, and meanwhile seems to allow one more.
constexpr Duration kTimeForABudgetToSettle = std::chrono::seconds(3);

// A provider need not grant the right to budgets.
constexpr Duration kPauseWhenForbidden = std::chrono::minutes(1);

constexpr size_t kMostBudgets = 10'000;

}  // namespace

BudgetPlan BudgetPlan::Of(const std::map<std::string, std::shared_ptr<const HomePod>>& pods,
                          const std::vector<const Budget*>& budgets) {
  std::map<std::string_view, std::map<std::string_view, const Budget*>> by_namespace;
  for (const Budget* it : budgets) by_namespace[it->meta.ns][it->meta.name] = it;
  BudgetPlan plan;
  for (const auto& [twin, pod] : pods) {
    const auto candidates = by_namespace[pod->meta.ns] | std::views::values;
    const auto budget = std::ranges::find_if(
        candidates,
        [&labels = pod->meta.labels](const Budget* it) { return it->selector.Matches(labels); });
    if (budget == candidates.end()) continue;
    const std::string name = "budget-" + api::Digest((*budget)->meta.uid + "/" + pod->node);
    plan.budget_of_twin[twin] = name;
    int64_t& least =
        plan.min_available.emplace(name, -(*budget)->disruptions_allowed).first->second;
    if (pod->status.Has("Ready") && !pod->meta.deleted) ++least;
  }
  for (int64_t& it : plan.min_available | std::views::values) it = std::max<int64_t>(it, 0);
  return plan;
}

kube::Task<Result<kube::Requeue>> BudgetMirror::Reconcile(std::map<std::string, int64_t> wanted) {
  if (Now() < not_before_) co_return wanted.empty() ? kube::kDone : not_before_;
  const Result<kube::Requeue> synced = co_await Sync(std::move(wanted));
  if (synced || synced.error().code != kube::kForbidden) co_return synced;
  not_before_ = Now() + kPauseWhenForbidden;
  co_return not_before_;
}

kube::Task<Result<kube::Requeue>> BudgetMirror::Sync(std::map<std::string, int64_t> wanted) {
  Result<> done;
  if (!written_) done = co_await List();
  if (!done) co_return Fail(done.error());

  kube::Requeue again;
  for (const auto& [name, least] : wanted) {
    Written& it = (*written_)[name];
    if (std::exchange(it.lower, least) != least) it.lower_at = Now() + kTimeForABudgetToSettle;
    if (least == it.min_available) continue;
    if (least < it.min_available && Now() < it.lower_at) {
      again = Earliest(again, it.lower_at);
      continue;
    }
    const Result<> written = co_await Write(name, least);
    it.min_available = written ? least : -1;
    if (!written) done = written;
  }
  for (auto it = written_->begin(); it != written_->end();) {
    if (wanted.contains(it->first)) {
      ++it;
      continue;
    }
    const kube::Target target(Budget::kKind, peer_.config().ns, it->first);
    const Result<> deleted = kube::DoneOrStale(co_await peer_.Delete(target));
    if (!deleted) co_return Fail(deleted.error());
    it = written_->erase(it);
  }
  co_return done.map([&] { return again; });
}

kube::Task<Result<>> BudgetMirror::List() {
  std::map<std::string, Written> found;
  const kube::Client::ItemHandler note = [&found](codec::Value it) {
    if (found.size() < kMostBudgets)
      found[it["metadata"]["name"].String()] = {it["spec"]["minAvailable"].Integer(-1)};
  };
  const kube::Target ours =
      kube::Target(Budget::kKind, peer_.config().ns)
          .With("labelSelector", fmt::format("{}={}", api::kOriginLabel, origin_));
  const Result<std::string> listed = co_await peer_.List(ours, note);
  co_return listed.map([&](const std::string& /*version*/) { written_ = std::move(found); });
}

kube::Task<Result<>> BudgetMirror::Write(std::string name, int64_t min_available) {
  nlohmann::json budget;
  budget["apiVersion"] = Budget::kKind.api_version;
  budget["kind"] = Budget::kKind.name;
  budget["metadata"]["name"] = name;
  budget["metadata"]["labels"][api::kOriginLabel] = origin_;
  budget["spec"]["selector"]["matchLabels"][kBudgetLabel] = name;
  budget["spec"]["minAvailable"] = min_available;
  budget["spec"]["unhealthyPodEvictionPolicy"] = "AlwaysAllow";
  const kube::Target target(Budget::kKind, peer_.config().ns, name);
  const Result<std::string> reply =
      co_await peer_.Patch(target, kube::PatchType::kApply, codec::Dump(budget));
  co_return reply.map([](const std::string& /*body*/) {});
}

}  // namespace berth::virtual_kubelet
