#pragma once

#include <bit>
#include <cstdint>

// Exact arithmetic for Vectorized loops. AVX2 can neither divide integers nor convert between
// int64 and double, and one such operation keeps a whole loop scalar. No argument may be negative.
namespace berth::scheduler {

// From here to twice as much, doubles are the integers, and their low bits count up from 0.
inline constexpr double kTwoTo52 = 0x1p52;

// As static_cast<double>.
inline double ToDouble(int64_t value) {
  constexpr double kTwoTo84 = 0x1p84;
  const auto bits = static_cast<uint64_t>(value);
  const auto high = std::bit_cast<double>(std::bit_cast<uint64_t>(kTwoTo84) | (bits >> 32));
  const auto low = std::bit_cast<double>(std::bit_cast<uint64_t>(kTwoTo52) | (bits & 0xffffffff));
  return (high - (kTwoTo84 + kTwoTo52)) + low;
}

// As std::llrint, which rounds halves to even. Up to 2^52, as are the next two.
inline int64_t Nearest(double value) {
  return std::bit_cast<int64_t>(value + kTwoTo52) - std::bit_cast<int64_t>(kTwoTo52);
}

// As static_cast<int64_t>.
inline int64_t RoundDown(double value) {
  const double nearest = (value + kTwoTo52) - kTwoTo52;
  return Nearest(nearest > value ? nearest - 1 : nearest);
}

// As std::llround.
inline int64_t RoundHalfUp(double value) {
  const double nearest = (value + kTwoTo52) - kTwoTo52;
  return Nearest(value - nearest == 0.5 ? nearest + 1 : nearest);
}

// As 100 * part / whole, for part <= whole <= 2^56 and whole > 0. The quotient of doubles rounds to
// the answer or to one more, and a product of integers tells which.
inline int64_t Percent(int64_t part, int64_t whole) {
  const int64_t hundredfold = 100 * part;
  const int64_t guess = Nearest(ToDouble(hundredfold) / ToDouble(whole));
  return guess - (guess * whole > hundredfold ? 1 : 0);
}

// Below this, 100 times an amount is exact as a double, and a quotient that isn't whole can't round
// up to one that is.
inline constexpr int64_t kSmallLimit = int64_t{1} << 46;

// As Percent, but quicker, for whole < kSmallLimit.
inline int32_t SmallPercent(int64_t part, int64_t whole) {
  const auto to_double = [](int64_t value) {
    return std::bit_cast<double>(std::bit_cast<int64_t>(kTwoTo52) | value) - kTwoTo52;
  };
  return static_cast<int32_t>(100 * to_double(part) / to_double(whole));
}

}  // namespace berth::scheduler
