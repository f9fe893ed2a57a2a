#pragma once

#include <array>
#include <list>

#include "base/clock.h"
#include "kube/http/signal.h"
#include "kube/http/task.h"

namespace berth::kube {

enum class Priority {
  kLease,  // Never waits.
  kBind,   // Enough in flight to keep the API server busy.
  // The first of the writes that make room for a pod, whose others go as binds. So in a rush, pods
  // get their room a few at a time, and not all at the end.
  kMakeRoom,
  kNormal,  // Reads, status and other writes: slowed while the above are queued, but never stopped.
  kEvent,   // Likewise, and slowed more.
};

// Decides when each request may be sent. Within a priority, first come is first served.
class PriorityGate {
 public:
  // A place in the queue, and then in flight, for as long as this object lives.
  class Ticket {
   public:
    Ticket(PriorityGate& gate, Priority priority);
    ~Ticket();

    bool admitted() const { return admitted_; }
    Task<> WaitForTurn();

   private:
    friend class PriorityGate;

    PriorityGate& gate_;
    Priority priority_;
    std::list<Ticket*>::iterator place_;
    bool admitted_ = false;
    Signal turn_;
  };

  Task<> GiveWayToBinds(Duration patience);

 private:
  struct Lane {
    std::list<Ticket*> queue;
    size_t in_flight = 0;
  };

  Lane& lane(Priority priority) { return lanes_[static_cast<size_t>(priority)]; }
  size_t Limit(Priority priority);
  void Admit();

  std::array<Lane, 5> lanes_;
  Signal binds_done_;
};

}  // namespace berth::kube
