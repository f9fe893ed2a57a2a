#include "e2e/bench/usage.h"

#include <ctime>

#include "base/file.h"
#include "base/text.h"

namespace berth::bench {

Result<Usage> UsageOf(pid_t pid) {
  clockid_t clock{};
  timespec cpu{};
  if (clock_getcpuclockid(pid, &clock) != 0 || clock_gettime(clock, &cpu) != 0) {
    return Fail("cannot read the CPU time of process {}", pid);
  }
  const Result<std::string> status = ReadFile(fmt::format("/proc/{}/status", pid));
  if (!status) return Fail(status.error());

  constexpr std::string_view kPeak = "VmHWM:";
  for (const std::string_view line : Split(*status, '\n')) {
    if (!line.starts_with(kPeak)) continue;
    const auto kib = ParseInteger(Split(Trim(line.substr(kPeak.size())), ' ').front());
    if (!kib) break;
    return Usage{static_cast<double>(cpu.tv_sec) + static_cast<double>(cpu.tv_nsec) / 1e9,
                 static_cast<double>(*kib) / 1024};
  }
  return Fail("cannot read the peak memory of process {}", pid);
}

}  // namespace berth::bench
