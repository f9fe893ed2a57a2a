#include "base/file.h"

#include <array>
#include <cerrno>
#include <cstdio>
#include <memory>
#include <system_error>

#include "base/text.h"

namespace berth {

Result<std::string> ReadFile(const std::filesystem::path& path, size_t max_bytes) {
  const auto fail = [&](const std::string& cause) {
    return Fail("cannot read {}: {}", Printable(path.string()), cause);
  };
  const std::unique_ptr<FILE, int (*)(FILE*)> file(std::fopen(path.c_str(), "rbe"), std::fclose);
  if (!file) return fail(std::generic_category().message(errno));

  const auto too_large = [&] { return fail(fmt::format("over {} bytes", max_bytes)); };
  std::error_code unknown;  // A pipe has no size.
  const size_t expected = std::filesystem::file_size(path, unknown);
  if (!unknown && expected > max_bytes) return too_large();

  std::string text;
  if (!unknown) text.reserve(expected);
  std::array<char, 1 << 16> buffer{};
  while (const size_t size = std::fread(buffer.data(), 1, buffer.size(), file.get())) {
    if (text.size() + size > max_bytes) return too_large();
    text.append(buffer.data(), size);
  }
  if (std::ferror(file.get()) != 0) return fail(std::generic_category().message(errno));
  return text;
}

}  // namespace berth
