#include "api/codec/reservation_schedule.h"

#include <nlohmann/json.hpp>

#include "api/codec/common_fields.h"
#include "api/time.h"
#include "base/text.h"

namespace berth::codec {
namespace {

using api::ReservationSchedule;

void DescribeTimes(Fields& fields, ReservationSchedule::Spec& spec) {
  std::string cron;
  std::string zone = "UTC";
  fields.Required("schedule",
                  "When each window starts, in a CronJob's syntax, such as 0 8 * * 1-5.", cron,
                  {.min = 1, .max = 256});
  fields.Defaulted("timeZone", "The zone of those times, such as Europe/Berlin.", zone,
                   {.min = 1, .max = 64});
  fields.Required("duration", "How long each window lasts, such as 10h. Windows must not overlap.",
                  spec.duration, kSpan);

  if (const Result<api::Cron> parsed = api::Cron::Parse(cron)) {
    spec.cron = *parsed;
  } else if (!cron.empty()) {
    fields["schedule"].Invalid(parsed.error().message);
  }
  if (const Result<absl::TimeZone> found = api::FindTimeZone(zone)) {
    spec.zone = *found;
  } else if (!zone.empty()) {
    fields["timeZone"].Invalid(found.error().message);
  }
  if (fields["duration"].IsString() &&
      api::ParseDuration(fields["duration"].View()) == Duration::zero()) {
    fields["duration"].Invalid("must be more than 0s");
  }
  if (const Duration gap = spec.cron ? spec.cron->ShortestGap() : Duration::max();
      spec.duration > gap) {
    fields["duration"].Invalid(fmt::format("windows would overlap, as two of them start {} apart",
                                           absl::FormatDuration(absl::FromChrono(gap))));
  }
}

void DescribeTemplate(Fields& fields, ReservationSchedule::Spec& spec) {
  fields.Optional("metadata", "For each Reservation.", [&] {
    fields.Optional("labels", "Its labels.", spec.labels, {.entry = CheckLabel});
    fields.Optional("annotations", "Its annotations.", spec.annotations,
                    {.entry = CheckAnnotationKey});
  });
  api::Reservation::Spec reservation;
  fields.Required("spec", "A Reservation's spec, without startAt, ttl and expiresAt.",
                  [&] { DescribeSpecOfWindows(fields, reservation); });
  spec.reservation = fields["spec"].Json();
  spec.lead_time = reservation.lead_time.value_or(Duration());
}

nlohmann::json WindowWithoutItsHash(const ReservationSchedule& schedule,
                                    const ReservationSchedule::Window& window) {
  nlohmann::json meta = {{"name", window.name}, {"namespace", schedule.meta.ns}};
  for (const auto& [key, value] : schedule.spec.labels) meta["labels"][key] = value;
  for (const auto& [key, value] : schedule.spec.annotations) meta["annotations"][key] = value;
  if (!schedule.meta.uid.empty()) {
    meta["ownerReferences"].push_back({{"apiVersion", ReservationSchedule::kKind.api_version},
                                       {"kind", ReservationSchedule::kKind.name},
                                       {"name", schedule.meta.name},
                                       {"uid", schedule.meta.uid},
                                       {"controller", true}});
  }
  nlohmann::json spec = nlohmann::json::parse(schedule.spec.reservation);
  spec.update(
      {{"startAt", api::FormatTime(window.start)},
       {"expiresAt", api::FormatTime(std::chrono::ceil<std::chrono::seconds>(window.end))}});
  // Berth makes these with its own rights, which reach further than their author's.
  spec.erase("replaces");
  return {{"apiVersion", api::Reservation::kKind.api_version},
          {"kind", api::Reservation::kKind.name},
          {"metadata", std::move(meta)},
          {"spec", std::move(spec)}};
}

}  // namespace

void Describe(Fields& fields, ReservationSchedule& schedule) {
  fields.Kind({.doc = "A ReservationSchedule makes a Reservation for each of its windows, as a "
                      "CronJob makes Jobs.",
               .short_names = {"rsvs"},
               .columns = {{"Schedule", ".spec.schedule"},
                           {"Zone", ".spec.timeZone"},
                           {"Duration", ".spec.duration"},
                           {"Next", ".status.nextStart"},
                           kReasonColumn,
                           kMessageColumn,
                           kAgeColumn}});
  ReservationSchedule::Spec& spec = schedule.spec;
  fields.Required("spec", "When to hold what.", [&] {
    DescribeTimes(fields, spec);
    fields.Required("template",
                    "What each window holds. An edit changes the windows that have yet to start.",
                    [&] { DescribeTemplate(fields, spec); });
    fields.Defaulted(
        "ahead",
        "The number of windows to make in advance. Any whose leadTime has begun is made too.",
        spec.ahead, {.min = 0, .max = ReservationSchedule::kMostAhead});
    fields.Optional("suspend", "Make no windows, and delete those that have yet to start.",
                    spec.suspend);
    fields.Defaulted("historyLimit", "The number of past windows to keep.", spec.history_limit,
                     {.min = 0, .max = 100});
  });
  schedule.errors = fields.input().errors();

  ReservationSchedule::Status& status = schedule.status;
  fields.Optional("status", "What Berth has made of it.", [&] {
    DescribeObservedGeneration(fields, status.observed_generation);
    fields.Optional(
        "lastStart",
        "The start of the latest window that has opened. Berth doesn't make that one again.",
        status.last_start);
    fields.Optional("nextStart", "The start of the next window.", status.next_start);
    DescribeConditions(
        fields, "Ready is True while Berth can make its windows, whether or not they find room.",
        status.conditions);
  });
}

std::string HashOfWindow(const ReservationSchedule& schedule,
                         const ReservationSchedule::Window& window) {
  return ShortHash(Dump(WindowWithoutItsHash(schedule, window)));
}

std::string EncodeWindow(const ReservationSchedule& schedule,
                         const ReservationSchedule::Window& window) {
  nlohmann::json reservation = WindowWithoutItsHash(schedule, window);
  reservation["metadata"]["annotations"][api::kWindowHashKey] = HashOfWindow(schedule, window);
  return Dump(reservation);
}

}  // namespace berth::codec
