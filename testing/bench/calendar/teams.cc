#include "testing/bench/calendar/teams.h"

#include <fmt/core.h>

#include "testing/bench/calendar/gpu_meter.h"
#include "testing/bench/calendar/gpu_objects.h"

namespace berth::scheduler::bench {

Teams::Teams(ModelCluster& cluster, const std::vector<Arrivals::Booking>& bookings, bool lend)
    : cluster_(cluster), lend_(lend) {
  cluster.Watch(*this);
  for (int number = 0; const Arrivals::Booking& booking : bookings) {
    const std::string name = fmt::format("booking-{}", ++number);
    cluster.At(kFirstMidnight + booking.asked, [this, name, &booking] { Ask(name, booking); });
    cluster.At(kFirstMidnight + booking.start - std::chrono::minutes(1),
               [this, name, &booking] { GetReady(name, booking); });
  }
}

void Teams::Ask(const std::string& name, const Arrivals::Booking& booking) {
  api::Reservation request =
      GpuBooking(name, booking.nodes, kGpusPerNode, kFirstMidnight + booking.start,
                 booking.end - booking.start);
  if (lend_) request.spec.lend = api::Reservation::Lend();
  cluster_.Create(std::move(request));
}

void Teams::GetReady(const std::string& name, const Arrivals::Booking& booking) {
  if (!told_yes_.contains(name)) return cluster_.DeleteReservation(name);
  ++outcome_.booked;
  outcome_.booked_gpu_hours += GpuHours(booking.nodes * kGpusPerNode, booking.end - booking.start);
  cluster_.At(kFirstMidnight + booking.start, [this, name] {
    if (!Is("Ready", cluster_.ReservationNamed(name))) ++outcome_.late;
  });

  for (int number = 0; const Arrivals::Owner& owner : booking.owners) {
    api::Pod pod = GpuPod(name, ++number, owner.gpus);
    pod.meta.annotations[std::string(api::kClaimPolicyKey)] = "Require";
    cluster_.At(kFirstMidnight + owner.comes, [this, pod] { cluster_.Create(pod); });
    cluster_.At(kFirstMidnight + owner.leaves,
                [this, name = pod.meta.name] { cluster_.DeletePod(name); });
  }
}

void Teams::OnPod(const api::Pod* before, const api::Pod* /*after*/, Time now) {
  if (before == nullptr || api::Get(before->meta.labels, "app") == kJobApp) return;
  if (before->node_name.empty())
    outcome_.longest_wait = std::max<Duration>(outcome_.longest_wait, now - before->meta.created);
}

void Teams::OnStatus(const api::Reservation& reservation, Time /*now*/) {
  if (Is(api::kBooked, reservation)) told_yes_.insert(reservation.meta.name);
}

}  // namespace berth::scheduler::bench
