#pragma once

#include <map>
#include <memory>
#include <set>
#include <string>
#include <vector>

#include "scheduler/engine.h"
#include "scheduler/reservations/reservations.h"
#include "scheduler/write_rules.h"
#include "testing/decisions.h"
#include "testing/simulation/network.h"
#include "testing/simulation/reconciler.h"
#include "testing/simulation/watch.h"

namespace berth::scheduler::simulation {

// Carries out one leader's decisions as scheduler/driver and the Reservation controller do, and by
// the same write_rules.h, but over the simulated network.
class Executor {
 public:
  Executor(World& world, Engine& engine, Watches& watches);
  Executor(const Executor&) = delete;
  Executor& operator=(const Executor&) = delete;

  void Carry(const Decision& decision);

  // It sends and hears nothing more. What it has sent may still land.
  void Stop() { is_stopped_ = true; }

  // For the checks: whether its own write put the pod or the shield with this UID on a node, and
  // which writes may yet do so.
  bool HasPlaced(const std::string& uid) const { return placed_.contains(uid); }
  std::vector<const Bind*> BindingsUnderWay();
  std::vector<const api::ShieldPod*> ShieldPodsUnderWay();

 private:
  using Creation = std::function<Result<std::string>()>;
  using UidHandler = std::function<void(const Result<std::string>&)>;

  // Each is shared by all that may still send it or land it.
  struct Binding {
    Bind bind;
    BindingRules rules;
  };
  struct Raising {
    api::ShieldPod shield_pod;
    bool succeeded = false;
  };

  void Start(const Bind& bind);
  void Start(const Preempt& preemption) { Evict(preemption, 0); }
  void Start(const ReportUnscheduled& report);
  void Start(const StoreReservation& store) { reservations_.Enqueue(store.key); }
  void Start(const StartHold& hold);
  void Start(const StartGathering& gathering);
  void Start(const DeleteReservation& deletion);
  void Start(const CreateShieldPod& raise);
  void Start(const FindShieldPod& seek);
  void Start(const DeleteShieldPod& drop);
  void Start(const EvictPod& eviction);
  void Start(const AnnotateEnd& annotation);
  void Start(const WarnOfEviction& /*only_an_event*/) {}
  void Start(const AskExtenders& /*there_are_none*/) {}
  void Start(const PatchObjects& /*no_pod_has_volumes*/) {}
  void Start(const ReportNoHold& /*only_an_event*/) {}
  void Start(const devices::CreateShieldClaim& /*there_are_no_devices*/) {}
  void Start(const devices::DeleteShieldClaim& /*there_are_no_devices*/) {}
  void Start(const devices::ListHeldDevices& /*there_are_no_devices*/) {}

  void Follow(const std::shared_ptr<Binding>& binding, const NextMove& move);
  void Post(const std::shared_ptr<Binding>& binding);
  void LookUp(const std::shared_ptr<Binding>& binding);
  void Evict(const Preempt& preemption, size_t victim);
  void EnsureCreated(const Creation& create, const UidHandler& on_outcome, CreationRules rules);
  void ReconcilePod(const std::string& key, const Reconciler::Done& done);
  void ReconcileReservation(const std::string& key, const Reconciler::Done& done);

  void Call(std::string what, Request request, ReplyHandler on_reply);
  void After(Duration pause, std::function<void()> resume);
  Time now() const { return world_.BerthsNow(); }

  World& world_;
  Engine& engine_;
  Watches& watches_;
  Reconciler pods_;
  Reconciler reservations_;
  std::map<std::string, ReportUnscheduled> reports_;  // By the pod's key.
  bool is_stopped_ = false;

  std::set<std::string> placed_;
  std::vector<std::weak_ptr<Binding>> bindings_;
  std::vector<std::weak_ptr<Raising>> raisings_;
};

}  // namespace berth::scheduler::simulation
