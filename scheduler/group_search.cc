#include "scheduler/group_search.h"

#include <algorithm>
#include <ranges>

namespace berth::scheduler {
namespace {

// Where the domains are racks or nodes, the search ends after so many, or so many pods' cycles if
// that is more.
constexpr size_t kDomainsAlwaysTried = 16;
constexpr size_t kCyclesWorthSpending = 2000;

class OutsideDomains : public Plugin {
 public:
  OutsideDomains(std::string key, std::set<std::string> domains)
      : key_(std::move(key)), domains_(std::move(domains)) {}

  void Filter(const Cycle& cycle, FeasibleNodes& feasible_nodes) const override {
    const LabelColumn& label = cycle.nodes().Label(key_);
    std::vector<uint8_t> is_out;
    is_out.reserve(label.values.size());
    for (const std::string* value : label.values)
      is_out.push_back(value != nullptr && domains_.contains(*value) ? 1 : 0);
    feasible_nodes.Reject("node(s) were where the group did not fit", Cure::kNone,
                          [&](NodeIndex node) { return is_out[label.ids[node]] != 0; });
  }

 private:
  std::string key_;
  std::set<std::string> domains_;
};

std::vector<api::AffinityTerm> TermsWithin(const std::vector<QueuedPod*>& pods) {
  std::set<api::AffinityTerm> all;
  for (const QueuedPod* it : pods)
    all.insert(it->pod->spec.affinity.begin(), it->pod->spec.affinity.end());
  std::vector<api::AffinityTerm> terms;
  for (const api::AffinityTerm& term : all) {
    if (!terms.empty() && term.topology_key != terms[0].topology_key) continue;
    if (std::ranges::any_of(pods, [&](const QueuedPod* it) { return term.Seeks(it->pod->meta); }))
      terms.push_back(term);
  }
  return terms;
}

}  // namespace

GroupSearch::GroupSearch(const Cluster& cluster, std::vector<QueuedPod*> pods,
                         const PodGroup& group)
    : cluster_(cluster), pods_(std::move(pods)), terms_(TermsWithin(pods_)) {
  const auto needs_all = [&](const PodGroup::Quorum& it) {
    return it.Lacking() >= std::ssize(pods_);
  };
  const auto is_like_the_first = [&](const QueuedPod* it) {
    return it->amounts == pods_[0]->amounts;
  };
  may_try_the_smallest_ = std::ranges::none_of(group.quorums, needs_all) &&
                          !std::ranges::all_of(pods_, is_like_the_first);
  Sort(/*largest_first=*/true);
}

// A pod's size is the sum of its shares of what the group's largest ask for. Priority comes before
// that, since a higher pod would count on the room that a lower one is clearing.
void GroupSearch::Sort(bool largest_first) {
  Amounts most;
  for (const QueuedPod* it : pods_) most = Max(std::move(most), it->amounts);
  std::vector<std::tuple<bool, int64_t, double, Time, std::string_view, QueuedPod*>> keyed;
  for (QueuedPod* it : pods_) {
    double size = 0;
    for (const auto [id, amount] : it->amounts) {
      if (resource::IsSized(id))
        size += static_cast<double>(amount) / static_cast<double>(most[id]);
    }
    keyed.emplace_back(api::SeeksOtherPods(*it->pod), -it->pod->spec.priority,
                       largest_first ? -size : size, it->pod->meta.created, it->pod->meta.uid, it);
  }
  std::ranges::sort(keyed);
  std::ranges::copy(keyed | std::views::elements<5>, pods_.begin());
}

const Profile& GroupSearch::ProfileOf(const QueuedPod& pod) const {
  return !ruled_out_.empty() && MustShareTheDomain(*pod.pod) ? narrowed_.at(pod.profile.get())
                                                             : *pod.profile;
}

bool GroupSearch::Advance() {
  if (RuleOutTheDomain()) return true;
  if (!std::exchange(may_try_the_smallest_, false)) return false;
  ruled_out_.clear();
  Sort(/*largest_first=*/false);
  return true;
}

bool GroupSearch::MustShareTheDomain(const api::Pod& pod) const {
  return std::ranges::any_of(terms_, [&](const api::AffinityTerm& it) {
    return it.Seeks(pod.meta) || std::ranges::count(pod.spec.affinity, it) != 0;
  });
}

bool GroupSearch::RuleOutTheDomain() {
  const size_t tried = ruled_out_.size() + 1;
  if (terms_.empty() ||
      (tried >= kDomainsAlwaysTried && tried * pods_.size() >= kCyclesWorthSpending))
    return false;
  const std::string& key = terms_[0].topology_key;
  for (const QueuedPod* pod : pods_) {
    if (!MustShareTheDomain(*pod->pod)) continue;
    std::optional<NodeIndex> node;
    if (const Nomination* it = cluster_.nominations.Find(pod->pod->meta.uid))
      node = cluster_.nodes().Find(it->node);
    if (const Resident* it = cluster_.ledger.FindPod(pod->pod->meta.uid)) node = it->node;
    if (!node) continue;
    if (!ruled_out_.emplace(api::Get(cluster_.nodes().At(*node)->meta.labels, key)).second)
      return false;

    narrowed_.clear();
    const Profile::Entry filter{"group", std::make_shared<OutsideDomains>(key, ruled_out_)};
    for (const QueuedPod* it : pods_) {
      const auto [narrowed, is_new] = narrowed_.try_emplace(it->profile.get(), *it->profile);
      if (is_new) narrowed->second.At(Point::kFilter).push_back(filter);
    }
    return true;
  }
  return false;
}

}  // namespace berth::scheduler
