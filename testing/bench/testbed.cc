#include "testing/bench/testbed.h"

#include <utility>

#include "scheduler/config/built_in.h"
#include "scheduler/config/profile_decoder.h"

namespace berth::scheduler::bench {

Testbed::Testbed() : engine_(ProgramPlugins(), BuiltInProfile()) {
  engine_.Get<Reservations>().UseShields("berth-system", false);
}

void Testbed::Add(api::Pod pod) {
  specs_.Share(pod);
  engine_.Apply(std::make_shared<const api::Pod>(std::move(pod)), now_);
}

void Testbed::Settle() {
  while (engine_.NextDue().value_or(Time::max()) <= now_) {
    for (const Decision& decision : engine_.Step(now_)) {
      VisitBuiltIn(decision, [this](const auto& it) { Carry(it); });
    }
  }
}

void Testbed::Reap() {
  for (const PodPtr& victim : std::exchange(victims_, {})) {
    engine_.Remove(*victim);
    Settle();
  }
}

void Testbed::Schedule(api::Pod pod) {
  now_ += std::chrono::milliseconds(1);
  Add(std::move(pod));
  Settle();
}

void Testbed::Wait(Duration time) {
  now_ += time;
  Settle();
}

int64_t Testbed::CountSlots() const {
  const Ledger& ledger = engine_.cluster().ledger;
  int64_t slots = 0;
  for (NodeIndex node = 0; node < ledger.nodes().rows(); ++node) {
    slots += std::ssize(ledger.SlotsOn(node));
  }
  return slots;
}

void Testbed::Carry(const Bind& bind) {
  engine_.BindSucceeded(bind.pod->meta.uid);
  api::Pod pod = *bind.pod;
  pod.node_name = bind.node;
  Add(std::move(pod));
  ++bound_;
}

void Testbed::Carry(const Preempt& preemption) {
  for (const Preempt::Victim& victim : preemption.victims) {
    api::Pod pod = *victim.pod;
    pod.meta.deleted = now_;
    pod.preempted = true;
    Add(std::move(pod));
    victims_.push_back(victim.pod);
  }
}

void Testbed::Carry(const StartGathering& gathering) {
  for (api::Reservation it : gathering.group) {
    it.meta.uid = it.meta.name;
    it.meta.resource_version = "1";
    it.meta.generation = 1;
    Add(std::move(it));
  }
}

}  // namespace berth::scheduler::bench
