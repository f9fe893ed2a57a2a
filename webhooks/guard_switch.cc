#include "webhooks/guard_switch.h"

#include <spdlog/spdlog.h>

#include "api/codec/reservation.h"
#include "api/guard.h"

namespace berth::webhooks {

// For what no Reservation announces: a start time, or a workload's annotation.
constexpr Duration kGuardCheckPeriod = std::chrono::seconds(1);

GuardSwitch::GuardSwitch(kube::Manager& manager, std::function<bool()> is_needed)
    : manager_(manager),
      is_needed_(std::move(is_needed)),
      registrations_(manager.client(),
                     {.fields = fmt::format("metadata.name={}", Registration::kName)}),
      on_gauge_(manager.metrics().Gauge("berth_guard_on",
                                        "1 while the API server is told to call the guard.")) {
  registrations_.OnChange([this](const auto& old, const auto& now) {
    on_gauge_.Set(now && now->CallsTheGuard() ? 1 : 0);
    if (now && !old && !now->HasTheGuard()) {
      spdlog::warn("{} {} lacks the guard, so only shields protect held room: apply config/default",
                   ValidatingRegistration::kKind.name, Registration::kName);
    }
    changed_.Notify();
  });
  manager.Shared<api::Reservation>().OnChange([this](const auto& old, const auto& now) {
    if (now && (!old || old->meta.generation != now->meta.generation)) changed_.Notify();
  });
  manager.AddCache(registrations_);
  manager.WhileLeading(Run());
}

bool GuardSwitch::is_on() const {
  const auto registration = registrations_.Find(std::string(Registration::kName));
  return registration && registration->CallsTheGuard();
}

kube::Task<> GuardSwitch::Run() {
  std::optional<Time> last_needed;
  for (std::string reported;;) {
    const auto registration = registrations_.Find(std::string(Registration::kName));
    // When an earlier leader last needed it is not known.
    const bool is_inherited = !last_needed && is_on();
    if (is_inherited || is_needed_()) last_needed = Now();
    const bool on = last_needed && Now() < *last_needed + api::kGuardAfterHold;

    const Result<> set = co_await Set(registration, on);
    const std::string failure = set ? "" : set.error().message;
    if (std::exchange(reported, failure) != failure && !set) {
      spdlog::warn("cannot switch the guard {}: {}", on ? "on" : "off", failure);
    }
    co_await changed_.WaitFor(kGuardCheckPeriod);
  }
}

kube::Task<Result<>> GuardSwitch::Set(std::shared_ptr<const Registration> registration, bool on) {
  const std::optional<std::string> patch =
      registration ? registration->PatchToSwitchTheGuard(on) : std::nullopt;
  if (!patch) co_return Result<>();
  const kube::Target target(ValidatingRegistration::kKind, registration->meta);
  const auto patched = co_await manager_.client().Patch(target, kube::PatchType::kStrategic, *patch,
                                                        kube::Priority::kBind);
  if (!patched) co_return Fail(patched.error());
  co_return Result<>();
}

}  // namespace berth::webhooks
