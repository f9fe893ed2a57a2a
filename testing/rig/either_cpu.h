#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <optional>
#include <random>
#include <string>

#include <gtest/gtest.h>

#include "scheduler/framework/vectorized.h"

namespace berth::scheduler::testing {

// Runs a test with AVX2 and without, on the same seeded numbers.
class OnEitherCpu : public ::testing::TestWithParam<bool> {
 public:
  static std::string NameOf(const ::testing::TestParamInfo<bool>& info) {
    return info.param ? "Avx2" : "Baseline";
  }

 protected:
  void SetUp() override {
    if (GetParam() && !UsesAvx2()) GTEST_SKIP() << "this CPU has no AVX2";
    if (!GetParam()) without_avx2_.emplace();
    ASSERT_EQ(UsesAvx2(), GetParam());
  }

  int64_t UpTo(int64_t most) { return std::uniform_int_distribution<int64_t>(0, most)(random_); }

  // Of every magnitude, and often 0 or `most` itself.
  int64_t Amount(int64_t most) {
    if (UpTo(7) == 0) return most * UpTo(1);
    return UpTo(most >> UpTo(std::countr_zero(std::bit_floor<uint64_t>(most))));
  }

  // On a whole percentage, or next to one: where an inexact quotient would show.
  int64_t NearAPercentOf(int64_t whole) {
    return std::clamp<int64_t>(whole * UpTo(100) / 100 + UpTo(2) - 1, 0, whole);
  }

 private:
  std::mt19937_64 random_{1};
  std::optional<WithoutAvx2> without_avx2_;
};

}  // namespace berth::scheduler::testing
