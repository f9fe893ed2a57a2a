#include "kube/http/base64.h"

#include <absl/strings/escaping.h>

namespace berth::kube {

std::string EncodeBase64(std::string_view bytes) {
  return absl::Base64Escape({bytes.data(), bytes.size()});
}

Result<std::string> DecodeBase64(std::string_view text) {
  std::string bytes;
  // Unlike Go, Abseil would skip any blank, and take a dot for padding.
  if (text.find_first_of(" \t\v\f.") != std::string_view::npos ||
      !absl::Base64Unescape({text.data(), text.size()}, &bytes)) {
    return Fail("not valid base64");
  }
  return bytes;
}

}  // namespace berth::kube
