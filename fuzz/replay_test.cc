#include <filesystem>

#include <gtest/gtest.h>

#include "base/file.h"
#include "fuzz/targets.h"

namespace berth::fuzz {
namespace {

TEST(Fuzzers, EverySeedAndEveryInputThatOnceFailedPasses) {
  for (const auto& [name, run] : kTargets) {
    const std::filesystem::path corpus = std::filesystem::path("fuzz/corpus") / name;
    EXPECT_FALSE(std::filesystem::is_empty(corpus)) << corpus;
    for (const auto& file : std::filesystem::directory_iterator(corpus)) {
      const Result<> kept = run(ReadFile(file.path()).value());
      EXPECT_TRUE(kept) << file.path() << ": " << kept.error().message;
    }
  }
}

}  // namespace
}  // namespace berth::fuzz
