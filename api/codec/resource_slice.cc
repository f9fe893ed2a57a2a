#include "api/codec/resource_slice.h"

#include <algorithm>

#include "api/codec/meta.h"
#include "api/codec/placement.h"
#include "api/codec/resource_claim.h"

namespace berth::codec {
namespace {

// The lists of names that a slice's devices have used so far.
using PropertyNameLists = std::vector<std::shared_ptr<const std::vector<api::PropertyName>>>;

template <typename T, typename Decoder>
api::DeviceProperties<T> DecodeProperties(Value map, std::string_view driver,
                                          PropertyNameLists& lists, Decoder decode) {
  boost::container::flat_map<api::PropertyName, T> sorted;
  for (const auto& [key, value] : map.Fields()) {
    // Of two spellings of one name, the one with a domain wins.
    const auto [place, is_new] = sorted.try_emplace(api::PropertyName::Parse(key, driver));
    if (is_new || key.find('/') != std::string_view::npos) place->second = decode(value);
  }
  if (sorted.empty()) return {};

  api::DeviceProperties<T> properties;
  std::vector<api::PropertyName> names;
  names.reserve(sorted.size());
  properties.values.reserve(sorted.size());
  for (auto& [name, value] : sorted) {
    names.push_back(std::move(name));
    properties.values.push_back(std::move(value));
  }
  const auto known = std::ranges::find_if(lists, [&](const auto& it) { return *it == names; });
  properties.names =
      known != lists.end()
          ? *known
          : lists.emplace_back(std::make_shared<std::vector<api::PropertyName>>(std::move(names)));
  return properties;
}

api::Device DecodeDevice(Value json, std::string_view driver, PropertyNameLists& lists) {
  api::Device device{
      .name = json["name"].Required().String(),
      .unsupported_field = FirstFieldInUse(
          json, {"taints", "consumesCounters", "nodeName", "nodeSelector", "allNodes",
                 "allowMultipleAllocations", "bindsToNode", "bindingConditions",
                 "bindingFailureConditions", "nodeAllocatableResourceMappings"})};
  device.attributes = DecodeProperties<api::DeviceAttribute>(
      json["attributes"], driver, lists, [&](Value value) -> api::DeviceAttribute {
        if (const Value text = value["string"]) return text.String();
        if (const Value number = value["int"]) return number.Integer();
        if (const Value flag = value["bool"]) return flag.Bool();
        if (const Value version = value["version"]) return api::VersionAttribute{version.String()};
        device.unsupported_field = "attributes of a type other than string, int, bool or version";
        return false;
      });
  device.capacity =
      DecodeProperties<api::Quantity>(json["capacity"], driver, lists, [&](Value capacity) {
        if (capacity["requestPolicy"] && device.unsupported_field.empty())
          device.unsupported_field = "capacity.requestPolicy";
        return capacity["value"].Required().Quantity().value_or(api::Quantity());
      });
  return device;
}

}  // namespace

template <>
api::ResourceSlice Decode(Value object) {
  const Value spec = object["spec"];
  const Value pool = spec["pool"];
  api::ResourceSlice slice{.meta = DecodeMeta(object["metadata"]),
                           .driver = spec["driver"].Required().String(),
                           .pool = {.name = pool["name"].Required().String(),
                                    .generation = pool["generation"].Integer(),
                                    .slice_count = pool["resourceSliceCount"].Integer()},
                           .node_name = spec["nodeName"].String(),
                           .node_selector = DecodeNodeSelector(spec["nodeSelector"]),
                           .all_nodes = spec["allNodes"].Bool()};
  const bool is_per_device = spec["perDeviceNodeSelection"].Bool();
  const std::array ways = {!slice.node_name.empty(), slice.node_selector.has_value(),
                           slice.all_nodes, is_per_device};
  if (std::ranges::count(ways, true) != 1)
    spec.Reject("must have one of nodeName, nodeSelector, allNodes and perDeviceNodeSelection");
  if (slice.node_selector && slice.node_selector->size() > 1)
    spec["nodeSelector"]["nodeSelectorTerms"].Reject("must have exactly one term");

  PropertyNameLists lists;
  const std::vector<Value> devices = spec["devices"].Items();
  slice.devices.reserve(devices.size());
  for (const Value device : devices) {
    slice.devices.push_back(DecodeDevice(device, slice.driver, lists));
    if (is_per_device) slice.devices.back().unsupported_field = "perDeviceNodeSelection";
  }
  return slice;
}

}  // namespace berth::codec
