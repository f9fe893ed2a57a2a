#pragma once

#include <string>
#include <string_view>

#include "api/meta.h"
#include "base/result.h"

namespace berth::kube {

// A collection, an object or a subresource. It has constructors so that, unlike an aggregate, it
// is safe to write in place: `co_await client.Get({api::Pod::kKind, ns, name})`.
class Target {
 public:
  // With no name, the collection: in every namespace, if `ns` is empty too.
  // NOLINTNEXTLINE(google-explicit-constructor): a kind stands for its whole collection.
  Target(const api::Kind& kind, std::string_view ns = {}, std::string_view name = {},
         std::string_view subresource = {});
  Target(const api::Kind& kind, const api::ObjectMeta& object, std::string_view subresource = {});

  // A path that belongs to no kind. The caller escapes it.
  static Target Raw(std::string path);
  static Target Version() { return Raw("/version"); }

  // Adds a parameter to the query, unless `value` is empty.
  Target With(std::string_view parameter, std::string_view value) const;

  // The path and query. Fails if a name could lead somewhere else, as ".." would.
  Result<std::string> ToString() const;

  bool is_collection() const { return is_collection_; }

 private:
  Target() = default;
  void Append(std::string_view segment);

  std::string text_;
  std::string problem_;
  bool is_collection_ = false;
};

}  // namespace berth::kube
