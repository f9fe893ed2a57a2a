#include "kube/client/kubeconfig_file.h"

#include "api/codec/yaml.h"
#include "kube/http/base64.h"

namespace berth::kube {

Result<KubeconfigFile> KubeconfigFile::Parse(std::string_view text) {
  const auto documents = codec::YamlToJson(text);
  if (!documents) return Fail(documents.error());
  auto document = std::make_unique<codec::Document>();
  const Result<codec::Value> root =
      document->Parse(documents->empty() ? "{}" : documents->front().json);
  if (!root) return Fail(root.error());
  if (!root->IsObject()) return Fail("not a kubeconfig");
  return KubeconfigFile(std::move(document), *root);
}

std::optional<codec::Value> KubeconfigFile::Find(std::string_view section,
                                                 std::string_view name) const {
  const std::string plural = std::string(section) + "s";
  for (const codec::Value entry : root_[plural].Items()) {
    if (entry["name"].View() == name) return entry[section];
  }
  return std::nullopt;
}

Result<> KubeconfigFile::CheckTypes() const {
  if (document_->errors().empty()) return {};
  return Fail("{}: the value is of the wrong type or is not supported",
              document_->errors().front().path);
}

tl::unexpected<Error> FailAt(codec::Value field, std::string_view cause) {
  return Fail("{}: {}", field.Path(), cause);
}

Result<std::string> InlineData(codec::Value field) {
  Result<std::string> bytes = DecodeBase64(field.View());
  if (!bytes) return FailAt(field, bytes.error().message);
  return bytes;
}

}  // namespace berth::kube
