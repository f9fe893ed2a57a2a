#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "api/codec/pod.h"
#include "api/codec/reservation.h"
#include "kube/http/loop_thread.h"
#include "kube/runtime/informer.h"

namespace berth::chaos {

// Follows the API server on a thread of its own, and judges every binding that it shows.
class Auditor {
 public:
  struct Report {
    std::vector<std::string> violations;
    int64_t bindings = 0;  // Berth's, to physical nodes.
    int64_t offloaded = 0;
    int64_t claims = 0;
    int64_t shields = 0;
    int64_t gang_bindings = 0;
    int64_t gatherings = 0;    // Reservations that Berth made for gangs.
    int64_t held_members = 0;  // Reservations of the churn's groups.
  };

  explicit Auditor(std::unique_ptr<kube::Client> client);

  Report Finish();

 private:
  using PodPtr = std::shared_ptr<const api::Pod>;

  kube::Task<> Run();
  void OnBound(const PodPtr& pod);
  void CheckRoomOf(const api::Pod& pod);
  void CheckClaims();

  Report report_;
  std::map<std::string, Time> stock_pods_;  // By UID: when each was bound.
  std::vector<PodPtr> claimants_;
  std::map<std::string, api::Reservation::Spec> specs_;  // Of all Reservations ever, by UID.
  kube::Loop loop_;
  std::unique_ptr<kube::Client> client_;
  kube::Informer<api::Pod> pods_{*client_, {.fields = "spec.nodeName!="}};
  kube::Informer<api::Reservation> reservations_{*client_};
  kube::TaskGroup tasks_{loop_};
  std::optional<kube::LoopThread> thread_;
};

}  // namespace berth::chaos
