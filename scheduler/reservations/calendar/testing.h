#pragma once

#include <string>

#include <gmock/gmock.h>

#include "api/time.h"
#include "testing/rig/builders.h"
#include "testing/rig/rig.h"

namespace berth::scheduler::testing {

// Midnight of a Monday, at which tests of the calendar begin.
inline constexpr Time kMonday = std::chrono::sys_days(std::chrono::year(2027) / 2 / 1);

// A shielded cluster of nodes with eight GPUs each. Times are given from kMonday.
class CalendarTest : public ::testing::Test {
 protected:
  CalendarTest() {
    rig.now = kMonday;
    rig.pods_start = true;
  }

  static std::string Gpus(int count) { return fmt::format("nvidia.com/gpu: {}", count); }
  static std::string At(Duration time) { return api::FormatTime(kMonday + time); }

  void AddNode(std::string_view name, std::string_view yaml = "") {
    rig.Set(MakeNode(name, "cpu: 64, memory: 256Gi, " + Gpus(8), yaml));
  }

  // For the pods labelled team=NAME.
  void Reserve(std::string_view name, int gpus, Duration from, Duration until,
               std::string_view more = "") {
    rig.Set(MakeReservation(name, Gpus(gpus),
                            fmt::format("owners: [{{selector: {{matchLabels: {{team: {}}}}}}}], "
                                        "startAt: '{}', expiresAt: '{}', {}",
                                        name, At(from), At(until), more)));
    rig.Advance(std::chrono::milliseconds(1));  // So that the next is younger.
  }
  void Book(std::string_view name, int gpus, Duration from, Duration until,
            std::string_view more = "") {
    Reserve(name, gpus, from, until, fmt::format("firm: true, atEnd: Evict, {}", more));
  }

  void AddPod(std::string_view name, int gpus, std::string_view spec = "",
              std::string_view meta = "") {
    api::Pod pod =
        MakePod(name, Gpus(gpus), fmt::format("metadata: {{{}}}, spec: {{{}}}", meta, spec));
    pod.meta.created = rig.now;
    rig.Set(std::move(pod));
  }
  void AddOwner(std::string_view name, std::string_view team, int gpus,
                std::string_view spec = "") {
    AddPod(name, gpus, spec, fmt::format("labels: {{team: {}}}", team));
  }
  void AddBorrower(std::string_view name, int gpus, std::string_view spec = "") {
    AddPod(name, gpus, spec, "annotations: {berth.dev/borrow: 'true'}");
    rig.Advance(std::chrono::seconds(1));
  }

  void RunUntil(Duration time) { rig.RunUntil(kMonday + time); }

  // Such as "True Booked", or "absent".
  std::string Says(const std::string& name, std::string_view type = api::kBooked) const {
    const api::Condition* it = api::FindCondition(rig.StatusOf(name).conditions, type);
    return it != nullptr ? it->status + " " + it->reason : "absent";
  }
  std::string MessageOf(const std::string& name, std::string_view type = api::kBooked) const {
    return api::FindCondition(rig.StatusOf(name).conditions, type)->message;
  }
  std::vector<std::string> BookedNodesOf(const std::string& name) const {
    return rig.StatusOf(name).booking.value_or(api::Reservation::Booking()).nodes;
  }
  std::string EndOf(const std::string& pod) const {
    return std::string(api::Get(rig.pods.at(pod).meta.annotations, api::kEndsAtKey));
  }

  Rig rig{/*shields=*/true};
};

}  // namespace berth::scheduler::testing
