#pragma once

#include <atomic>
#include <memory>
#include <vector>

namespace berth {

// At most one value of each type, so that whoever knows a type can share it, and the owner of the
// map need not. Values never move. Not safe for several threads.
class TypeMap {
 public:
  TypeMap() = default;
  TypeMap(TypeMap&&) = default;
  TypeMap& operator=(TypeMap&&) = default;

  // Null if there is none.
  template <typename T>
  T* Find() {
    const size_t index = IndexOf<T>();
    return index < values_.size() ? static_cast<T*>(values_[index].get()) : nullptr;
  }
  template <typename T>
  const T* Find() const {
    return const_cast<TypeMap*>(this)->Find<T>();
  }

  // Constructs it from `arguments` if there is none.
  template <typename T>
  T& Get(auto&&... arguments) {
    if (T* found = Find<T>()) return *found;
    const auto made = std::make_shared<T>(std::forward<decltype(arguments)>(arguments)...);
    if (IndexOf<T>() >= values_.size()) values_.resize(IndexOf<T>() + 1);
    values_[IndexOf<T>()] = made;
    return *made;
  }

  // A default one if there is none.
  template <typename T>
  const T& Read() const {
    static const T kNone{};
    const T* found = Find<T>();
    return found != nullptr ? *found : kNone;
  }

 private:
  template <typename T>
  static size_t IndexOf() {
    static const size_t kIndex = next_index++;
    return kIndex;
  }

  static inline std::atomic<size_t> next_index = 0;
  std::vector<std::shared_ptr<void>> values_;
};

}  // namespace berth
