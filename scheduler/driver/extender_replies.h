#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "scheduler/framework/extender.h"

// What extenders answer. As Go does, these read keys in any case. A failure changes nothing.
namespace berth::scheduler {

// Leaves the `nodes` that passed, and notes in `answer` why the others did not.
Result<> ReadFilterReply(std::string_view json, std::vector<std::string>& nodes,
                         ExtenderAnswer& answer);

// Adds to the scores of the nodes that `answer` has.
Result<> ReadPrioritizeReply(std::string_view json, int64_t weight, ExtenderAnswer& answer);

Result<> ReadPreemptReply(std::string_view json, VictimsByNode& victims);
Result<> ReadBindReply(std::string_view json);

}  // namespace berth::scheduler
