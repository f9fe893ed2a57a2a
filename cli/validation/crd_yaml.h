#pragma once

#include <string_view>

namespace berth::cli {

// The files in crds/, a document for each.
std::string_view CrdYaml();

}  // namespace berth::cli
