#include "kube/http/guest_list.h"

#include "kube/http/connection.h"

namespace berth::kube {

GuestList::Entry::Entry(GuestList& list, Connection& connection)
    : list_(list), connection_(connection) {
  list.waiting_.push_back(&connection);
  if (list.waiting_.size() <= list.capacity_) return;
  list.waiting_.front()->Close();
  list.waiting_.pop_front();
}

GuestList::Entry::~Entry() { list_.waiting_.remove(&connection_); }

}  // namespace berth::kube
