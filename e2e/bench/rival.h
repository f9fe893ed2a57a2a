#pragma once

#include <string_view>

#include "base/result.h"

// The pod `rival` of the stock scheduler, in the cluster of $KUBECONFIG. It would take any room
// that it saw.
namespace berth::bench {

// Returns once the stock scheduler has found no room for it.
Result<> AddRival(std::string_view cpu);

Result<> CheckThatTheRivalWaits();

}  // namespace berth::bench
