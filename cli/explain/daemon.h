#pragma once

#include "cli/explain/explanation.h"

// A DaemonSet's pod, which can only go to the node that it was made for.
namespace berth::cli {

// Empty for any other pod.
std::string HomeOfDaemon(const api::Pod& pod);

// Narrows the explanation of a pod that fits nowhere down to that node, and says if a hold has the
// room there.
void ExplainAsDaemon(Explanation& it, const std::string& home, bool berth_is_down);

}  // namespace berth::cli
