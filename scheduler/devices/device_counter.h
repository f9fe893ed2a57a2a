#pragma once

#include <map>
#include <set>
#include <string>
#include <unordered_map>

#include "scheduler/devices/claim_book.h"
#include "scheduler/framework/component.h"

namespace berth::scheduler::devices {

inline constexpr std::string_view kPluginName = "DynamicResources";

// Adds devices to what nodes have and to what pods request, and keeps that up to date.
//
// A pod requests what its claims were given, or else what they are sure to take. A claim that
// several pods share is counted for one of them.
class DeviceCounter {
 public:
  explicit DeviceCounter(ComponentHost& host) : host_(host), cluster_(host.cluster()) {}

  void Amend(NodePtr& node) const;
  void Amend(PodPtr& pod);
  void OnGone(const api::Pod& pod);
  void OnProfile(const std::string& name, const ProfilePtr& profile);

  // Each is for after such a change.
  void RecountNode(const std::string& name);
  void RecountUsersOf(const api::ObjectMeta& claim);
  void RecountAll();

  // When a pod that shares a claim changes, another may be the one that it is counted for.
  bool HasSharedToRecount() const { return !shared_to_recount_.empty(); }
  void RecountAShared();

  // UIDs of the pods that name the claim.
  std::set<std::string> UsersOf(const api::ObjectMeta& claim) const;

  bool HasPodsOfOurs() const { return ours_ > 0; }
  bool HasOthersWaiting() const { return others_waiting_ > 0; }

 private:
  struct Entry {
    PodPtr pod;
    bool is_ours = false;
    uint64_t turn = 0;  // When it came, or got its node.
  };

  void Index(const Entry& entry, int64_t sign);
  void Recount(const std::string& uid);
  api::Resources DevicesFor(const api::Pod& pod) const;
  bool Bears(const api::Pod& pod, const api::PodClaim& claim) const;
  api::Resources SureToTake(const api::ResourceClaim::Spec& claim) const;
  std::string_view UnsupportedPartOf(const api::Pod& pod) const;

  ComponentHost& host_;
  Cluster& cluster_;
  std::unordered_map<std::string, Entry> pods_;                   // Those with claims, by UID.
  std::unordered_map<std::string, std::set<std::string>> users_;  // By the key of the claim.
  std::set<std::string> profiles_without_the_plugin_;
  std::set<std::string> shared_to_recount_;  // Keys of claims.
  uint64_t last_turn_ = 0;
  int64_t ours_ = 0;
  int64_t others_waiting_ = 0;
};

}  // namespace berth::scheduler::devices
