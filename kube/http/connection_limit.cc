#include "kube/http/connection_limit.h"

#include "kube/http/connection.h"

namespace berth::kube {

ConnectionLimit::Entry::Entry(ConnectionLimit& limit, Connection& connection)
    : limit_(limit), connection_(connection) {
  limit.unpinned_.push_back(&connection);
  if (limit.unpinned_.size() <= limit.max_unpinned_) return;
  limit.unpinned_.front()->Close();
  limit.unpinned_.pop_front();
}

ConnectionLimit::Entry::~Entry() {
  limit_.unpinned_.remove(&connection_);
  limit_.pinned_.remove(&connection_);
}

bool ConnectionLimit::Entry::Pin() {
  if (limit_.pinned_.size() >= limit_.max_pinned_) return false;
  limit_.unpinned_.remove(&connection_);
  limit_.pinned_.push_back(&connection_);
  return true;
}

}  // namespace berth::kube
