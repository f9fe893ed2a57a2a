#pragma once

#include <string>

#include "base/result.h"
#include "kube/http/task.h"

namespace berth::kube {

// What messages are read from.
class ByteSource {
 public:
  virtual ~ByteSource() = default;

  // Waits for bytes from the peer and adds what they yield to input(). False at the end.
  virtual Task<Result<bool>> Read() = 0;

  // What has been read. Erase what you have used.
  virtual std::string& input() = 0;
};

}  // namespace berth::kube
