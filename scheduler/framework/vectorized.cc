#include "scheduler/framework/vectorized.h"

namespace berth::scheduler {
namespace {

bool CpuHasAvx2() {
#if defined(__x86_64__)
  return __builtin_cpu_supports("avx2");
#else
  return false;
#endif
}

thread_local bool avx2_allowed = true;

}  // namespace

bool UsesAvx2() { return avx2_allowed && CpuHasAvx2(); }

WithoutAvx2::WithoutAvx2() : allowed_before_(std::exchange(avx2_allowed, false)) {}

WithoutAvx2::~WithoutAvx2() { avx2_allowed = allowed_before_; }

}  // namespace berth::scheduler
