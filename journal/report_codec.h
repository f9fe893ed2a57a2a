#pragma once

#include <string>
#include <string_view>

#include <nlohmann/json_fwd.hpp>

#include "base/result.h"
#include "journal/report.h"

namespace berth::journal {

// What a command sends to the leader.
struct Request {
  std::string key;
  Query query;
};
std::string EncodeRequest(const Request& request);
Result<Request> DecodeRequest(std::string_view text);

// What the leader answers, and what `-o json` prints. Fields may be added, but never changed.
nlohmann::ordered_json ToJson(const Report& report);
std::string EncodeReport(const Report& report);
Result<Report> DecodeReport(std::string_view text);

}  // namespace berth::journal
