#pragma once

#include "api/codec/fields.h"
#include "api/reservation.h"
#include "api/reservation_policy.h"

namespace berth::codec {

// The rules of a container's requests.
void CheckSlotResource(std::string_view name, Value value);

void Describe(Fields& fields, api::Additions& added);
void Describe(Fields& fields, api::Reservation::Booking& booking);
void Describe(Fields& fields, api::Reservation::Status& status);
void Describe(Fields& fields, api::Reservation& reservation);
void Describe(Fields& fields, api::ReservationPolicy& policy);

std::string EncodeStatusUpdate(const api::ObjectMeta& meta, const api::Reservation::Status& status);

// The body that creates a Reservation of Berth's own making. With a kind, its controller owns it.
std::string EncodeNew(api::Reservation made, const api::Kind* kind_of_controller = nullptr);

}  // namespace berth::codec
