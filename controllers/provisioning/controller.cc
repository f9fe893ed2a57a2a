#include "controllers/provisioning/controller.h"

#include <ranges>

#include "controllers/provisioning/plan.h"
#include "kube/client/api.h"

namespace berth::provisioning {

ProvisioningController::ProvisioningController(kube::Manager& manager)
    : manager_(manager),
      requests_(manager.Shared<api::ProvisioningRequest>()),
      reservations_(manager.Shared<api::Reservation>()),
      templates_(manager.Shared<api::PodTemplate>()),
      limit_ranges_(manager.Shared<codec::LimitRange>()),
      runtime_classes_(manager.Shared<codec::RuntimeClass>()),
      controller_(manager.loop(), manager.metrics(), "provisioning", 4,
                  [this](std::string key) { return Reconcile(std::move(key)); }) {
  requests_.OnChange([this](const RequestPtr& old, const RequestPtr& now) {
    const RequestPtr& it = now ? now : old;
    if (it->class_name == api::kHoldClass) controller_.Enqueue(it->meta.Key());
  });
  reservations_.OnChange([this](const auto& old, const auto& now) { OnReservation(old, now); });
  const auto wake_those_that_wait = [this](const auto& /*old*/, const auto& /*now*/) {
    for (const std::string& key : awaiting_templates_) controller_.Enqueue(key);
  };
  templates_.OnChange(wake_those_that_wait);
  runtime_classes_.OnChange(wake_those_that_wait);
  manager.WhileLeading(controller_.Run());
}

void ProvisioningController::OnReservation(const ReservationPtr& old, const ReservationPtr& now) {
  if (const std::string key = old ? RequestKeyOf(old->meta) : ""; !key.empty()) {
    made_[key].erase(old->meta.Key());
    if (made_[key].empty()) made_.erase(key);
    controller_.Enqueue(key);
  }
  if (const std::string key = now ? RequestKeyOf(now->meta) : ""; !key.empty()) {
    made_[key].insert(now->meta.Key());
    controller_.Enqueue(key);
  }
}

std::vector<const api::Reservation*> ProvisioningController::MadeFor(const std::string& key) const {
  std::vector<const api::Reservation*> made;
  if (const std::set<std::string>* keys = api::Find(made_, key)) {
    for (const std::string& it : *keys) made.push_back(reservations_.Find(it).get());
  }
  return made;
}

Templates ProvisioningController::TemplatesIn(const std::string& ns) const {
  Templates templates{
      .find = [this, ns](const std::string& name) { return templates_.Find(ns + "/" + name); },
      .context = {.ns = ns, .find_runtime_class = [this](const std::string& name) {
                    return runtime_classes_.Find(name);
                  }}};
  for (const auto& it : limit_ranges_.objects() | std::views::values) {
    if (it->meta.ns == ns) templates.context.limit_ranges.push_back(it);
  }
  return templates;
}

kube::Task<Result<kube::Requeue>> ProvisioningController::Reconcile(std::string key) {
  const RequestPtr request = requests_.Find(key);
  RequestPlan plan =
      PlanRequest(request.get(), MadeFor(key), TemplatesIn(key.substr(0, key.find('/'))), Now());
  awaiting_templates_.erase(key);
  if (plan.awaits_templates) awaiting_templates_.insert(key);

  Result<> outcome;
  for (const api::ObjectMeta& it : plan.to_delete) {
    const Result<> deleted = co_await Delete(it);
    if (outcome) outcome = deleted;
  }
  for (const api::Reservation& it : plan.to_create) {
    const Result<> created = co_await Create(it);
    if (created) continue;
    outcome = Fail("Reservation {}: {}", it.meta.name, created.error().message);
    api::SetCondition(plan.conditions,
                      {std::string(api::ProvisioningRequest::kProvisioned), "False",
                       "ReservationRefused", outcome.error().message, request->meta.generation},
                      Now());
    break;
  }
  if (request && plan.conditions != request->conditions) {
    const Result<> reported = co_await Report(request, plan.conditions);
    if (outcome) outcome = reported;
  }
  if (outcome) co_return plan.next_look;
  // The back-off must not put off a deadline.
  if (plan.next_look) controller_.EnqueueAt(key, *plan.next_look);
  co_return Fail(outcome.error());
}

kube::Task<Result<>> ProvisioningController::Create(api::Reservation member) {
  if (const ReservationPtr there = reservations_.Find(member.meta.Key());
      there && RequestKeyOf(there->meta) != RequestKeyOf(member.meta)) {
    co_return Fail("the name is taken by one that was not made for this request");
  }
  const Result<std::string> reply =
      co_await manager_.client().Create({api::Reservation::kKind, member.meta.ns},
                                        codec::EncodeNew(member, &api::ProvisioningRequest::kKind));
  // After a conflict the watch is about to show the one that we made a moment ago.
  if (reply || reply.error().code == kube::kConflict) co_return Result<>();
  co_return Fail(reply.error());
}

kube::Task<Result<>> ProvisioningController::Delete(api::ObjectMeta reservation) {
  const Result<std::string> reply = co_await manager_.client().Delete(
      {api::Reservation::kKind, reservation}, kube::DeleteOnly(reservation.uid));
  co_return kube::DoneOrStale(reply);
}

kube::Task<Result<>> ProvisioningController::Report(RequestPtr request,
                                                    api::Conditions conditions) {
  using Request = api::ProvisioningRequest;
  const Result<Request> reply =
      co_await kube::Api<Request>(manager_.client(), request->meta.ns)
          .Patch(request->meta.name, kube::PatchType::kMerge,
                 codec::EncodeConditionsPatch(request->meta, conditions), "status");
  if (!reply) co_return kube::DoneOrStale(reply);

  for (const std::string_view type :
       {Request::kProvisioned, Request::kFailed, Request::kBookingExpired}) {
    const api::Condition* it = FindTrue(conditions, type);
    if (it == nullptr || FindTrue(request->conditions, type) != nullptr) continue;
    const auto level =
        type == Request::kProvisioned ? kube::Event::Type::kNormal : kube::Event::Type::kWarning;
    manager_.events().Record(Request::kKind, request->meta,
                             {level, it->reason, "Provisioning", it->message});
  }
  co_return Result<>();
}

}  // namespace berth::provisioning
