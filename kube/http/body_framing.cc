#include "kube/http/body_framing.h"

#include <algorithm>
#include <charconv>

namespace berth::kube {

Result<std::string_view> BodyFraming::Next(std::string_view& input) {
  constexpr size_t kMaxLineBytes = 4096;  // As in Go.
  while (place_ == Place::kAtChunkSize || place_ == Place::kAfterChunk ||
         place_ == Place::kInTrailer) {
    const size_t end = input.substr(0, kMaxLineBytes).find("\r\n");
    if (end == std::string_view::npos) {
      if (input.size() >= kMaxLineBytes) return Fail("a line between chunks is too long");
      return std::string_view();
    }
    if (const Result<> taken = TakeLine(input.substr(0, end)); !taken) return Fail(taken.error());
    input.remove_prefix(end + 2);
  }

  const std::string_view piece = input.substr(0, std::min<uint64_t>(left_, input.size()));
  input.remove_prefix(piece.size());
  left_ -= piece.size();
  if (left_ == 0) place_ = place_ == Place::kInChunk ? Place::kAfterChunk : Place::kEnd;
  return piece;
}

Result<> BodyFraming::TakeLine(std::string_view line) {
  if (place_ == Place::kInTrailer) {
    if (line.empty()) place_ = Place::kEnd;
  } else if (place_ == Place::kAfterChunk) {
    if (!line.empty()) return Fail("a chunk is longer than it says");
    place_ = Place::kAtChunkSize;
  } else {
    const std::string_view size = line.substr(0, line.find_first_of("; \t"));
    const auto [end, error] = std::from_chars(size.begin(), size.end(), left_, 16);
    if (error != std::errc() || end != size.end()) return Fail("a chunk has no size");
    place_ = left_ == 0 ? Place::kInTrailer : Place::kInChunk;
  }
  return {};
}

}  // namespace berth::kube
