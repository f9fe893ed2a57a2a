#pragma once

#include <string_view>

#include "api/selector.h"
#include "base/result.h"

namespace berth::api {

// As kubectl's --selector: `pool=gpu,zone in (a,b),!spot,cores>8`. An empty one matches all.
Result<LabelSelector> ParseSelector(std::string_view text);

}  // namespace berth::api
