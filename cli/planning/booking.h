#pragma once

#include <string>

#include "api/reservation.h"
#include "cli/cluster.h"

namespace berth::cli {

// Berth's answer to a firm Reservation.
struct BookingAnswer {
  api::Reservation reservation;
  std::string json;  // As it was stored.
  bool is_booked = false;
};

struct BookingRequest {
  api::ObjectMeta meta;
  bool takes_earliest = false;  // After a no, it moves to the earliest start that Berth names.
  Duration patience{};
};

// Runs `create`, which makes the Reservation, and waits for the answer. Unless that is yes it
// deletes the Reservation again, if it is interrupted too, since Berth would otherwise book it
// whenever room came free.
Result<BookingAnswer> AskForBooking(Cluster& cluster, const BookingRequest& request,
                                    const std::function<Result<>()>& create);

// "from 2027-02-01 08:00 to 2027-02-01 20:00 on gpu-1 and gpu-2. Its pods are…"
std::string DescribeBooking(const api::Reservation& reservation, Time now);
// Why not, and what to try instead.
std::string DescribeRefusal(const api::Reservation& reservation, Time now);

}  // namespace berth::cli
