#include "kube/client/priority_gate.h"

#include <limits>

namespace berth::kube {

PriorityGate::Ticket::Ticket(PriorityGate& gate, Priority priority)
    : gate_(gate), priority_(priority) {
  std::list<Ticket*>& queue = gate_.lane(priority_).queue;
  place_ = queue.insert(queue.end(), this);
  gate_.Admit();
}

PriorityGate::Ticket::~Ticket() {
  Lane& lane = gate_.lane(priority_);
  if (admitted_) {
    --lane.in_flight;
  } else {
    lane.queue.erase(place_);
  }
  gate_.Admit();
  if (priority_ == Priority::kBind && lane.in_flight == 0) gate_.binds_done_.Notify();
}

Task<> PriorityGate::Ticket::WaitForTurn() {
  while (!admitted_) co_await turn_.Wait();
}

Task<> PriorityGate::GiveWayToBinds(Duration patience) {
  const Time deadline = Now() + patience;
  while (lane(Priority::kBind).in_flight > 0 && Now() < deadline) {
    co_await binds_done_.WaitUntil(deadline);
  }
}

size_t PriorityGate::Limit(Priority priority) {
  const bool binds_wait = !lane(Priority::kBind).queue.empty();
  switch (priority) {
    case Priority::kLease:
      return std::numeric_limits<size_t>::max();
    case Priority::kBind:
      return 24;
    case Priority::kFreeRoom:
      return 16;
    case Priority::kFirstStep:
      return 8;
    case Priority::kNormal:
      return binds_wait ? 4 : 16;
    case Priority::kEvent:
      return binds_wait ? 2 : 16;
  }
  return 0;
}

void PriorityGate::Admit() {
  for (size_t i = 0; i < lanes_.size(); ++i) {
    const auto priority = static_cast<Priority>(i);
    Lane& waiting = lane(priority);
    while (!waiting.queue.empty() && waiting.in_flight < Limit(priority)) {
      Ticket* next = waiting.queue.front();
      waiting.queue.pop_front();
      ++waiting.in_flight;
      next->admitted_ = true;
      next->turn_.Notify();
    }
  }
}

}  // namespace berth::kube
