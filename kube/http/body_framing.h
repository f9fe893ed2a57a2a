#pragma once

#include <cstdint>
#include <string_view>

#include "base/result.h"

namespace berth::kube {

// Finds an HTTP/1.1 body among the bytes that follow the headers, however they are split. Beast's
// own code for chunks aborts on some splits, which any server could bring about.
class BodyFraming {
 public:
  static BodyFraming OfLength(uint64_t length) {
    return {length == 0 ? Place::kEnd : Place::kInBody, length};
  }
  static BodyFraming InChunks() { return {Place::kAtChunkSize, 0}; }
  static BodyFraming UntilClosed() { return {Place::kInEndlessBody, UINT64_MAX}; }

  // Takes the next piece of the body, and any framing before it, off the front of `input`. Empty
  // if that needs more input, or at the end.
  Result<std::string_view> Next(std::string_view& input);

  bool done() const { return place_ == Place::kEnd; }
  bool ends_when_closed() const { return place_ == Place::kInEndlessBody; }

 private:
  enum class Place {
    kInBody,
    kInEndlessBody,
    kInChunk,
    kAtChunkSize,
    kAfterChunk,
    kInTrailer,
    kEnd
  };

  BodyFraming(Place place, uint64_t left) : place_(place), left_(left) {}
  Result<> TakeLine(std::string_view line);

  Place place_;
  uint64_t left_;  // Of the body or the chunk.
};

}  // namespace berth::kube
