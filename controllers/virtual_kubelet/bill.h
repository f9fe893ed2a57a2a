#pragma once

#include <map>
#include <string>

#include "api/meta.h"
#include "api/offer_terms.h"
#include "journal/sink.h"

namespace berth::virtual_kubelet {

// What the pods and the holds at one peer take and cost, by namespace and resource.
class Bill {
 public:
  void AddPod(const std::string& ns, api::Resources requests);
  // Of a Reservation. Its own levels say how much that is, so this adds only the cost.
  void AddIdleRoom(const api::ObjectMeta& reservation, const api::Resources& idle);
  journal::Levels Itemise(const std::string& peer, const api::ResourceList& prices) const;

 private:
  std::map<std::string, api::Resources> taken_;                         // By namespace.
  std::map<std::pair<std::string, std::string>, api::Resources> idle_;  // And by Reservation.
};

}  // namespace berth::virtual_kubelet
