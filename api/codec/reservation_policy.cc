#include "api/codec/common_fields.h"
#include "api/codec/placement.h"
#include "api/codec/reservation.h"

namespace berth::codec {
namespace {

void CheckHeldResource(std::string_view name, Value value) {
  CheckSlotResource(name == api::kPods ? api::kMemory : name, value);
}

}  // namespace

void Describe(Fields& fields, api::ReservationPolicy& policy) {
  fields.Kind(
      {.doc = "A ReservationPolicy caps the Reservations of each namespace that it selects, holds "
              "on delete included. Where several select a namespace, all apply.",
       .short_names = {"rsvpolicy"},
       .columns = {{"Max held", ".spec.maxHeld"},
                   {"Max lifetime", ".spec.maxLifetime"},
                   {"Max priority", ".spec.maxPriority", "integer"},
                   kAgeColumn}});
  fields.Required("spec", "Which namespaces, and their caps.", [&] {
    api::Resources most;
    fields.Optional("namespaceSelector", "Namespaces with these labels. Without it, all.",
                    policy.namespaces, {.atomic = true});
    fields.Optional(
        "maxHeld",
        "The most that one namespace's slots may hold together, by resource; each slot is one of "
        "its pods. 0 forbids. For these resources, holds don't count against ResourceQuotas.",
        most, {.max = 64, .entry = CheckHeldResource});
    fields.Optional("maxLifetime",
                    "A Reservation expires at the latest this long after it began to hold.",
                    policy.max_lifetime,
                    {.max = 64,
                     .pattern = "^(([0-9]+([.][0-9]*)?|[.][0-9]+)(ns|us|µs|ms|s|m|h|d))+$",
                     .mismatch = kSpan.mismatch,
                     .check = CheckNotNegative});
    fields.Optional("maxPriority",
                    "A Reservation whose PriorityClass is higher has this priority instead. Up to "
                    "it, a Reservation may have a class that the namespace's pods may not.",
                    policy.max_priority);
    for (const auto& [name, value] : fields["maxHeld"].Fields()) {
      if (value) policy.max_held.emplace(name, most[name]);
    }
    if (policy.max_lifetime == Duration::zero()) {
      fields["maxLifetime"].Invalid("must be more than 0s; leave it out for no limit");
    }
  });
}

}  // namespace berth::codec
