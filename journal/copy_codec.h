#pragma once

// What replicas say to each other. Two releases meet in a rollout, so fields may be added but never
// changed.

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/result.h"
#include "journal/excerpt.h"

namespace berth::journal {

inline constexpr std::string_view kCopyPath = "/copy";

struct CopyRequest {
  std::string key;
  std::optional<Bookmark> bookmark;  // Without one, it asks for the list of periods.
};
std::string EncodeCopyRequest(const CopyRequest& request);
Result<CopyRequest> DecodeCopyRequest(std::string_view text);

std::string EncodePeriods(const std::vector<Period>& periods);
Result<std::vector<Period>> DecodePeriods(std::string_view bytes);

std::string EncodeExcerpt(const Excerpt& excerpt);
Result<Excerpt> DecodeExcerpt(std::string_view bytes);

}  // namespace berth::journal
