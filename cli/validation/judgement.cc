#include "cli/validation/judgement.h"

#include <algorithm>

#include <nlohmann/json.hpp>

#include "api/codec/extent.h"
#include "api/codec/meta.h"
#include "cli/validation/custom_kinds.h"
#include "cli/validation/metadata.h"
#include "cli/validation/schema.h"
#include "cli/validation/served_kinds.h"
#include "webhooks/validators.h"

namespace berth::cli {
namespace {

Judgement JudgeCustomObject(const CustomKind& kind, std::string_view manifest) {
  nlohmann::json pruned = nlohmann::json::parse(manifest);
  const api::FieldErrors of_schema = ApplySchema(*kind.schema, pruned);

  codec::Document document(codec::Document::Mode::kStrict);
  const codec::Value object = document.Parse(codec::Dump(pruned)).value();
  if (const Result<> extent = codec::CheckExtent(object); !extent) {
    return {.errors = {{"", "it is too large: " + extent.error().message}}};
  }
  webhooks::Validate(object);
  CheckMetadata(object["metadata"], kind.namespaced);

  // Where both object to a field, the webhook says it better.
  Judgement judgement{.errors = document.errors(), .warnings = document.warnings()};
  for (const api::FieldError& error : of_schema) {
    if (std::ranges::count(judgement.errors, error.path, &api::FieldError::path) == 0) {
      judgement.errors.push_back(error);
    }
  }
  return judgement;
}

}  // namespace

Judgement JudgeManifest(std::string_view manifest) {
  codec::Document document(codec::Document::Mode::kStrict);
  const codec::Value object = document.Parse(manifest).value();
  if (!object.IsObject()) {
    return {.errors = {{"", "not a Kubernetes object: expected a map with apiVersion and kind"}}};
  }
  const std::string_view name = object["kind"].Required().View();
  const std::string_view api_version = object["apiVersion"].Required().View();
  if (document.errors().empty()) CheckKindIsServed(object);
  if (!document.errors().empty()) return {.errors = document.errors()};

  for (const CustomKind& kind : CustomKinds()) {
    if (kind.api_version == api_version && kind.name == name) {
      return JudgeCustomObject(kind, manifest);
    }
  }
  const bool checked = webhooks::Validate(object);
  return {checked, document.errors(), document.warnings()};
}

}  // namespace berth::cli
