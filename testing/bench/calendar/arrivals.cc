#include "testing/bench/calendar/arrivals.h"

#include <algorithm>

#include "testing/bench/calendar/gpu_objects.h"
#include "testing/simulation/dice.h"

namespace berth::scheduler::bench {
namespace {

using namespace std::chrono_literals;
using simulation::Dice;

constexpr int kTeams = 8;
constexpr int kWorkdays = 5;

Duration UpTo(int64_t percent, Duration whole, Dice& dice) {
  return whole * dice.Below(10 * percent) / 1000;
}

// A team may not come at all. One that does is often late, often leaves early, and leaves some
// nodes unused. The others run one large pod, or several small ones that come and go.
std::vector<Arrivals::Owner> OwnersOf(const Arrivals::Booking& booking, Dice& dice) {
  if (dice.Percent(8)) return {};
  const Duration length = booking.end - booking.start;
  const Duration comes = booking.start + (dice.Percent(60) ? UpTo(25, length, dice) : 0h);
  const Duration leaves = booking.end - (dice.Percent(60) ? UpTo(40, length, dice) : 0h);
  const int64_t gpus = dice.OneOf({2, 4, 8, 8});
  const int64_t nodes = dice.Between((booking.nodes + 1) / 2, booking.nodes);

  std::vector<Arrivals::Owner> owners(nodes * kGpusPerNode / gpus, {gpus, comes, leaves});
  if (gpus == kGpusPerNode) return owners;
  for (Arrivals::Owner& it : owners) {
    it.comes += UpTo(20, leaves - comes, dice);
    it.leaves -= UpTo(20, leaves - comes, dice);
  }
  return owners;
}

// It is asked for half a day to three days ahead, or else as the week begins.
Arrivals::Booking BookingFor(Duration start, Duration length, int64_t nodes, Dice& dice) {
  Arrivals::Booking booking{std::max<Duration>(start - dice.Between(12 * 60, 72 * 60) * 1min, 0h),
                            start, start + length, nodes};
  booking.owners = OwnersOf(booking, dice);
  return booking;
}

// Office hours on most workdays, a run through some nights, and perhaps one through the weekend.
void AddBookingsOfATeam(std::vector<Arrivals::Booking>& bookings, Dice& dice) {
  const auto perhaps = [&](int64_t chance, Duration start, int64_t least_hours, int64_t most_hours,
                           int64_t most_nodes) {
    if (!dice.Percent(chance)) return;
    const Duration length = dice.Between(least_hours, most_hours) * 1h;
    const int64_t nodes = dice.Between(2, most_nodes);
    bookings.push_back(BookingFor(start, length, nodes, dice));
  };
  for (int day = 0; day < kWorkdays; ++day) {
    perhaps(85, day * 24h + dice.Between(8, 10) * 1h, 6, 10, 10);
    perhaps(50, day * 24h + 20h, 8, 12, 12);
  }
  perhaps(50, kWorkdays * 24h + 8h, 24, 38, 12);
}

// Most are small and brief.
Arrivals::Job JobAt(Duration comes, Dice& dice) {
  const int64_t gpus = dice.OneOf({1, 1, 1, 1, 1, 2, 2, 4, 4, 8});
  const Duration least = dice.OneOf<Duration>({5min, 10min, 20min, 40min, 80min, 160min});
  const Duration runs = least + UpTo(100, least, dice);
  const Duration estimate = runs * dice.Between(120, 300) / 100;
  return {comes, gpus, runs, (estimate / 15min + 1) * 15min};
}

int64_t JobsPerHourAt(Duration time) {
  const Duration hour = time % 24h;
  return time < kWorkdays * 24h && hour >= 8h && hour < 20h ? 150 : 70;
}

}  // namespace

Arrivals Arrivals::Of(uint64_t seed) {
  Dice dice(seed);
  Arrivals arrivals;
  for (int team = 0; team < kTeams; ++team) AddBookingsOfATeam(arrivals.bookings, dice);
  for (Duration time = 0s; time < kWeek; time += 1s) {
    if (dice.Below(3600) < JobsPerHourAt(time)) arrivals.jobs.push_back(JobAt(time, dice));
  }
  return arrivals;
}

}  // namespace berth::scheduler::bench
