#pragma once

#include <algorithm>
#include <cstdint>
#include <initializer_list>
#include <iterator>
#include <random>
#include <utility>
#include <vector>

#include "base/clock.h"

namespace berth::scheduler::simulation {

// All chance in a run. It avoids <random>'s distributions, which differ between libraries.
class Dice {
 public:
  explicit Dice(uint64_t seed) : bits_(seed) {}

  int64_t Below(int64_t end) { return static_cast<int64_t>(bits_() % static_cast<uint64_t>(end)); }
  int64_t Between(int64_t least, int64_t most) { return least + Below(most - least + 1); }
  bool Percent(int64_t chance) { return Below(100) < chance; }

  // Each of three orders of magnitude below `longest` is about as likely as the others.
  Duration Lag(Duration longest) { return Duration(1 + Below((longest.count() >> Below(10)) + 1)); }

  template <typename T>
  T OneOf(std::initializer_list<T> choices) {
    return std::data(choices)[Below(std::ssize(choices))];
  }

  template <typename T>
  void Shuffle(std::vector<T>& items) {
    for (int64_t left = std::ssize(items); left > 1; --left) {
      std::swap(items[left - 1], items[Below(left)]);
    }
  }

 private:
  std::mt19937_64 bits_;
};

}  // namespace berth::scheduler::simulation
