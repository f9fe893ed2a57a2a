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

class OutsideSites : public Plugin {
 public:
  OutsideSites(PodGroup::Sites sites, std::set<std::string> ruled_out)
      : sites_(std::move(sites)), ruled_out_(std::move(ruled_out)) {}

  void Filter(const Cycle& cycle, FeasibleNodes& feasible_nodes) const override {
    feasible_nodes.RejectOneByOne("node(s) were where the group did not fit", Cure::kNone,
                                  [&](NodeIndex node) {
                                    return sites_.apply_to(cycle.pod()) &&
                                           ruled_out_.contains(sites_.of(cycle.nodes().Name(node)));
                                  });
  }

 private:
  PodGroup::Sites sites_;
  std::set<std::string> ruled_out_;
};

std::vector<api::AffinityTerm> TermsWithin(const std::vector<QueuedPod*>& pods) {
  std::set<api::AffinityTerm> all;
  for (const QueuedPod* it : pods)
    all.insert(it->pod->spec->affinity.begin(), it->pod->spec->affinity.end());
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
    : cluster_(cluster), sites_(group.sites), pods_(std::move(pods)), terms_(TermsWithin(pods_)) {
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
  is_largest_first_ = largest_first;
  Amounts most;
  for (const QueuedPod* it : pods_) most = Max(std::move(most), it->amounts);
  std::vector<std::tuple<bool, int64_t, double, Time, std::string_view, QueuedPod*>> keyed;
  for (QueuedPod* it : pods_) {
    double size = 0;
    for (const auto [id, amount] : it->amounts) {
      if (resource::IsSized(id))
        size += static_cast<double>(amount) / static_cast<double>(most[id]);
    }
    keyed.emplace_back(api::SeeksOtherPods(*it->pod), -it->pod->spec->priority,
                       largest_first ? -size : size, it->pod->meta.created, it->pod->meta.uid, it);
  }
  std::ranges::sort(keyed);
  std::ranges::copy(keyed | std::views::elements<5>, pods_.begin());
}

const Profile& GroupSearch::ProfileOf(const QueuedPod& pod) const {
  if (!ruled_out_.empty() && MustShareTheDomain(*pod.pod)) return narrowed_.at(pod.profile.get());
  return ruled_out_sites_.empty() ? *pod.profile : at_other_sites_.at(pod.profile.get());
}

bool GroupSearch::NeedsAll() const { return !Site().value_or("").empty(); }

bool GroupSearch::Advance() {
  if (RuleOutTheDomain()) return true;
  const bool tries_the_smallest = may_try_the_smallest_ && is_largest_first_ && !NeedsAll();
  if (!tries_the_smallest && !RuleOutTheSite()) return false;
  ruled_out_.clear();
  Narrow();
  Sort(/*largest_first=*/!tries_the_smallest);
  return true;
}

std::optional<std::string> GroupSearch::NodeOf(const QueuedPod& pod) const {
  const std::string& uid = pod.pod->meta.uid;
  if (const Resident* it = cluster_.ledger.FindPod(uid)) return cluster_.nodes().Name(it->node);
  const Nomination* it = cluster_.nominations.Find(uid);
  return it != nullptr && cluster_.nodes().Find(it->node) ? std::optional(it->node) : std::nullopt;
}

std::optional<std::string> GroupSearch::Site() const {
  for (const QueuedPod* it : pods_) {
    if (const auto node = sites_.apply_to(*it->pod) ? NodeOf(*it) : std::nullopt)
      return sites_.of(*node);
  }
  return std::nullopt;
}

bool GroupSearch::RuleOutTheSite() {
  const std::optional<std::string> site = Site();
  return site && ruled_out_sites_.insert(*site).second;
}

void GroupSearch::Narrow() {
  at_other_sites_.clear();
  narrowed_.clear();
  for (const QueuedPod* it : pods_) {
    const auto [profile, is_new] = at_other_sites_.try_emplace(it->profile.get(), *it->profile);
    if (!is_new) continue;
    if (!ruled_out_sites_.empty())
      profile->second.At(Point::kFilter)
          .push_back({"group", std::make_shared<OutsideSites>(sites_, ruled_out_sites_)});
    if (ruled_out_.empty()) continue;
    narrowed_.emplace(*profile)
        .first->second.At(Point::kFilter)
        .push_back({"group", std::make_shared<OutsideDomains>(terms_[0].topology_key, ruled_out_)});
  }
}

bool GroupSearch::MustShareTheDomain(const api::Pod& pod) const {
  return std::ranges::any_of(terms_, [&](const api::AffinityTerm& it) {
    return it.Seeks(pod.meta) || std::ranges::count(pod.spec->affinity, it) != 0;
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
    const std::optional<std::string> name = NodeOf(*pod);
    if (!name) continue;
    const api::Node& node = *cluster_.nodes().At(*cluster_.nodes().Find(*name));
    if (!ruled_out_.emplace(api::Get(node.meta.labels, key)).second) return false;
    Narrow();
    return true;
  }
  return false;
}

}  // namespace berth::scheduler
