#include "testing/simulation/executor.h"

#include <utility>

#include "scheduler/reservations/hold_on_delete.h"
#include "testing/simulation/writes.h"

namespace berth::scheduler::simulation {
namespace {

bool HasFailed(const Result<>& reply) { return !reply && IsSetback(reply.error()); }

ReplyHandler Finishing(const Reconciler::Done& done) {
  return [done](const Result<>& reply) { done(HasFailed(reply)); };
}

BindingRules::PodState StateOf(const Store& store, const api::ObjectMeta& meta) {
  const Ptr<api::Pod> pod = store.Find<api::Pod>(meta);
  if (!pod) return BindingRules::PodState::kGone;
  return pod->node_name.empty() ? BindingRules::PodState::kUnbound : BindingRules::PodState::kBound;
}

}  // namespace

Executor::Executor(World& world, Engine& engine, Watches& watches)
    : world_(world),
      engine_(engine),
      watches_(watches),
      pods_(world, [this](const auto& key, const auto& done) { ReconcilePod(key, done); }),
      reservations_(
          world, [this](const auto& key, const auto& done) { ReconcileReservation(key, done); }) {
  watches.Of<api::Pod>().OnChange([this](const PodPtr& old, const PodPtr& now) {
    const std::string key = (now ? now : old)->meta.Key();
    if (reports_.contains(key)) pods_.Enqueue(key);
  });
}

void Executor::Carry(const Decision& decision) {
  VisitBuiltIn(decision, [this](const auto& it) { Start(it); });
}

std::vector<const Bind*> Executor::BindingsUnderWay() {
  std::erase_if(bindings_, [](const auto& it) { return it.expired(); });
  std::vector<const Bind*> binds;
  binds.reserve(bindings_.size());
  for (const auto& binding : bindings_) binds.push_back(&binding.lock()->bind);
  return binds;
}

// Nothing can recall a try at a creation that lands after a later try has succeeded.
std::vector<const api::ShieldPod*> Executor::ShieldPodsUnderWay() {
  std::erase_if(raisings_, [](const auto& it) { return it.expired() || it.lock()->succeeded; });
  std::vector<const api::ShieldPod*> shield_pods;
  shield_pods.reserve(raisings_.size());
  for (const auto& raising : raisings_) shield_pods.push_back(&raising.lock()->shield_pod);
  return shield_pods;
}

void Executor::Start(const Bind& bind) {
  const auto binding = std::make_shared<Binding>(Binding{bind});
  bindings_.push_back(binding);
  Post(binding);
}

void Executor::Follow(const std::shared_ptr<Binding>& binding, const NextMove& move) {
  After(move.pause, [this, binding, move] {
    const std::string& uid = binding->bind.pod->meta.uid;
    if (move.kind == NextMove::Kind::kSend) {
      Post(binding);
    } else if (move.kind == NextMove::Kind::kLookUp) {
      LookUp(binding);
    } else if (move.outcome) {
      engine_.BindSucceeded(uid);
    } else {
      engine_.BindFailed(uid, move.outcome.error().message, now());
    }
  });
}

void Executor::Post(const std::shared_ptr<Binding>& binding) {
  const auto post = [this, binding] {
    const Bind& bind = binding->bind;
    Result<> outcome = BindPod(world_, bind.pod->meta, bind.node, bind.annotations);
    if (outcome) placed_.insert(bind.pod->meta.uid);
    return outcome;
  };
  Call("bind " + binding->bind.pod->meta.name, post, [this, binding](const Result<>& reply) {
    Follow(binding, binding->rules.AfterReply(reply, now()));
  });
}

void Executor::LookUp(const std::shared_ptr<Binding>& binding) {
  const auto state = std::make_shared<BindingRules::PodState>();
  const auto read = [this, state, pod = binding->bind.pod] {
    *state = StateOf(world_.store, pod->meta);
    return Result<>();
  };
  Call("get " + binding->bind.pod->meta.name, read,
       [this, binding, state, asked = now()](const Result<>& reply) {
         const auto known = reply ? *state : BindingRules::PodState::kUnknown;
         Follow(binding, binding->rules.AfterLookUp(known, asked));
       });
}

void Executor::Evict(const Preempt& preemption, size_t victim) {
  while (victim < preemption.victims.size() && preemption.victims[victim].pod->preempted) ++victim;
  if (victim == preemption.victims.size()) return;
  const PodPtr pod = preemption.victims[victim].pod;
  Call(
      "evict " + pod->meta.name, [this, pod] { return DeletePod(world_, pod->meta, true); },
      [this, preemption, victim](const Result<>& reply) {
        if (HasFailed(reply)) {
          engine_.Abandon(preemption.pod->meta.uid, reply.error().message, now());
        } else {
          Evict(preemption, victim + 1);
        }
      });
}

void Executor::Start(const ReportUnscheduled& report) {
  const std::string key = report.pod->meta.Key();
  reports_[key] = report;
  pods_.Enqueue(key);
}

void Executor::Start(const StartHold& hold) {
  const ReservationPtr reservation = hold.reservation;
  EnsureCreated([this, reservation] { return CreateHold(world_, *reservation); },
                [this, reservation](const Result<std::string>& uid) {
                  if (!uid) engine_.Remove(*reservation);
                },
                {});
}

void Executor::Start(const StartGathering& gathering) {
  if (gathering.group.empty()) return;
  StartGathering rest = gathering;
  rest.group.erase(rest.group.begin());
  EnsureCreated([this, it = gathering.group[0]] { return CreateHold(world_, it); },
                [this, rest](const Result<std::string>& uid) {
                  if (uid) Start(rest);
                },
                {});
}

void Executor::Start(const DeleteReservation& deletion) {
  const auto erase = [this, deletion] {
    world_.store.Erase<api::Reservation>(deletion.reservation);
    return Result<>();
  };
  Call("delete " + deletion.reservation.name, erase, [this, deletion](const Result<>& reply) {
    if (HasFailed(reply)) After(std::chrono::seconds(2), [this, deletion] { Start(deletion); });
  });
}

void Executor::Start(const CreateShieldPod& raise) {
  const auto raising = std::make_shared<Raising>(Raising{raise.shield_pod});
  raisings_.push_back(raising);
  const auto create = [this, raising] {
    Result<std::string> uid = StoreShieldPod(world_, raising->shield_pod);
    if (uid && !raising->succeeded) placed_.insert(*uid);
    return uid;
  };
  const auto answer = [this, raising](const Result<std::string>& uid) {
    raising->succeeded = uid.has_value();
    engine_.Get<Reservations>().ShieldPodCreated(raising->shield_pod, uid, now());
  };
  const auto make_stand = [this, raising, answer](const Result<std::string>& uid) {
    if (!uid || raising->shield_pod.role == api::ShieldPod::Role::kShield) return answer(uid);
    Call(
        "patch " + raising->shield_pod.meta.name,
        [this, raising] { return MakeShieldPodStand(world_, raising->shield_pod); },
        [answer, uid](const Result<>& patched) { answer(patched ? uid : Fail(patched.error())); });
  };
  EnsureCreated(create, make_stand, {});
}

void Executor::Start(const FindShieldPod& seek) {
  const api::ShieldPod& shield_pod = seek.shield_pod;
  const auto read = [this, shield_pod] {
    return FindNamesake(world_.store, shield_pod) ? Result<>() : Fail(Error{"not found", 404});
  };
  Call("get " + shield_pod.meta.name, read, [this, shield_pod](const Result<>& reply) {
    if (!reply && !IsSetback(reply.error()))
      engine_.Get<Reservations>().ShieldPodMissing(shield_pod);
  });
}

void Executor::Start(const DeleteShieldPod& drop) {
  Call(
      "delete " + drop.shield_pod.name, [this, drop] { return EraseShieldPod(world_, drop); },
      [this, drop](const Result<>& reply) {
        if (HasFailed(reply)) After(std::chrono::seconds(2), [this, drop] { Start(drop); });
      });
}

void Executor::Start(const EvictPod& eviction) {
  const PodPtr pod = eviction.pod;
  Call(
      "evict " + pod->meta.name, [this, pod] { return DeletePod(world_, pod->meta, true); },
      [](const Result<>&) {});
}

void Executor::Start(const AnnotateEnd& annotation) {
  Call(
      "annotate " + annotation.pod->meta.name,
      [this, annotation] {
        return AnnotatePod(world_, annotation.pod->meta, annotation.Annotations());
      },
      [](const Result<>&) {});
}

void Executor::EnsureCreated(const Creation& create, const UidHandler& on_outcome,
                             CreationRules rules) {
  const auto uid = std::make_shared<std::string>();
  const auto request = [create, uid] {
    return create().map([&](std::string made) { *uid = std::move(made); });
  };
  Call("create", request, [=, this](const Result<>& reply) mutable {
    const NextMove move = rules.AfterReply(reply, now());
    After(move.pause, [=, this] {
      if (move.kind != NextMove::Kind::kEnd) return EnsureCreated(create, on_outcome, rules);
      on_outcome(move.outcome.map([&] { return reply ? *uid : ""; }));
    });
  });
}

void Executor::ReconcilePod(const std::string& key, const Reconciler::Done& done) {
  const ReportUnscheduled* report = api::Find(reports_, key);
  const PodPtr pod = watches_.Find<api::Pod>(key);
  const ReportFate fate = report != nullptr ? FateOf(*report, pod.get()) : ReportFate::kForget;
  if (fate == ReportFate::kForget) reports_.erase(key);
  if (fate != ReportFate::kWrite) return done(false);
  Call(
      "report " + key, [this, pod, it = *report] { return WriteReport(world_, pod->meta, it); },
      Finishing(done));
}

void Executor::ReconcileReservation(const std::string& key, const Reconciler::Done& done) {
  const ReservationPtr reservation = watches_.Find<api::Reservation>(key);
  if (!reservation) return done(false);
  if (IsDueForDeletion(*reservation)) {
    const auto erase = [this, reservation] {
      world_.store.Erase<api::Reservation>(reservation->meta);
      return Result<>();
    };
    return Call("delete " + key, erase, Finishing(done));
  }
  const auto status = engine_.Get<Reservations>().StartStatusWrite(reservation->meta, now());
  if (!status) return done(false);
  Call(
      "update " + key,
      [this, reservation, status] { return WriteStatus(world_, reservation->meta, *status); },
      Finishing(done));
}

void Executor::Call(std::string what, Request request, ReplyHandler on_reply) {
  if (is_stopped_) return;
  Send(world_, std::move(request),
       [this, what = std::move(what), on_reply = std::move(on_reply)](const Result<>& reply) {
         if (is_stopped_) return;
         world_.Trace([&] {
           return fmt::format("reply   {}: {}", what, reply ? "ok" : reply.error().message);
         });
         on_reply(reply);
       });
}

void Executor::After(Duration pause, std::function<void()> resume) {
  world_.timeline.After(pause, [this, resume = std::move(resume)] {
    if (!is_stopped_) resume();
  });
}

}  // namespace berth::scheduler::simulation
