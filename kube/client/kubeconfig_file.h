#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "api/codec/value.h"
#include "base/result.h"
#include "kube/http/url.h"

namespace berth::kube {

// The syntax of one kubeconfig, for both of its readers. No failure shows a value from the file.
class KubeconfigFile {
 public:
  static Result<KubeconfigFile> Parse(std::string_view text);

  std::string current_context() const { return root_["current-context"].String(); }

  // The entry of this name among the clusters, users or contexts. `section` is singular.
  std::optional<codec::Value> Find(std::string_view section, std::string_view name) const;

  // Fails if anything that has been read so far was of the wrong type.
  Result<> CheckTypes() const;

 private:
  KubeconfigFile(std::unique_ptr<codec::Document> document, codec::Value root)
      : document_(std::move(document)), root_(root) {}

  std::unique_ptr<codec::Document> document_;
  codec::Value root_;
};

// A failure that starts with the field's path.
tl::unexpected<Error> FailAt(codec::Value field, std::string_view cause);

// The bytes of a `*-data` field; none if it is absent.
Result<std::string> InlineData(codec::Value field);

}  // namespace berth::kube
