#pragma once

#include <map>
#include <memory>
#include <string>

#include "base/result.h"
#include "e2e/lab/process.h"
#include "e2e/lab/scratch.h"

namespace berth::lab {

// An API server's record of what ServiceAccounts asked it to write, refused requests too. In the
// lab only Berth acts as one, at home and on its peers; everything else is an admin.
class AuditLog {
 public:
  // How many writes, by resource: "leases", "pods/status".
  using Writes = std::map<std::string, int>;

  static Result<std::unique_ptr<AuditLog>> Create();

  // For the one API server that is to write this log, and that it must outlive.
  Arguments ApiServerFlags() const;

  // Those since the last call.
  Result<Writes> TakeWrites();

 private:
  explicit AuditLog(std::unique_ptr<Scratch> files) : files_(std::move(files)) {}

  std::unique_ptr<Scratch> files_;
  size_t bytes_taken_ = 0;
};

}  // namespace berth::lab
