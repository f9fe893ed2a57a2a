#pragma once

#include <deque>
#include <map>
#include <memory>
#include <string>
#include <string_view>

#include "scheduler/engine.h"
#include "scheduler/reservations/reservations.h"
#include "testing/decisions.h"
#include "testing/evaluation.h"
#include "testing/rig/builders.h"

namespace berth::scheduler::testing {

// An engine on a paused clock. The rig remembers the objects that it was given, and turns the
// engine's decisions into the events that would follow from them. Objects go by name.
class Rig {
 public:
  explicit Rig(bool shields = false) : shields_(shields) { Restart(); }

  // These add or replace an object, and then Settle. A Reservation keeps its status.
  void Set(api::Node node);
  void Set(api::Pod pod);
  void Set(api::Reservation reservation);
  void Store(api::Reservation reservation);  // As it is, with its status and its generation.
  template <Cataloged T>
  void Set(T object) {
    const auto stored = std::make_shared<const T>(std::move(object));
    (lookups_[fmt::format("{}/{}", T::kKind.name, stored->meta.Key())] = [this, stored] {
      engine->Apply(stored);
    })();
    Settle();
  }
  template <Cataloged T>
  void Remove(const T& object) {
    lookups_.erase(fmt::format("{}/{}", T::kKind.name, object.meta.Key()));
    engine->Remove(object);
    Settle();
  }
  void SetServerVersion(int64_t major, int64_t minor);
  void SetProfile(const std::string& name, std::string_view spec_yaml);
  void Delete(const std::string& name);
  void Advance(Duration time);

  // The clock stops wherever something is due, and pods go when their grace is over, unless they
  // have a finalizer.
  void RunUntil(Time end);

  // A new engine that knows only what was stored. What was in flight is lost.
  void Restart();

  // Steps the engine until it has nothing to do now.
  void Settle();

  bool pods_start = false;  // As soon as they are bound.

  // While these are set, decisions wait in `binds`, and statuses are not written.
  bool hold_binds = false;
  bool hold_writes = false;
  std::deque<Bind> binds;
  void FinishBind();
  void FailBind();

  // The rig only records these. Victims turn terminating, and go when a test deletes them.
  bool hold_evictions = false;  // Victims don't even turn terminating.
  std::vector<PatchObjects> volume_requests;
  std::deque<Decision> device_writes;
  std::deque<AskExtenders> extender_calls;
  std::vector<Preempt> preemptions;
  std::vector<std::string> Victims() const;
  std::map<std::string, Time> evicted;  // By the calendar: when each pod was, and was warned.
  std::map<std::string, Time> warned;

  // Shield pods stand as soon as they are raised, and go as soon as they are dropped, unless…
  bool hold_shield_pods = false;   // …their writes wait in `shield_pod_writes`,
  bool slow_shields = false;       // …or shields keep terminating until StopShields.
  std::string refuse_shield_pods;  // With this message.
  std::deque<Decision> shield_pod_writes;
  void FinishShieldPodWrite();
  void StopShields();
  void Set(const api::ShieldPod& shield_pod);
  std::vector<std::string> ShieldPods() const;  // Sorted, such as "shield a cpu=2".

  // Turns the pod terminating.
  void Terminate(const std::string& pod);
  const api::Reservation* HoldFor(const std::string& pod_uid) const;  // Null if there is none.
  std::vector<std::string> why_not_held;

  const std::string& NodeOf(const std::string& pod) const { return pods.at(pod).node_name; }
  std::string MessageOf(const std::string& pod) const;
  std::string ClaimOf(const std::string& pod) const;  // The Reservation's name.
  const api::Reservation::Status& StatusOf(const std::string& name) const {
    return reservations.at(name).status;
  }
  int AttemptsOf(const std::string& pod) const { return engine->queue().Find(pod)->attempt.number; }
  int64_t Used(const std::string& node, ResourceId id = resource::kCpu) const;

  // A plugin's weighted score of each feasible node, for a pod that is not added.
  std::map<std::string, int64_t> ScoresOf(std::string_view plugin, const api::Pod& pod);

  Time now;
  std::unique_ptr<Engine> engine;
  std::map<std::string, api::Node> nodes;
  std::map<std::string, api::Pod> pods;
  std::map<std::string, api::Reservation> reservations;
  std::map<std::string, api::ShieldPod> shield_pods;
  std::map<std::string, CreateShieldPod> raised;  // How each of those was asked for.

 private:
  void Carry(Bind bind);
  void Carry(const PatchObjects& request) { volume_requests.push_back(request); }
  void Carry(const AskExtenders& ask) { extender_calls.push_back(ask); }
  void Carry(const Preempt& preemption);
  void Carry(const ReportUnscheduled& report);
  void Carry(const StoreReservation& store);
  void Carry(const StartHold& hold) { unmade_.push_back(*hold.reservation); }
  void Carry(const StartGathering& gathering);
  void Carry(const DeleteReservation& deletion) { undeleted_.push_back(deletion.reservation.name); }
  void Carry(const devices::CreateShieldClaim& it) { device_writes.emplace_back(it); }
  void Carry(const devices::DeleteShieldClaim& it) { device_writes.emplace_back(it); }
  void Carry(const devices::ListHeldDevices& it) { device_writes.emplace_back(it); }
  void Carry(const ReportNoHold& report) { why_not_held.push_back(report.why); }
  void Carry(const CreateShieldPod& raise) { shield_pod_writes.emplace_back(raise); }
  void Carry(const EvictPod& eviction);
  void Carry(const WarnOfEviction& warning) { warned[warning.pod->meta.name] = now; }
  void Carry(const AnnotateEnd& annotation);
  void Carry(const FindShieldPod& seek);
  void Carry(const DeleteShieldPod& drop) { shield_pod_writes.emplace_back(drop); }
  void Publish(const api::ShieldPod& shield_pod);
  void Publish(const api::Pod& pod);
  void Publish(api::Reservation& reservation);
  void WriteStatuses();

  std::map<std::string, ProfilePtr> profiles_;
  std::map<std::string, std::function<void()>> lookups_;  // Each applies one object.
  std::set<std::string> unwritten_;
  std::vector<api::Reservation> unmade_;
  std::vector<std::string> undeleted_;
  int version_ = 0;
  bool shields_;
};

}  // namespace berth::scheduler::testing
