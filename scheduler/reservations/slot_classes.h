#pragma once

#include <cstdint>
#include <map>
#include <set>
#include <unordered_map>

#include "scheduler/ledger/ledger.h"

namespace berth::scheduler {

class Hold;

// Sorts a hold's slots into classes that have the same room for an owner, so that the owner need
// look at only one of each. Slots that are spent or gathering are in none.
class SlotClasses {
 public:
  struct Class {
    NodeIndex node = 0;
    Amounts held;
    Amounts claimed;
    bool is_promised = false;

    auto operator<=>(const Class&) const = default;
  };
  using All = std::map<Class, std::set<int64_t>>;  // The slots' numbers.

  // Nothing is kept before the first call.
  const All& Of(const Hold& hold, Ledger& ledger);

  void OnChanged(int64_t id) {
    if (is_kept_) changed_.insert(id);
  }

 private:
  void Strike(int64_t id);

  All all_;
  std::unordered_map<int64_t, All::iterator> class_of_;
  std::set<int64_t> changed_;
  bool is_kept_ = false;
};

}  // namespace berth::scheduler
