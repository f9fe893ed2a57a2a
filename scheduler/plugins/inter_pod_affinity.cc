#include <algorithm>
#include <map>

#include "scheduler/framework/cycle.h"

namespace berth::scheduler {
namespace {

using api::AffinityTerm;

bool IsRequiredAffinity(const AffinityTerm& term) { return term.IsRequired() && !term.anti; }
bool IsRequiredAnti(const AffinityTerm& term) { return term.IsRequired() && term.anti; }

bool IsAbout(const AffinityTerm& term, const api::ObjectMeta& pod, const Catalog& catalog) {
  // A slot passes through as a pod in no namespace, and affinity is about real pods only.
  if (pod.ns.empty() || !term.selector || !term.selector->Matches(pod.labels)) return false;
  if (std::ranges::count(term.namespaces, pod.ns) != 0) return true;
  if (!term.namespace_selector) return false;
  const auto ns = catalog.Find<api::Namespace>(pod.ns);
  return term.namespace_selector->Matches(ns ? ns->meta.labels : api::StringMap());
}

// The pods that a term is about.
PodQuery QueryOf(const AffinityTerm& term, const Catalog& catalog) {
  if (!term.selector) return {.namespaces = std::set<std::string>()};
  PodQuery query{.selector = *term.selector};
  if (term.namespace_selector && term.namespace_selector->requirements.empty()) return query;
  query.namespaces.emplace(term.namespaces.begin(), term.namespaces.end());
  if (!term.namespace_selector) return query;
  for (const auto& ns : catalog.All<api::Namespace>()) {
    if (term.namespace_selector->Matches(ns->meta.labels)) query.namespaces->insert(ns->meta.name);
  }
  return query;
}

PodQuery Intersect(PodQuery a, const PodQuery& b) {
  std::ranges::copy(b.selector.requirements, std::back_inserter(a.selector.requirements));
  if (!a.namespaces) {
    a.namespaces = b.namespaces;
  } else if (b.namespaces) {
    std::erase_if(*a.namespaces,
                  [&](const std::string& ns) { return !b.namespaces->contains(ns); });
  }
  return a;
}

// A number for each topology domain, such as a zone. A node that lacks a key is in none of its
// domains.
class DomainSums {
 public:
  explicit DomainSums(const NodeTable& nodes) : nodes_(nodes) {}

  void Add(const std::string& key, const PodIndex::Tally& pods, int64_t weight = 1) {
    if (pods.total == 0) return;
    auto& [domains, sums] = ForKey(key);
    for (size_t node = 0; node < domains.size(); ++node)
      sums[domains[node]] += weight * pods.by_node[node];
    sums[0] = 0;
  }

  void Add(const std::string& key, const PodIndex::PodsByNode& pods, int64_t weight = 1) {
    auto& [domains, sums] = ForKey(key);
    for (const auto& [node, count] : pods) sums[domains[node]] += weight * count;
    sums[0] = 0;
  }

  // Over all the domains that the node is in.
  int64_t At(NodeIndex node) const {
    int64_t total = 0;
    for (const auto& [domains, sums] : keys_) total += sums[domains[node]];
    return total;
  }

  // No sum may be negative.
  void RejectOccupied(std::string_view reason, FeasibleNodes& feasible_nodes) const {
    for (const Key& key : keys_) {
      feasible_nodes.Reject(reason, Cure::kEviction,
                            [domains = key.domains, sums = key.sums.data()](NodeIndex node) {
                              return sums[domains[node]] > 0;
                            });
      feasible_nodes.DropRejected();
    }
  }

  bool IsZero() const {
    return std::ranges::all_of(
        keys_, [](const Key& key) { return std::ranges::none_of(key.sums, std::identity()); });
  }

 private:
  struct Key {
    std::span<const uint32_t> domains;
    std::vector<int64_t> sums;
  };

  Key& ForKey(const std::string& name) {
    const LabelColumn& column = nodes_.Label(name);
    for (Key& key : keys_) {
      if (key.domains.data() == column.ids.data()) return key;
    }
    return keys_.emplace_back(Key{column.ids, std::vector<int64_t>(column.values.size())});
  }

  const NodeTable& nodes_;
  std::vector<Key> keys_;
};

// Some one pod must satisfy all of the terms. If there is none anywhere, a pod that would do so
// itself may be the first.
void FilterByAffinity(const Cycle& cycle, FeasibleNodes& feasible_nodes) {
  std::vector<AffinityTerm> terms;
  std::ranges::copy_if(cycle.pod().spec->affinity, std::back_inserter(terms), IsRequiredAffinity);
  if (terms.empty()) return;
  PodQuery partners;
  for (const AffinityTerm& term : terms)
    partners = Intersect(partners, QueryOf(term, cycle.catalog()));

  std::vector<DomainSums> present;
  for (const AffinityTerm& term : terms) {
    present.emplace_back(cycle.nodes())
        .Add(term.topology_key, cycle.ledger().pods().Matching(partners));
  }
  const bool is_first =
      partners.Matches(cycle.pod().meta) && std::ranges::all_of(present, &DomainSums::IsZero);
  for (size_t i = 0; i < terms.size(); ++i) {
    const std::vector<uint32_t>& domains = cycle.nodes().Label(terms[i].topology_key).ids;
    feasible_nodes.Reject("node(s) didn't match pod affinity rules", Cure::kNone,
                          [&](NodeIndex node) {
                            return domains[node] == 0 || (!is_first && present[i].At(node) == 0);
                          });
    feasible_nodes.DropRejected();
  }
}

class InterPodAffinity : public Plugin {
 public:
  struct Args {
    int64_t hard_weight = 1;
    bool ignore_residents = false;

