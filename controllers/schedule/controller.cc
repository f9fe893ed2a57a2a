#include "controllers/schedule/controller.h"

#include "controllers/schedule/plan.h"
#include "kube/client/api.h"

namespace berth::schedule {
namespace {

// Null unless a schedule made it.
const api::OwnerReference* ScheduleOf(const std::shared_ptr<const api::Reservation>& it) {
  const bool has_one = it && it->meta.controller &&
                       it->meta.controller->kind == api::ReservationSchedule::kKind.name;
  return has_one ? &*it->meta.controller : nullptr;
}

}  // namespace

ScheduleController::ScheduleController(kube::Manager& manager)
    : manager_(manager),
      schedules_(manager.Shared<api::ReservationSchedule>()),
      reservations_(manager.Shared<api::Reservation>()),
      controller_(manager.loop(), manager.metrics(), "schedule", 2,
                  [this](std::string key) { return Reconcile(std::move(key)); }) {
  schedules_.OnChange([this](const SchedulePtr& /*old*/, const SchedulePtr& now) {
    if (now) controller_.Enqueue(now->meta.Key());
  });
  reservations_.OnChange([this](const auto& old, const auto& now) { OnReservation(old, now); });
  manager.WhileLeading(controller_.Run());
}

void ScheduleController::OnReservation(const ReservationPtr& old, const ReservationPtr& now) {
  if (ScheduleOf(old) == nullptr && ScheduleOf(now) == nullptr) return;
  if (old && now && old->meta.generation == now->meta.generation &&
      old->status.phase == now->status.phase && old->meta.controller == now->meta.controller) {
    return;
  }
  if (const api::OwnerReference* it = ScheduleOf(old)) {
    made_[it->uid].erase(old->meta.Key());
    if (made_[it->uid].empty()) made_.erase(it->uid);
    controller_.Enqueue(old->meta.ns + "/" + it->name);
  }
  if (const api::OwnerReference* it = ScheduleOf(now)) {
    made_[it->uid].insert(now->meta.Key());
    controller_.Enqueue(now->meta.ns + "/" + it->name);
  }
}

std::vector<const api::Reservation*> ScheduleController::MadeBy(
    const api::ObjectMeta& schedule) const {
  std::vector<const api::Reservation*> made;
  const std::set<std::string>* keys = api::Find(made_, schedule.uid);
  if (keys == nullptr) return made;
  for (const std::string& key : *keys) {
    const ReservationPtr it = reservations_.Find(key);
    // Anybody can name a UID, from any namespace.
    if (it && it->meta.ns == schedule.ns) made.push_back(it.get());
  }
  return made;
}

kube::Task<Result<kube::Requeue>> ScheduleController::Reconcile(std::string key) {
  const SchedulePtr schedule = schedules_.Find(key);
  if (!schedule || schedule->meta.deleted) co_return kube::kDone;
  SchedulePlan plan = PlanSchedule(*schedule, MadeBy(schedule->meta), Now());

  // One window that fails doesn't keep the others from being made.
  Result<> outcome;
  for (const api::ObjectMeta& it : plan.to_delete) {
    const Result<> deleted = co_await Delete(it);
    if (outcome) outcome = deleted;
  }
  for (const api::ReservationSchedule::Window& it : plan.to_apply) {
    const Result<> applied = co_await Apply(schedule, it);
    if (outcome && !applied) outcome = Fail("Reservation {}: {}", it.name, applied.error().message);
  }
  if (!outcome) {
    plan.status.conditions = schedule->status.conditions;
    api::SetCondition(
        plan.status.conditions,
        {"Ready", "False", "WindowRefused", outcome.error().message, schedule->meta.generation},
        Now());
  }

  if (plan.status != schedule->status) {
    const auto reply =
        co_await kube::Api<api::ReservationSchedule>(manager_.client(), schedule->meta.ns)
            .UpdateStatus(schedule->meta, plan.status);
    if (reply && !outcome) {
      manager_.events().Record(
          api::ReservationSchedule::kKind, schedule->meta,
          {kube::Event::Type::kWarning, "WindowRefused", "Scheduling", outcome.error().message});
    }
    if (outcome) outcome = kube::DoneOrStale(reply);
  }
  if (outcome) co_return plan.next_look;
  // The back-off must not put off the next window.
  if (plan.next_look) controller_.EnqueueAt(key, *plan.next_look);
  co_return Fail(outcome.error());
}

kube::Task<Result<>> ScheduleController::Apply(SchedulePtr schedule,
                                               api::ReservationSchedule::Window window) {
  const ReservationPtr there = reservations_.Find(schedule->meta.ns + "/" + window.name);
  if (there && (ScheduleOf(there) == nullptr || ScheduleOf(there)->uid != schedule->meta.uid)) {
    co_return Fail("the name is taken by one that this schedule did not make");
  }
  const Result<std::string> reply = co_await manager_.client().Patch(
      {api::Reservation::kKind, schedule->meta.ns, window.name}, kube::PatchType::kApply,
      codec::EncodeWindow(*schedule, window));
  if (reply) co_return Result<>();
  // It is made again once it has gone.
  const bool needs_replacing =
      there && reply.error().message.find(" is immutable") != std::string::npos;
  if (needs_replacing) co_return co_await Delete(there->meta);
  co_return Fail(reply.error());
}

kube::Task<Result<>> ScheduleController::Delete(api::ObjectMeta reservation) {
  const Result<std::string> reply = co_await manager_.client().Delete(
      {api::Reservation::kKind, reservation}, kube::DeleteOnly(reservation.uid));
  co_return kube::DoneOrStale(reply);
}

}  // namespace berth::schedule
