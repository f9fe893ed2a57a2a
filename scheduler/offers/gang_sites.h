#pragma once

#include <map>
#include <optional>
#include <string>
#include <unordered_map>

#include "scheduler/framework/cluster.h"

// A gang runs whole at one site: at home, or at one peer.
namespace berth::scheduler {

// The name of a virtual node. For any other it is empty, which stands for home.
std::string SiteOf(const std::string& node);

// Unless it has offload: Always, and so may go alone.
bool KeepsToItsGang(const api::Pod& pod);

// Counts the living pods of each gang by site. In the Cluster's state.
class GangSites : public PodObserver {
 public:
  explicit GangSites(Cluster& cluster) : cluster_(cluster) {}

  // Where its mates run or are nominated. Nothing if it is free to choose.
  std::optional<std::string> OfMatesOf(const api::Pod& pod) const;

  void OnAdded(const Resident& pod) override { Add(pod, +1); }
  void OnRemoved(const Resident& pod) override { Add(pod, -1); }

 private:
  void Add(const Resident& pod, int64_t sign);

  const Cluster& cluster_;
  std::unordered_map<std::string, std::map<std::string, int64_t>> counts_;  // By gang and site.
};

}  // namespace berth::scheduler
