#pragma once

#include <filesystem>
#include <memory>
#include <string_view>

#include "base/result.h"
#include "e2e/lab/descriptor.h"

namespace berth::lab {

// A private temporary folder, in memory where there is room, that goes with this object. One whose
// owner was killed goes when the next is made.
class Scratch {
 public:
  static Result<std::unique_ptr<Scratch>> Create();
  ~Scratch();

  const std::filesystem::path& path() const { return path_; }
  std::filesystem::path operator/(std::string_view name) const { return path_ / name; }

  // Creates or replaces a file, and returns its path.
  Result<std::filesystem::path> Write(std::string_view name, std::string_view content) const;

 private:
  Scratch(std::filesystem::path path, Descriptor lock);

  std::filesystem::path path_;
  Descriptor lock_;  // Held for as long as the folder is in use.
};

}  // namespace berth::lab
