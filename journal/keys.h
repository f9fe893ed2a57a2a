#pragma once

#include <mutex>
#include <string>
#include <string_view>

namespace berth::journal {

std::string RandomKey();

// Takes as long wherever the first difference is.
bool IsSameKey(std::string_view a, std::string_view b);

// The key of `berth history` and `berth usage`. It keeps changing, so that a copy is soon of no use
// to somebody who has lost the right to read it. Any thread may call.
class ReaderKey {
 public:
  // Returns the new key. The one before stays good, for a reader who has just fetched it.
  std::string Rotate();
  bool Admits(std::string_view key) const;

 private:
  mutable std::mutex mutex_;
  std::string present_ = RandomKey();
  std::string previous_ = RandomKey();
};

}  // namespace berth::journal