    void Describe(ArgsVisitor& args) {
      args.Integer({"hardPodAffinityWeight",
                    "How much a running pod's required affinity draws the pods that it names."},
                   hard_weight, {0, 100});
      args.Bool({"ignorePreferredTermsOfExistingPods",
                 "Don't score a pod that has no preferred terms of its own."},
                ignore_residents);
    }
  };

  explicit InterPodAffinity(Args args) : args_(args) {}

  Status PreFilter(Cycle& cycle) const override {
    return Status::SkipUnless(IsInPlay(cycle) || !cycle.cluster().nominations.by_node().empty());
  }

  void Filter(const Cycle& cycle, FeasibleNodes& feasible_nodes) const override {
    FilterByAffinity(cycle, feasible_nodes);

    DomainSums shunned(cycle.nodes());
    for (const AffinityTerm& term : cycle.pod().spec->affinity) {
      if (!IsRequiredAnti(term)) continue;
      shunned.Add(term.topology_key,
                  cycle.ledger().pods().Matching(QueryOf(term, cycle.catalog())));
    }
    shunned.RejectOccupied("node(s) didn't match pod anti-affinity rules", feasible_nodes);

    DomainSums shunning(cycle.nodes());
    for (const auto& [term, pods] : cycle.ledger().pods().terms()) {
      if (IsRequiredAnti(term) && IsAbout(term, cycle.pod().meta, cycle.catalog())) {
        shunning.Add(term.topology_key, pods);
      }
    }
    shunning.RejectOccupied("node(s) didn't satisfy existing pods anti-affinity rules",
                            feasible_nodes);
  }

  bool PreScore(const Cycle& cycle) const override {
    if (!args_.ignore_residents) return IsInPlay(cycle);
    return !std::ranges::all_of(cycle.pod().spec->affinity, &AffinityTerm::IsRequired);
  }

  void Score(const Cycle& cycle, Nodes nodes, Scores scores) const override {
    const auto signed_weight = [](const AffinityTerm& it) {
      return it.anti ? -it.weight : it.weight;
    };
    DomainSums pull(cycle.nodes());
    for (const AffinityTerm& term : cycle.pod().spec->affinity) {
      if (term.IsRequired()) continue;
      pull.Add(term.topology_key, cycle.ledger().pods().Matching(QueryOf(term, cycle.catalog())),
               signed_weight(term));
    }
    for (const auto& [term, pods] : cycle.ledger().pods().terms()) {
      if (IsRequiredAnti(term) || !IsAbout(term, cycle.pod().meta, cycle.catalog())) continue;
      pull.Add(term.topology_key, pods,
               term.IsRequired() ? args_.hard_weight : signed_weight(term));
    }
    if (pull.IsZero()) return;

    for (size_t i = 0; i < nodes.size(); ++i) scores[i] = pull.At(nodes[i]);
    const auto [least, most] = std::ranges::minmax(scores);
    const auto range = static_cast<double>(std::max<int64_t>(most - least, 1));
    for (int64_t& score : scores) {
      score = static_cast<int64_t>(kMaxScore * (static_cast<double>(score - least) / range));
    }
  }

  bool QueueingHint(const Cycle& cycle, const Change& change) const override {
    if (!change.pod) return change.IsOfANode() || change.lookup == api::Namespace::kKind.name;
    const auto names = [&](const api::Pod& pod, const api::Pod& other, auto is_of_kind) {
      return std::ranges::any_of(pod.spec->affinity, [&](const AffinityTerm& term) {
        return is_of_kind(term) && IsAbout(term, other.meta, cycle.catalog());
      });
    };
    // A partner that leaves may make the pod the first of its group.
    if (names(cycle.pod(), *change.pod, IsRequiredAffinity)) return true;
    return change.kind == Change::Kind::kRoomFreed &&
           (names(cycle.pod(), *change.pod, IsRequiredAnti) ||
            names(*change.pod, cycle.pod(), IsRequiredAnti));
  }

 private:
  static bool IsInPlay(const Cycle& cycle) {
    return !cycle.pod().spec->affinity.empty() || !cycle.ledger().pods().terms().empty();
  }

  Args args_;
};

}  // namespace

PluginType InterPodAffinityType() {
  return {.name = "InterPodAffinity",
          .doc =
              "Applies affinity and anti-affinity between pods, the pod's own and those of pods "
              "that run.",
          .points = {Point::kPreFilter, Point::kFilter, Point::kPreScore, Point::kScore},
          .weight = 2,
          .make = Make<InterPodAffinity>};
}

}  // namespace berth::scheduler
