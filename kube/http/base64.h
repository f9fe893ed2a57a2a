#pragma once

#include <string>
#include <string_view>

#include "base/result.h"

namespace berth::kube {

std::string EncodeBase64(std::string_view bytes);

// Skips line breaks. A failure never shows the text, which is usually a credential.
Result<std::string> DecodeBase64(std::string_view text);

}  // namespace berth::kube
