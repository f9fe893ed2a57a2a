#pragma once

#include <ostream>
#include <string>

#include "base/result.h"

namespace berth::cli {

struct ApproveOptions {
  std::string kubeconfig;
  std::string context;
  std::string ns;     // Any, unless set.
  std::string offer;  // NAME, adv/NAME or offer/NAME
  bool refuse = false;
};

// `berth approve` and `berth refuse`: lists an offer in the OfferPolicy, which is made if need be.
Result<> Approve(const ApproveOptions& options, std::ostream& out, std::ostream& err);

}  // namespace berth::cli
