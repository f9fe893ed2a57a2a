#pragma once

#include <string>
#include <vector>

namespace berth::api {

// One thing wrong with a user's object.
struct FieldError {
  std::string path;    // "spec.owners[0].selector"
  std::string detail;  // `Invalid value: "fast": must be a quantity…`

  std::string ToString() const { return path.empty() ? detail : path + ": " + detail; }
  bool operator==(const FieldError&) const = default;
};

using FieldErrors = std::vector<FieldError>;

// In Kubernetes' form: one error alone, several as "[a, b]".
std::string ToString(const FieldErrors& errors);

}  // namespace berth::api
