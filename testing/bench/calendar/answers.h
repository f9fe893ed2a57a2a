#pragma once

#include <cstdint>

namespace berth::scheduler::bench {

struct FullCalendar {
  int64_t nodes = 5'000;
  int64_t bookings = 10'000;
  int64_t questions = 1'000;
  uint64_t seed = 1;
};

// Has the engine book that much, and prints how long it then takes to answer a request, and to
// place a plain pod.
void TimeAnswers(const FullCalendar& size);

}  // namespace berth::scheduler::bench
