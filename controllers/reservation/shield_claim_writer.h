#pragma once

#include <optional>
#include <set>
#include <string>

#include "kube/runtime/controller.h"
#include "kube/runtime/manager.h"
#include "scheduler/devices/shield_claims.h"
#include "scheduler/driver/driver.h"

namespace berth::reservation {

// The ConfigMap in which the admission policy of the same name looks devices up.
struct HeldDevices {
  static constexpr api::Kind kKind{"v1", "ConfigMap", "configmaps"};
  static constexpr std::string_view kName = "berth-held-devices";

  api::ObjectMeta meta;
  std::set<std::string> keys;
};

}  // namespace berth::reservation

template <>
berth::reservation::HeldDevices berth::codec::Decode(Value object);

namespace berth::reservation {

// Creates and deletes the claims that show held devices to other schedulers, and lists those
// devices.
class ShieldClaimWriter {
 public:
  // Registers with `manager` and `driver`, and must outlive the manager's Run.
  ShieldClaimWriter(kube::Manager& manager, scheduler::Driver& driver, bool enabled);

 private:
  kube::Task<> Create(scheduler::devices::CreateShieldClaim shield);
  kube::Task<> Delete(scheduler::devices::DeleteShieldClaim shield);
  void List(scheduler::devices::ListHeldDevices list);
  kube::Task<Result<kube::Requeue>> StoreList();

  kube::Client& client_;
  std::string ns_;
  kube::Informer<HeldDevices> stored_;
  std::optional<std::set<std::string>> wanted_;
  kube::Controller controller_;
};

}  // namespace berth::reservation
