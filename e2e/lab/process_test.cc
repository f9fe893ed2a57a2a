#include "e2e/lab/process.h"

#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <thread>

#include <gmock/gmock.h>

namespace berth::lab {
namespace {

using testing::HasSubstr;

TEST(Process, ReturnsBothStreamsAndTheExitCode) {
  const auto output = RunCommand({"sh", "-c", "cat; echo oops >&2; exit 3"}, "hello");
  ASSERT_TRUE(output);
  EXPECT_EQ(output->out, "hello");
  EXPECT_EQ(output->err, "oops\n");
  EXPECT_EQ(output->exit_code, 3);
}

TEST(Process, NamesAProgramThatIsMissing) {
  EXPECT_THAT(OutputOf({"no-such-program"}).error().message,
              HasSubstr("no-such-program: it is not on the PATH"));
}

TEST(Process, OutlivesTheThreadThatStartedIt) {
  std::unique_ptr<Process> process;
  std::thread([&] { process = Process::Start({"sleep", "600"}, "/dev/null").value(); }).join();
  EXPECT_EQ(process->Stop(), 128 + SIGTERM);
}

TEST(Process, DiesWithAParentThatIsKilled) {
  // The pipe ends only when every process that holds its writing end has gone.
  std::array<int, 2> ends{};
  ASSERT_EQ(pipe(ends.data()), 0);
  const pid_t parent = fork();
  if (parent == 0) {
    const auto child = Process::Start({"sh", "-c", "echo; exec sleep 3600"}, 0, ends[1], ends[1]);
    if (child) pause();
    _exit(1);
  }
  close(ends[1]);
  char byte = 0;
  EXPECT_EQ(read(ends[0], &byte, 1), 1);

  kill(parent, SIGKILL);
  waitpid(parent, nullptr, 0);
  EXPECT_EQ(read(ends[0], &byte, 1), 0);
  close(ends[0]);
}

}  // namespace
}  // namespace berth::lab
