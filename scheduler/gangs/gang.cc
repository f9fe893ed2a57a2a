#include "scheduler/gangs/gang.h"

#include "base/text.h"

namespace berth::scheduler {
namespace {

template <typename T>
Result<api::GangTerms> TermsOfPodGroup(const std::string& ns, const std::string& name,
                                       const Catalog& catalog) {
  const auto group = catalog.Find<T>(ns, name);
  if (!group)
    return Fail("waiting for its PodGroup {} ({}) to be created", Quote(name),
                T::kKind.api_version);
  if (!group->terms.unsupported.empty())
    return Fail("Berth cannot evaluate {} of its PodGroup {}; use another scheduler for this gang",
                group->terms.unsupported, name);
  return group->terms;
}

Result<api::GangTerms> TermsOf(const api::GangName& gang, const api::ObjectMeta& pod,
                               const Catalog& catalog) {
  const std::string name(gang.name);
  if (gang.api == api::GangName::Api::kPodGroup)
    return TermsOfPodGroup<api::PodGroup>(pod.ns, name, catalog);
  if (gang.api == api::GangName::Api::kVolcano)
    return TermsOfPodGroup<api::VolcanoPodGroup>(pod.ns, name, catalog);
  const Result<int64_t> size = api::GangSizeOf(pod.labels);
  if (!size) return Fail("label {}: {}", api::kGangSizeKey, size.error().message);
  return api::GangTerms{.min_member = *size};
}

std::string_view TaskOf(const api::ObjectMeta& pod) {
  return api::Get(pod.annotations, api::kVolcanoTaskKey);
}

}  // namespace

const GangCensus::Count& GangCensus::Of(const std::string& gang_key) const {
  static const Count kNone;
  const Count* count = api::Find(counts_, gang_key);
  return count != nullptr ? *count : kNone;
}

void GangCensus::Add(const api::Pod& pod, int64_t sign) {
  if (pod.meta.deleted || !api::GangName::Of(pod.meta)) return;
  const auto entry = counts_.try_emplace(api::GangKeyOf(pod.meta)).first;
  Count& count = entry->second;
  if (const std::string_view task = TaskOf(pod.meta); !task.empty())
    count.by_task[std::string(task)] += sign;
  count.all += sign;
  if (count.all == 0) counts_.erase(entry);
}

int64_t SucceededBefore(const api::ObjectMeta& pod, const Catalog& catalog) {
  const auto job = pod.controller ? catalog.Find<api::Job>(pod.ns, pod.controller->name) : nullptr;
  return job && job->meta.uid == pod.controller->uid ? job->succeeded : 0;
}

Result<Gang> Gang::Of(const api::ObjectMeta& pod, const Cluster& cluster) {
  const api::GangName joined = *api::GangName::Of(pod);
  Result<api::GangTerms> terms = TermsOf(joined, pod, cluster.catalog);
  if (!terms) return Fail(terms.error());

  const GangCensus::Count& count = cluster.State<GangCensus>().Of(api::GangKeyOf(pod));
  const int64_t succeeded = SucceededBefore(pod, cluster.catalog);
  Gang gang{std::string(joined.name), std::move(*terms), count.all + succeeded};
  for (const auto& [task, needs] : gang.terms.min_by_task) {
    const int64_t* placed = api::Find(count.by_task, task);
    const int64_t has = (placed != nullptr ? *placed : 0) + (task == TaskOf(pod) ? succeeded : 0);
    if (has >= needs) continue;
    gang.unmet.push_back({fmt::format("task {} of its gang {}", task, gang.name), has, needs,
                          [task = task](const api::Pod& it) { return TaskOf(it.meta) == task; }});
  }
  if (gang.placed < gang.terms.min_member)
    gang.unmet.push_back({"its gang " + gang.name, gang.placed, gang.terms.min_member});
  return gang;
}

}  // namespace berth::scheduler
