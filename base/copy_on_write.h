#pragma once

#include <memory>
#include <utility>

namespace berth {

// A value whose copies share its memory until one of them is edited.
template <typename T>
class CopyOnWrite {
 public:
  CopyOnWrite() : value_(Default()) {}
  // NOLINTNEXTLINE(google-explicit-constructor): it stands in for a T.
  CopyOnWrite(T value) : value_(std::make_shared<T>(std::move(value))) {}

  // It has no moves, which would leave it without a value.
  CopyOnWrite(const CopyOnWrite&) = default;
  CopyOnWrite& operator=(const CopyOnWrite&) = default;

  const T& operator*() const { return *value_; }
  const T* operator->() const { return value_.get(); }

  // The result must not be kept past the next copy.
  T& Edit() {
    if (value_.use_count() > 1) value_ = std::make_shared<T>(*value_);
    return *value_;
  }

  bool operator==(const CopyOnWrite& other) const {
    return value_ == other.value_ || *value_ == *other.value_;
  }

 private:
  static const std::shared_ptr<T>& Default() {
    static const auto kDefault = std::make_shared<T>();
    return kDefault;
  }

  std::shared_ptr<T> value_;
};

}  // namespace berth
