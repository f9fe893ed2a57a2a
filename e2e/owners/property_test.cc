#include <atomic>
#include <cstdlib>
#include <iostream>
#include <thread>

#include <gtest/gtest.h>

#include "base/text.h"
#include "e2e/owners/trial.h"

namespace berth::owners {
namespace {

// A case mostly waits, so this many keep two cores busy.
constexpr int kCasesAtOnce = 8;

int64_t Setting(const char* name, int64_t usual) {
  const char* text = std::getenv(name);
  return text != nullptr ? ParseInteger(text).value() : usual;
}

TEST(Owners, WhatWasReservedRuns) {
  const int64_t first_seed = Setting("OWNERS_SEED", 1);
  const int64_t cases = Setting("OWNERS_CASES", 30);
  const auto bed = Testbed::Start();
  ASSERT_TRUE(bed) << bed.error().message;
  const Stage stage{**bed};

  std::atomic<int64_t> next = 0;
  std::mutex mutex;
  std::map<Verdict::Kind, int64_t> totals;
  const auto work = [&] {
    for (int64_t i = next++; i < cases; i = next++) {
      const Case it = GenerateCase(first_seed + i);
      const Verdict verdict = Try(it, stage);
      const std::scoped_lock lock(mutex);
      ++totals[verdict.kind];
      EXPECT_NE(verdict.kind, Verdict::Kind::kFailed)
          << "Replay with OWNERS_CASES=1 OWNERS_SEED=" << first_seed + i << "\n"
          << verdict.reason << "\n"
          << it.Manifest();
      if (verdict.kind == Verdict::Kind::kRefused && Setting("OWNERS_VERBOSE", 0) != 0)
        std::cout << "Seed " << first_seed + i << " was refused: " << verdict.reason << "\n";
    }
  };
  std::vector<std::jthread> threads(kCasesAtOnce);
  for (std::jthread& it : threads) it = std::jthread(work);
  threads.clear();

  const int64_t refused = totals[Verdict::Kind::kRefused];
  std::cout << fmt::format("{} cases: {} reserved and ran, {} refused, {} failed\n", cases,
                           totals[Verdict::Kind::kKept], refused, totals[Verdict::Kind::kFailed]);
  // The dice make many workloads that no node could take. A few cases may all be such.
  if (cases >= 30) {
    EXPECT_GE(totals[Verdict::Kind::kKept] * 4, cases);
  }
}

}  // namespace
}  // namespace berth::owners
