#pragma once

#include <set>
#include <string>

#include <fmt/format.h>

#include "api/codec/gang.h"
#include "scheduler/reservations/calendar/testing.h"

namespace berth::scheduler::testing {

// Gangs of PodGroups, on nodes with eight GPUs. Their pods are named such as red-0.
class GangTest : public CalendarTest {
 protected:
  void AddNodes(std::string_view names) {
    for (const char name : names) AddNode(std::string(1, name));
  }
  void SetPodGroup(std::string_view gang, std::string_view spec) {
    auto group = MakeObject<api::PodGroup>(gang, fmt::format("spec: {{{}}}", spec));
    group.meta.generation = ++generation_;
    rig.Set(std::move(group));
  }
  void Join(std::string_view gang, int index, int gpus, std::string_view spec = "") {
    AddPod(fmt::format("{}-{}", gang, index), gpus, spec,
           fmt::format("labels: {{{}: {}}}", api::kPodGroupKey, gang));
  }
  void AddGang(std::string_view gang, int pods, int gpus, std::string_view spec = "") {
    SetPodGroup(gang, fmt::format("minMember: {}", pods));
    for (int i = 0; i < pods; ++i) Join(gang, i, gpus, spec);
  }
  void Occupy(std::string_view pod, std::string_view node, int gpus, std::string_view spec = "") {
    AddPod(pod, gpus, fmt::format("nodeName: {}, {}", node, spec));
  }
  void Pass(Duration time) { rig.RunUntil(rig.now + time); }

  // Sorted, and joined.
  std::string NodesOf(const std::string& gang) const {
    std::multiset<std::string> nodes;
    for (const auto& [name, pod] : rig.pods) {
      if (name.starts_with(gang + "-")) nodes.insert(pod.node_name);
    }
    return fmt::format("{}", fmt::join(nodes, ""));
  }

  // The same, of the slots that Berth keeps for it.
  std::string SlotsOf(const std::string& gang) const {
    std::multiset<std::string> nodes;
    for (const auto& [name, reservation] : rig.reservations) {
      for (const api::Reservation::Slot& slot : reservation.status.slots) {
        if (name.starts_with(gang + "-")) nodes.insert(slot.node);
      }
    }
    return fmt::format("{}", fmt::join(nodes, ""));
  }

 private:
  int64_t generation_ = 0;
};

}  // namespace berth::scheduler::testing
