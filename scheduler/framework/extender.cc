#include "scheduler/framework/extender.h"

#include <algorithm>

namespace berth::scheduler {
namespace {

bool Judges(const Extender& extender, const api::Pod& pod) {
  const bool only_binds = extender.filter_verb.empty() && extender.prioritize_verb.empty() &&
                          extender.preempt_verb.empty();
  return !only_binds && extender.Concerns(pod);
}

}  // namespace

bool Extender::Concerns(const api::Pod& pod) const {
  return managed_resources.empty() || std::ranges::any_of(managed_resources, [&](const auto& it) {
           return pod.spec->requests[it.name] > 0;
         });
}

bool Extenders::Have(std::string Extender::* verb, const api::Pod& pod) const {
  return std::ranges::any_of(
      *this, [&](const Extender& it) { return !(it.*verb).empty() && it.Concerns(pod); });
}

bool Extenders::Judge(const api::Pod& pod) const { return JudgeBoth(pod, pod); }

bool Extenders::JudgeBoth(const api::Pod& a, const api::Pod& b) const {
  return std::ranges::any_of(*this,
                             [&](const Extender& it) { return Judges(it, a) && Judges(it, b); });
}

bool Extenders::Ignore(std::string_view resource) const {
  return std::ranges::any_of(*this, [&](const Extender& extender) {
    return std::ranges::any_of(extender.managed_resources, [&](const auto& it) {
      return it.is_ignored_by_scheduler && it.name == resource;
    });
  });
}

}  // namespace berth::scheduler
