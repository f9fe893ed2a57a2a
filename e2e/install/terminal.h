#pragma once

#include <fcntl.h>

#include <array>
#include <cstdlib>
#include <memory>
#include <string>
#include <string_view>

#include <sys/ioctl.h>

#include "base/check.h"
#include "e2e/lab/descriptor.h"
#include "e2e/lab/process.h"

namespace berth::e2e {

// A program on a pseudo-terminal of 31 rows and 97 columns.
class Terminal {
 public:
  explicit Terminal(const lab::Arguments& command)
      : keyboard_(open("/dev/ptmx", O_RDWR | O_NOCTTY | O_NONBLOCK | O_CLOEXEC)) {
    const winsize size{.ws_row = 31, .ws_col = 97};
    Check(unlockpt(keyboard_.get()) == 0 && ioctl(keyboard_.get(), TIOCSWINSZ, &size) == 0,
          "there is a pseudo-terminal");
    const lab::Descriptor line(ioctl(keyboard_.get(), TIOCGPTPEER, O_RDWR | O_NOCTTY | O_CLOEXEC));
    process_ = lab::Process::Start(command, line.get(), line.get(), line.get()).value();
  }

  void Type(std::string_view text) const {
    Check(write(keyboard_.get(), text.data(), text.size()) == std::ssize(text), "typing works");
  }

  // All that it has shown so far.
  std::string Screen() {
    std::array<char, 4096> buffer;
    for (ssize_t size = 0; (size = read(keyboard_.get(), buffer.data(), buffer.size())) > 0;) {
      screen_.append(buffer.data(), size);
    }
    return screen_;
  }

  const lab::Process& process() const { return *process_; }

 private:
  lab::Descriptor keyboard_;
  std::unique_ptr<lab::Process> process_;
  std::string screen_;
};

}  // namespace berth::e2e
