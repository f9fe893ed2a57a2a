#include "scheduler/reservations/calendar/timeline.h"

#include <algorithm>
#include <array>
#include <random>

#include <gtest/gtest.h>

namespace berth::scheduler {
namespace {

constexpr int kTicks = 40;
constexpr std::array<ResourceId, 2> kColumns = {resource::kCpu, resource::kMemory};

Time Tick(int64_t tick) { return Time(Duration(tick)); }

// A timeline beside a table of what is in use at every tick. Nothing changes after the last.
class TimelineModel {
 public:
  explicit TimelineModel(uint32_t seed) : random_(seed) {
    for (int spans = Roll(12); spans > 0; --spans) {
      const int from = Roll(kTicks - 1);
      const int until = Roll(4) == 0 ? kTicks : Roll(kTicks - 1);
      const int times = Roll(4) - 1;
      const Amounts amounts = SomeAmounts(4);
      timeline.Add({Tick(from), until == kTicks ? kNever : Tick(until)}, amounts, times);
      for (int tick = from; tick < until; ++tick) use.at(tick).Add(amounts, times);
    }
  }

  int Roll(int sides) { return static_cast<int>(random_() % sides); }

  Amounts SomeAmounts(int most) {
    Amounts amounts;
    for (const ResourceId id : kColumns) amounts.Add(id, Roll(most + 1));
    return amounts;
  }

  int64_t MostOf(ResourceId id, int from, int until) const {
    int64_t most = use.at(from)[id];
    for (int tick = from; tick < std::min(until, kTicks); ++tick)
      most = std::max(most, use.at(tick)[id]);
    return most;
  }

 private:
  std::minstd_rand random_;

 public:
  const int first = Roll(kTicks / 2);
  Timeline timeline{{.from = Tick(first)}};
  std::array<Amounts, kTicks> use;
};

TEST(Timeline, HasThePeaksOfATableOfEveryMoment) {
  for (uint32_t seed = 1; seed <= 2000; ++seed) {
    TimelineModel model(seed);
    const int from = model.first + model.Roll(kTicks - model.first);
    const int until = from + 1 + model.Roll(kTicks);
    const std::map<Time, Amounts> peaks = model.timeline.RunningPeaks();
    const Amounts& so_far = std::prev(peaks.lower_bound(Tick(until)))->second;
    for (const ResourceId id : kColumns) {
      ASSERT_EQ(so_far[id], model.MostOf(id, model.first, until)) << seed;
      ASSERT_EQ(model.timeline.first()[id], model.use.at(model.first)[id]) << seed;
      ASSERT_EQ(model.timeline.Peak()[id], model.MostOf(id, model.first, kTicks)) << seed;
      ASSERT_EQ(model.timeline.Peak({Tick(from), Tick(until)})[id], model.MostOf(id, from, until))
          << seed;
    }
  }
}

TEST(Timeline, HasTheOpeningsOfATableOfEveryMoment) {
  int64_t with_room = 0;
  for (uint32_t seed = 1; seed <= 2000; ++seed) {
    TimelineModel model(seed);
    const Amounts each = model.SomeAmounts(3);
    const Amounts room = model.SomeAmounts(12);
    const int length = 1 + model.Roll(12);
    const bool for_ever = model.Roll(4) == 0;
    const std::vector<Window> openings = model.timeline.Openings(
        each, room, 3, for_ever ? std::nullopt : std::optional(Duration(length)));

    for (int start = model.first; start < kTicks; ++start) {
      int64_t fitting = 0;
      const auto has_room = [&](Amounts::Entry it) {
        return model.MostOf(it.id, start, for_ever ? kTicks : start + length) +
                   (fitting + 1) * it.amount <=
               room[it.id];
      };
      while (fitting < 3 && std::ranges::all_of(each, has_room)) ++fitting;
      with_room += fitting > 0 ? 1 : 0;
      ASSERT_EQ(std::ranges::count_if(
                    openings,
                    [&](const Window& it) { return it.Overlaps({Tick(start), Tick(start + 1)}); }),
                fitting)
          << seed << " at " << start;
    }
  }
  EXPECT_GT(with_room, 10'000);
}

}  // namespace
}  // namespace berth::scheduler
