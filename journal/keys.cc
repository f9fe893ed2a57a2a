#include "journal/keys.h"

#include <random>
#include <utility>

#include <fmt/format.h>

namespace berth::journal {

std::string RandomKey() {
  std::random_device random("/dev/urandom");
  std::string key;
  while (key.size() < 64) key += fmt::format("{:08x}", random());
  return key;
}

bool IsSameKey(std::string_view a, std::string_view b) {
  if (a.size() != b.size()) return false;
  int difference = 0;
  for (size_t i = 0; i < a.size(); ++i) difference |= a[i] ^ b[i];
  return difference == 0;
}

std::string ReaderKey::Rotate() {
  const std::lock_guard lock(mutex_);
  previous_ = std::exchange(present_, RandomKey());
  return present_;
}

bool ReaderKey::Admits(std::string_view key) const {
  const std::lock_guard lock(mutex_);
  return IsSameKey(key, present_) || IsSameKey(key, previous_);
}

}  // namespace berth::journal
