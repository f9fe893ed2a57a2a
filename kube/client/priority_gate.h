#pragma once

#include <array>
#include <list>

#include "base/clock.h"
#include "kube/http/signal.h"
#include "kube/http/task.h"

namespace berth::kube {

// Each has places of its own, so one kind of request that hangs holds up no other.
enum class Priority {
  kLease,      // Never waits.
  kBind,       // Enough in flight to keep the API server busy.
  kFreeRoom,   // A deletion that a pod waits for.
  kFirstStep,  // Of several writes for a pod. Few, so that a rush doesn't leave all half done.
  kNormal,     // Reads, status and other writes: slowed while binds are queued, but never stopped.
  kEvent,      // Likewise, and slowed more.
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

  std::array<Lane, 6> lanes_;
  Signal binds_done_;
};

}  // namespace berth::kube
