#include "api/field_error.h"

#include <ranges>

#include "base/text.h"

namespace berth::api {

std::string ToString(const FieldErrors& errors) {
  constexpr size_t kMostShown = 20;
  std::vector<std::string> shown;
  for (const FieldError& error : errors | std::views::take(kMostShown)) {
    shown.push_back(error.ToString());
  }
  if (errors.size() > kMostShown) {
    shown.push_back("and " + std::to_string(errors.size() - kMostShown) + " more");
  }
  return shown.size() > 1 ? "[" + Join(shown, ", ") + "]" : Join(shown, "");
}

}  // namespace berth::api
