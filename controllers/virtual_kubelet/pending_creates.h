#pragma once

#include <map>
#include <string>
#include <vector>

#include "base/ambiguous_write.h"
#include "base/clock.h"

namespace berth::virtual_kubelet {

// The twins that a peer has, or may yet get, though our cache says otherwise.
class PendingCreates {
 public:
  void Landed(const std::string& name, Time now) { lands_by_.try_emplace(name, now); }
  void MayLand(const std::string& name, Time now) { lands_by_[name] = now + kLongestInFlight; }

  // The cache was right about this twin at that time. That rules out no create which is still on
  // its way: a twin that is seen may come from another try.
  void Confirm(const std::string& name, Time as_of) {
    const auto found = lands_by_.find(name);
    if (found != lands_by_.end() && found->second <= as_of) lands_by_.erase(found);
  }

  std::vector<std::string> Names() const {
    std::vector<std::string> names;
    names.reserve(lands_by_.size());
    for (const auto& [name, lands_by] : lands_by_) names.push_back(name);
    return names;
  }

  bool contains(const std::string& name) const { return lands_by_.contains(name); }
  bool empty() const { return lands_by_.empty(); }

 private:
  std::map<std::string, Time> lands_by_;
};

}  // namespace berth::virtual_kubelet
