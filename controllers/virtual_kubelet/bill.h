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
  void AddPod(const std::string& ns, api::Resources requests, const std::string& reservation = "");
  // Of a Reservation. Its own levels say how much that is, so this adds only the cost.
  void AddIdleRoom(const api::ObjectMeta& reservation, const api::Resources& idle);
  journal::Levels Itemise(const std::string& peer, const api::ResourceList& prices) const;

 private:
  struct Use {
    api::Resources by_pods;
    api::Resources idle;
  };

  std::map<std::pair<std::string, std::string>, Use> uses_;  // By namespace and Reservation.
};

}  // namespace berth::virtual_kubelet
