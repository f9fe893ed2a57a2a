#pragma once

#include <cstddef>
#include <list>

namespace berth::kube {

class Connection;

// Bounds a server's connections. When there are too many, the one that has been silent longest is
// closed, so clients that dawdle can't shut out those that don't. Pinned ones are counted apart.
class ConnectionLimit {
 public:
  ConnectionLimit(size_t max_unpinned, size_t max_pinned)
      : max_unpinned_(max_unpinned), max_pinned_(max_pinned) {}

  // Counts a connection, for as long as it lives.
  class Entry {
   public:
    Entry(ConnectionLimit& limit, Connection& connection);
    ~Entry();
    Entry(const Entry&) = delete;
    Entry& operator=(const Entry&) = delete;

    // Keeps it from being closed to make room. False if too many are pinned.
    bool Pin();

   private:
    ConnectionLimit& limit_;
    Connection& connection_;
  };

 private:
  size_t max_unpinned_;
  size_t max_pinned_;
  std::list<Connection*> unpinned_;  // The longest silent first.
  std::list<Connection*> pinned_;
};

}  // namespace berth::kube
