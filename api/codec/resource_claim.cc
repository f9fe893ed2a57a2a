#include "api/codec/resource_claim.h"

#include <limits>

#include <nlohmann/json.hpp>

#include "api/codec/meta.h"
#include "api/codec/placement.h"

namespace berth::codec {
namespace {

constexpr std::array<std::string_view, 2> kConfigSources = {"FromClass", "FromClaim"};

api::DeviceConfig DecodeOneDeviceConfig(Value config, api::DeviceConfig::Source source) {
  const Value opaque = config["opaque"];
  return {.source = source,
          .requests = config["requests"].Strings(),
          .driver = opaque["driver"].String(),
          .parameters = opaque["parameters"].Json()};
}

class ClaimSpecDecoder {
 public:
  static api::ResourceClaim::Spec Run(Value spec) {
    ClaimSpecDecoder decoder;
    const Value devices = spec["devices"];
    return {
        .requests = devices["requests"].Map([&](Value it) { return decoder.Request(it); }),
        .constraints = devices["constraints"].Map([&](Value it) { return decoder.Constraint(it); }),
        .config = DecodeDeviceConfig(devices["config"], api::DeviceConfig::Source::kClaim),
        .unsupported_field = std::move(decoder.unsupported_field_)};
  }

 private:
  api::DeviceRequest Request(Value json) {
    api::DeviceRequest request{.name = json["name"].Required().String()};
    if (const Value exactly = json["exactly"])
      request.alternatives.push_back(Alternative(exactly, request.name));
    for (const Value it : json["firstAvailable"].Items()) {
      request.alternatives.push_back(
          Alternative(it, request.name + "/" + it["name"].Required().String()));
    }
    if (request.alternatives.empty()) NoteUnsupported(json);
    return request;
  }

  api::DeviceRequest::Alternative Alternative(Value json, std::string name) {
    const std::string_view field = FirstFieldInUse(json, {"tolerations", "capacity"});
    if (!field.empty()) NoteUnsupported(json[field]);
    const std::string mode = json["allocationMode"].String("ExactCount");
    if (mode != "ExactCount" && mode != "All") NoteUnsupported(json["allocationMode"]);
    return {.name = std::move(name),
            .device_class = json["deviceClassName"].Required().String(),
            .selectors = DecodeDeviceSelectors(json["selectors"]),
            .all = mode == "All",
            .count = json["count"].IntegerIn(1, std::numeric_limits<int64_t>::max(), 1),
            .admin_access = json["adminAccess"].Bool()};
  }

  api::DeviceConstraint Constraint(Value json) {
    if (const Value distinct = json["distinctAttribute"]) NoteUnsupported(distinct);
    if (!json["matchAttribute"]) NoteUnsupported(json);
    return {json["requests"].Strings(), api::PropertyName::Parse(json["matchAttribute"].View())};
  }

  void NoteUnsupported(Value field) {
    if (!unsupported_field_.empty()) return;
    const std::string path = field.Path();
    unsupported_field_ = path.substr(path.rfind("devices."));
  }

  std::string unsupported_field_;
};

api::DeviceAllocation DecodeDeviceAllocation(Value json) {
  api::DeviceAllocation allocation{.node_selector = DecodeNodeSelector(json["nodeSelector"])};
  for (const Value it : json["devices"]["results"].Items()) {
    allocation.results.push_back(
        {.request = it["request"].String(),
         .id = {it["driver"].String(), it["pool"].String(), it["device"].String()},
         .admin_access = it["adminAccess"].Bool()});
    if (!allocation.unsupported_field.empty()) continue;
    allocation.unsupported_field = FirstFieldInUse(
        it, {"bindingConditions", "bindingFailureConditions", "shareID", "consumedCapacity"});
  }
  allocation.config = json["devices"]["config"].Map([](Value it) {
    return DecodeOneDeviceConfig(it, it["source"].OneOf<api::DeviceConfig::Source>(kConfigSources));
  });
  return allocation;
}

}  // namespace

std::string_view FirstFieldInUse(Value object, std::initializer_list<std::string_view> fields) {
  for (const std::string_view field : fields) {
    if (!object[field]) continue;
    const std::string json = object[field].Json();
    if (json != "false" && json != "[]" && json != "{}" && json != R"("")") return field;
  }
  return {};
}

std::vector<std::string> DecodeDeviceSelectors(Value list) {
  // One of another kind than `cel` becomes an empty expression, which never compiles.
  return list.Map([](Value selector) { return selector["cel"]["expression"].String(); });
}

std::vector<api::DeviceConfig> DecodeDeviceConfig(Value list, api::DeviceConfig::Source source) {
  return list.Map([&](Value config) { return DecodeOneDeviceConfig(config, source); });
}

template <>
api::ResourceClaim Decode(Value object) {
  const Value status = object["status"];
  api::ResourceClaim claim{.meta = DecodeMeta(object["metadata"]),
                           .spec = ClaimSpecDecoder::Run(object["spec"])};
  if (const Value allocation = status["allocation"])
    claim.allocation = DecodeDeviceAllocation(allocation);
  claim.reserved_for = status["reservedFor"].Map([](Value it) {
    return api::ResourceClaim::Consumer{it["apiGroup"].String(), it["resource"].String(),
                                        it["name"].String(), it["uid"].String()};
  });
  return claim;
}

template <>
api::ResourceClaimTemplate Decode(Value object) {
  return {DecodeMeta(object["metadata"]), ClaimSpecDecoder::Run(object["spec"]["spec"])};
}

nlohmann::json Encode(const api::DeviceAllocation& allocation) {
  nlohmann::json json = {{"devices", nlohmann::json::object()}};
  for (const api::DeviceAllocation::Result& it : allocation.results) {
    nlohmann::json result = {{"request", it.request},
                             {"driver", it.id.driver},
                             {"pool", it.id.pool},
                             {"device", it.id.device}};
    if (it.admin_access) result["adminAccess"] = true;
    json["devices"]["results"].push_back(std::move(result));
  }
  for (const api::DeviceConfig& it : allocation.config) {
    nlohmann::json config = {{"source", kConfigSources[static_cast<size_t>(it.source)]}};
    if (!it.requests.empty()) config["requests"] = it.requests;
    config["opaque"] = {{"driver", it.driver},
                        {"parameters", nlohmann::json::parse(it.parameters)}};
    json["devices"]["config"].push_back(std::move(config));
  }
  if (allocation.node_selector) json["nodeSelector"] = Encode(*allocation.node_selector);
  return json;
}

}  // namespace berth::codec
