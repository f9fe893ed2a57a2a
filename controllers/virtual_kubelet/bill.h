#pragma once

#include <map>
#include <string>

#include "api/offer_terms.h"
#include "journal/sink.h"

namespace berth::virtual_kubelet {

// What the pods that run at one peer take and cost, by namespace and resource.
class Bill {
 public:
  void AddPod(const std::string& ns, api::Resources requests);
  journal::Levels Itemise(const std::string& peer, const api::ResourceList& prices) const;

 private:
  std::map<std::string, api::Resources> taken_;  // By namespace.
};

}  // namespace berth::virtual_kubelet
