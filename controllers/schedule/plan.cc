#include "controllers/schedule/plan.h"

#include <algorithm>
#include <ranges>

#include "api/codec/reservation_schedule.h"
#include "api/time.h"

namespace berth::schedule {
namespace {

using Schedule = api::ReservationSchedule;
using Made = std::vector<const api::Reservation*>;

Time StartOf(const api::Reservation* it) { return it->spec.start_at.value_or(it->meta.created); }

// Also sets when the next of them will have to be made.
std::vector<Schedule::Window> WindowsToCome(const Schedule& schedule, Time now,
                                            SchedulePlan& plan) {
  std::vector<Schedule::Window> windows;
  Schedule::Window next = schedule.WindowAfter(now);
  plan.status.next_start = plan.next_look = next.start;
  for (; std::ssize(windows) < Schedule::kMostAhead; next = schedule.WindowAfter(next.start)) {
    const Time lead_begins = next.start - schedule.spec.lead_time;
    if (std::ssize(windows) >= schedule.spec.ahead && lead_begins > now) {
      plan.next_look = Earliest(plan.next_look, lead_begins);
      break;
    }
    windows.push_back(next);
  }
  return windows;
}

// Not one that somebody has deleted, nor one beside a window that is open from before an edit.
bool MayOpenLate(const Schedule::Window& window, const SchedulePlan& plan, const Made& made,
                 Time now) {
  return plan.status.last_start < window.start &&
         std::ranges::none_of(
             made,
             [&](const api::Reservation* it) {
               return StartOf(it) <= now && it->Expiry().value_or(Time::max()) > now;
             });
}

void PlanWindows(const Schedule& schedule, const Made& made, Time now, SchedulePlan& plan) {
  std::vector<Schedule::Window> wanted;
  if (!schedule.spec.suspend) {
    wanted = WindowsToCome(schedule, now, plan);
    const std::optional<Schedule::Window> open = schedule.WindowAt(now);
    if (open && MayOpenLate(*open, plan, made, now)) plan.to_apply.push_back(*open);
  }
  for (const api::Reservation* it : made) {
    if (StartOf(it) <= now) continue;
    const auto window = std::ranges::find(wanted, it->meta.name, &Schedule::Window::name);
    if (window == wanted.end()) {
      plan.to_delete.push_back(it->meta);
    } else if (api::Get(it->meta.annotations, api::kWindowHashKey) ==
               codec::HashOfWindow(schedule, *window)) {
      wanted.erase(window);
    }
  }
  // One that somebody has brought forward has started, and is theirs.
  std::ranges::copy_if(wanted, std::back_inserter(plan.to_apply),
                       [&](const Schedule::Window& window) {
                         return std::ranges::none_of(made, [&](const auto* it) {
                           return it->meta.name == window.name && StartOf(it) <= now;
                         });
                       });
}

// A Reservation's own end comes first, so that the journal sees it.
void PlanHistory(const Schedule& schedule, Made made, Time now, SchedulePlan& plan) {
  std::erase_if(made, [&](const api::Reservation* it) {
    const Time end = it->Expiry().value_or(Time::max());
    if (end > now && StartOf(it) <= now && end != Time::max())
      plan.next_look = Earliest(plan.next_look, end);
    return end > now || !api::IsFinal(it->status.phase);
  });
  std::ranges::sort(made, std::greater(), StartOf);
  for (const api::Reservation* it : made | std::views::drop(schedule.spec.history_limit))
    plan.to_delete.push_back(it->meta);
}

api::Condition Readiness(const Schedule& schedule, const SchedulePlan& plan) {
  if (!schedule.errors.empty())
    return {"Ready", "False", "InvalidSpec", api::ToString(schedule.errors)};
  if (schedule.spec.suspend) return {"Ready", "False", "Suspended", "it makes no windows"};
  return {"Ready", "True", "Scheduled",
          "the next window starts at " + api::FormatTime(*plan.status.next_start)};
}

}  // namespace

SchedulePlan PlanSchedule(const Schedule& schedule, const Made& made, Time now) {
  SchedulePlan plan{.status = schedule.status};
  plan.status.observed_generation = schedule.meta.generation;
  plan.status.next_start.reset();
  for (const api::Reservation* it : made) {
    if (StartOf(it) <= now && plan.status.last_start < StartOf(it))
      plan.status.last_start = StartOf(it);
  }
  if (schedule.errors.empty()) {
    PlanWindows(schedule, made, now, plan);
    PlanHistory(schedule, made, now, plan);
  }
  api::Condition ready = Readiness(schedule, plan);
  ready.observed_generation = schedule.meta.generation;
  api::SetCondition(plan.status.conditions, std::move(ready), now);
  return plan;
}

}  // namespace berth::schedule
