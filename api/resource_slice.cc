#include "api/resource_slice.h"

namespace berth::api {

PropertyName PropertyName::Parse(std::string_view text, std::string_view default_domain) {
  const size_t slash = text.find('/');
  if (slash == std::string_view::npos) return {std::string(default_domain), std::string(text)};
  return {std::string(text.substr(0, slash)), std::string(text.substr(slash + 1))};
}

}  // namespace berth::api
