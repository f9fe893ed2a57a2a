#pragma once

#include <utility>

namespace berth::scheduler {

// Whether Vectorized uses AVX2. It does wherever the CPU has it.
bool UsesAvx2();

// Makes this thread behave as on a CPU without AVX2, for as long as it lives.
class WithoutAvx2 {
 public:
  WithoutAvx2();
  ~WithoutAvx2();
  WithoutAvx2(const WithoutAvx2&) = delete;
  WithoutAvx2& operator=(const WithoutAvx2&) = delete;

 private:
  bool allowed_before_;
};

#if defined(__x86_64__)
template <typename Loop>
[[gnu::target("avx2"), gnu::flatten]] auto CompiledForAvx2(Loop loop) {
  return loop();
}
#endif

// Returns `loop()`, which is compiled both for AVX2 and for any CPU. The choice is a plain branch,
// since the resolver behind target_clones runs before a sanitizer is ready.
//
// The compiler vectorises a loop only if it sees all that the loop calls, and can tell that no
// store moves a column. So `loop` should capture spans and numbers, by value.
template <typename Loop>
auto Vectorized(Loop loop) {
#if defined(__x86_64__)
  if (UsesAvx2()) return CompiledForAvx2(std::move(loop));
#endif
  return loop();
}

}  // namespace berth::scheduler
