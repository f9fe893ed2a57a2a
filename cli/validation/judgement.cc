#include "cli/validation/judgement.h"

#include "api/codec/custom_kinds.h"
#include "api/codec/extent.h"
#include "cli/validation/metadata.h"
#include "cli/validation/served_kinds.h"
#include "webhooks/validators.h"

namespace berth::cli {

Judgement JudgeManifest(std::string_view manifest) {
  codec::Document document(codec::Document::Mode::kStrict);
  const codec::Value object = document.Parse(manifest).value();
  if (!object.IsObject()) {
    return {.errors = {{"", "not a Kubernetes object: expected a map with apiVersion and kind"}}};
  }
  object["kind"].Required().View();
  object["apiVersion"].Required().View();
  if (document.errors().empty()) CheckKindIsServed(object);
  if (!document.errors().empty()) return {.errors = document.errors()};

  const codec::CustomKind* kind = codec::FindCustomKind(object);
  if (const Result<> extent = kind ? codec::CheckExtent(object) : Result<>(); !extent) {
    return {.errors = {{"", "it is too large: " + extent.error().message}}};
  }
  const bool checked = webhooks::Validate(object);
  if (kind != nullptr) CheckMetadata(object["metadata"], kind->namespaced);
  Judgement judgement{checked, document.errors(), document.warnings()};
  // The API server drops the status of a new object, once it has looked for unknown fields.
  std::erase_if(judgement.errors, [](const api::FieldError& it) {
    return it.path.starts_with("status") && !it.detail.starts_with("Unknown field");
  });
  return judgement;
}

}  // namespace berth::cli
