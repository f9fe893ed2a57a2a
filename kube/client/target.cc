#include "kube/client/target.h"

#include "base/text.h"
#include "kube/http/url.h"

namespace berth::kube {

Target::Target(const api::Kind& kind, std::string_view ns, std::string_view name,
               std::string_view subresource)
    : is_collection_(name.empty()) {
  text_ = kind.api_version == "v1" ? "/api/" : "/apis/";
  text_ += kind.api_version;
  if (kind.namespaced && !ns.empty()) {
    Append("namespaces");
    Append(ns);
  }
  Append(kind.plural);
  if (!name.empty() || !subresource.empty()) Append(name);
  if (!subresource.empty()) Append(subresource);
}

Target::Target(const api::Kind& kind, const api::ObjectMeta& object, std::string_view subresource)
    : Target(kind, object.ns, object.name, subresource) {}

Target Target::Raw(std::string path) {
  Target target;
  target.text_ = std::move(path);
  return target;
}

Target Target::With(std::string_view parameter, std::string_view value) const {
  Target target = *this;
  const char separator = text_.find('?') == std::string::npos ? '?' : '&';
  if (!value.empty())
    target.text_ += fmt::format("{}{}={}", separator, parameter, EscapeUrl(value));
  return target;
}

Result<std::string> Target::ToString() const {
  if (!problem_.empty()) return Fail("{}", problem_);
  return text_;
}

// Escaping is not enough: the API server unescapes a path before it splits it.
void Target::Append(std::string_view segment) {
  if (segment.empty() || segment == "." || segment == ".." ||
      segment.find_first_of("/%") != std::string_view::npos) {
    problem_ = fmt::format("{} is not a valid name", Quote(segment));
  }
  text_ += '/';
  text_ += EscapeUrl(segment);
}

}  // namespace berth::kube
