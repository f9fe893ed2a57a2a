#pragma once

#include <map>
#include <memory>
#include <string>
#include <vector>

#include "controllers/virtual_kubelet/bill.h"
#include "controllers/virtual_kubelet/hold_plan.h"
#include "controllers/virtual_kubelet/remote.h"
#include "kube/runtime/controller.h"

namespace berth::virtual_kubelet {

// Keeps a Reservation at the peer for each that has room on one virtual node, and brings its answer
// home. Both go by the UID of the one at home.
class PeerHolds {
 public:
  using ReservationPtr = std::shared_ptr<const api::Reservation>;

  PeerHolds(kube::Client& home, std::string node) : home_(home), node_(std::move(node)) {}

  // Returns whether the change is of concern here.
  bool OnHomeChange(const ReservationPtr& old, const ReservationPtr& now);

  ReservationPtr AtHome(const std::string& uid) const;  // Null unless it has something here.
  std::vector<std::string> Uids() const;
  void AddIdleRoomTo(Bill& bill) const;

  // `remote` is null while the peer can't be used.
  kube::Task<Result<kube::Requeue>> Reconcile(std::string uid, Remote* remote,
                                              HoldCircumstances circumstances);

 private:
  struct Entry {
    ReservationPtr home;
    HoldPlanner planner;
    api::ObjectMeta written;  // The peer's Reservation is judged only once the watch shows this.
    bool is_deleted = false;  // That one, by us.
    Time created_at;
  };

  kube::Task<Result<>> Act(std::string uid, HoldStep* step, ReservationPtr there, Remote* remote);
  kube::Task<Result<>> Report(ReservationPtr home,
                              std::optional<api::Reservation::PeerAnswer> answer);

  kube::Client& home_;
  std::string node_;
  std::map<std::string, Entry> entries_;
};

}  // namespace berth::virtual_kubelet
