#include "testing/simulation/executor.h"

#include <utility>

#include "scheduler/reservations/succession.h"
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
  return pod->node_name().empty() ? BindingRules::PodState::kUnbound
                                  : BindingRules::PodState::kBound;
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
std::vector<const api::Cover*> Executor::CoversUnderWay() {
  std::erase_if(raisings_, [](const auto& it) { return it.expired() || it.lock()->succeeded; });
  std::vector<const api::Cover*> covers;
  covers.reserve(raisings_.size());
  for (const auto& raising : raisings_) covers.push_back(&raising.lock()->cover);
  return covers;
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

void Executor::Start(const RaiseCover& raise) {
  const auto raising = std::make_shared<Raising>(Raising{raise.cover});
  raisings_.push_back(raising);
  const auto create = [this, raising] {
    Result<std::string> uid = CreateCover(world_, raising->cover);
    if (uid && !raising->succeeded) placed_.insert(*uid);
    return uid;
  };
  const auto answer = [this, raising](const Result<std::string>& uid) {
    raising->succeeded = uid.has_value();
    engine_.Get<Reservations>().CoverRaised(raising->cover, uid, now());
  };
  const auto make_stand = [this, raising, answer](const Result<std::string>& uid) {
    if (!uid || raising->cover.role == api::Cover::Role::kShield) return answer(uid);
    Call(
        "patch " + raising->cover.meta.name,
        [this, raising] { return MakeCoverStand(world_, raising->cover); },
        [answer, uid](const Result<>& patched) { answer(patched ? uid : Fail(patched.error())); });
  };
  EnsureCreated(create, make_stand, {});
}

void Executor::Start(const SeekCover& seek) {
  const api::Cover& cover = seek.cover;
  const auto read = [this, cover] {
    return FindNamesake(world_.store, cover) ? Result<>() : Fail(Error{"not found", 404});
  };
  Call("get " + cover.meta.name, read, [this, cover](const Result<>& reply) {
    if (!reply && !IsSetback(reply.error())) engine_.Get<Reservations>().CoverMissing(cover);
  });
}

void Executor::Start(const DropCover& drop) {
  Call(
      "delete " + drop.cover.name, [this, drop] { return DeleteCover(world_, drop); },
      [this, drop](const Result<>& reply) {
        if (HasFailed(reply)) After(std::chrono::seconds(2), [this, drop] { Start(drop); });
      });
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
