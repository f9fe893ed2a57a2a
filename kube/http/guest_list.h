#pragma once

#include <cstddef>
#include <list>

namespace berth::kube {

class Connection;

// The connections that a server is waiting on. When there are too many, the one that has been
// waited on longest is closed, so clients that dawdle can't shut out those that don't.
class GuestList {
 public:
  explicit GuestList(size_t capacity) : capacity_(capacity) {}

  // Has a connection on the list, for as long as it lives.
  class Entry {
   public:
    Entry(GuestList& list, Connection& connection);
    ~Entry();
    Entry(const Entry&) = delete;
    Entry& operator=(const Entry&) = delete;

   private:
    GuestList& list_;
    Connection& connection_;
  };

 private:
  size_t capacity_;
  std::list<Connection*> waiting_;  // The longest first.
};

}  // namespace berth::kube
