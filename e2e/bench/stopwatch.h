#pragma once

#include <functional>
#include <string>
#include <vector>

#include "e2e/bench/admin.h"

namespace berth::bench {

// Creates an object in the namespace `default`, and returns the seconds from sending it until the
// API server shows it as `awaited`. It asks every 10 ms, which adds up to that much.
Result<double> TimeUntil(Admin& admin, const api::Kind& kind, const std::string& name,
                         std::string body, const std::function<bool(codec::Value)>& awaited);

// Such as "median 0.25 s, slowest 1.70 s".
std::string MedianAndSlowest(std::vector<double> seconds);

// The status of one of the object's conditions; empty if it lacks that.
std::string_view StatusOf(codec::Value object, std::string_view condition);

}  // namespace berth::bench
