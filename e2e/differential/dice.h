#pragma once

#include <random>
#include <string>
#include <vector>

#include <fmt/core.h>

#include "base/text.h"

namespace berth::differential {

// Seeded choices for building flow-style YAML.
class Dice {
 public:
  explicit Dice(uint32_t seed) : random_(seed) {}

  int Between(int least, int most) {
    return least + static_cast<int>(random_() % (most - least + 1));
  }
  bool Chance(int percent) { return Between(1, 100) <= percent; }
  std::string Pick(const std::vector<std::string>& choices) {
    return choices[random_() % choices.size()];
  }

  // A field and its comma, or nothing.
  std::string Maybe(int percent, const std::string& field) {
    return Chance(percent) ? field + ", " : "";
  }

  // A list of from `least` to `most` results of `make()`.
  template <typename Make>
  std::string List(int least, int most, Make make) {
    std::vector<std::string> items(Between(least, most));
    for (std::string& item : items) item = make();
    return "[" + Join(items, ", ") + "]";
  }

 private:
  std::mt19937 random_;
};

}  // namespace berth::differential
