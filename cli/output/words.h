#pragma once

#include <ctime>
#include <string>
#include <string_view>
#include <vector>

#include "api/resources.h"
#include "base/clock.h"

// Numbers, times and lists as people say them. They round, so they are not for -o json.
namespace berth::cli {

// An amount as api::Resources counts it: "1.5" of cpu, "3.2Gi" of memory, "200M" of bandwidth.
std::string ShowAmount(std::string_view resource, int64_t amount);
// With what it is of: "1.5 CPUs", "3.2Gi of memory".
std::string ShowAmountOf(std::string_view resource, int64_t amount);

// "2 CPUs and 4Gi of memory".
std::string ShowSize(const api::Resources& size);
// "egress" and "ingress" for bandwidth; any other as it is.
std::string_view ShowResource(std::string_view resource);
// "0.04/core, 0.005/GiB an hour".
std::string ShowPrices(const api::ResourceList& prices);

// Its two largest units: "45s", "1h30m", "2d3h".
std::string ShowSpan(Duration span);
std::tm InLocalZone(Time time);

// In the local time zone, with the date unless that is today's: "09:30", "2027-01-04 08:00".
std::string ShowMoment(Time moment, Time now);

// "1 node", "3 nodes".
std::string Count(int64_t count, std::string_view noun);
// "a", "a and b", "a, b, c and 4 more".
std::string ShowList(std::vector<std::string> items, size_t most = 3);

// Users' text, Printable and in at most so many characters: a long one loses its middle.
std::string Abridged(std::string_view text, size_t most);

}  // namespace berth::cli
