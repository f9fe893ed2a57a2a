#include "cli/model/pod_count.h"

#include <numeric>
#include <ranges>

#include "cli/model/applier.h"
#include "cli/model/replicas.h"

namespace berth::cli {

void PodCount::Add(std::string_view manifest) {
  const codec::Value object = document_.Parse(manifest).value();
  const std::string_view kind = object["kind"].View();
  const std::string_view ns = object["metadata"]["namespace"].View();
  const auto key_of = [&](std::string_view its_kind, std::string_view name) {
    return fmt::format("{} {}/{}", its_kind, ns.empty() ? ns_ : ns, name);
  };
  if (kind == api::Node::kKind.name) ++nodes_;
  if (kind == kAutoscalerKind) {
    const codec::Value target = object["spec"]["scaleTargetRef"];
    const int64_t least = object["spec"]["minReplicas"].IntegerIn(0, kMostPodsAtOnce, 1);
    if (document_.errors().empty())
      least_replicas_[key_of(target["kind"].View(), target["name"].View())] = least;
  }
  if (kind != api::Pod::kKind.name && !Applier::IsWorkload(kind)) return;

  const int64_t stated = kind == api::DaemonSet::kKind.name ? nodes_ : PodsAtOnce(object);
  const std::string_view name = object["metadata"]["name"].View();
  if (!document_.errors().empty()) return;
  if (name.empty()) {
    unnamed_ += stated;
  } else {
    const std::string key = key_of(kind, name);
    pods_[key] = stated > 0 ? std::max(stated, least_replicas_[key]) : 0;
  }
}

int64_t PodCount::total() const {
  const auto counts = pods_ | std::views::values;
  return std::accumulate(counts.begin(), counts.end(), unnamed_);
}

}  // namespace berth::cli
