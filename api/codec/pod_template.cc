#include "api/codec/pod_template.h"

#include <nlohmann/json.hpp>

#include "api/codec/meta.h"
#include "api/codec/pod.h"
#include "api/codec/storage.h"
#include "base/text.h"

namespace berth::codec {
namespace {

Result<std::string> WithDefaults(Value pod_template, const PodContext& context) try {
  nlohmann::json pod = nlohmann::json::parse(pod_template.Json());
  pod["metadata"]["namespace"] = context.ns;
  for (const auto& [key, value] : context.labels) pod["metadata"]["labels"].emplace(key, value);
  DefaultRequestsToLimits(pod["spec"]);
  for (const auto& range : context.limit_ranges) range->GiveDefaultsTo(pod["spec"]);

  const Value spec = pod_template["spec"];
  if (const std::string name = spec["runtimeClassName"].String(); !name.empty()) {
    const auto runtime = context.find_runtime_class(name);
    if (!runtime) return Fail("there is no RuntimeClass {}", Quote(name));
    const Result<> added = runtime->AddTo(pod["spec"], spec["overhead"].ResourceList());
    if (!added) return Fail(added.error());
  }
  return Dump(pod);
} catch (const nlohmann::json::exception&) {
  return Fail("a field of its pod template has the wrong type");
}

}  // namespace

Result<TemplatedPod> PodFromTemplate(std::string_view json, const PodContext& context) {
  Document document;
  const Result<Value> given = document.Parse(json);
  if (!given || !(*given)["spec"]) return Fail("it has no pod template");
  const Result<std::string> admitted = WithDefaults(*given, context);
  if (!admitted) return Fail(admitted.error());

  const Value object = document.Parse(*admitted).value();
  TemplatedPod made{Decode<api::Pod>(object)};
  std::erase_if(made.pod.spec.Edit().volumes.claims, [](const auto& it) { return it.ephemeral; });
  for (const Value volume : object["spec"]["volumes"].Items()) {
    if (!volume["ephemeral"]) continue;
    api::ClaimTemplate& it =
        made.claims.emplace_back(DecodeClaimTemplate(volume["ephemeral"]["volumeClaimTemplate"]));
    it.claim.meta.name = volume["name"].String();
    it.ephemeral = true;
  }
  return made;
}

}  // namespace berth::codec
