#include "scheduler/devices/cel/device_view.h"

#include "base/text.h"

namespace berth::cel {
namespace {

struct AttributeToValue {
  Value operator()(const auto& plain) const { return plain; }
  Value operator()(const api::VersionAttribute& attribute) const {
    if (std::optional<Version> version = Version::Parse(attribute.text)) return std::move(*version);
    return Failure{Quote(attribute.text) + " is not a semantic version", true};
  }
};

}  // namespace

std::optional<Value> DeviceView::Field(std::string_view name) const {
  if (name == "driver") return std::string(driver);
  if (name == "attributes" || name == "capacity") return Map{.is_capacity = name == "capacity"};
  return std::nullopt;
}

std::optional<Value> DeviceView::Find(const Map& map, const std::string& key) const {
  if (!map.domain) return Map{map.is_capacity, key};
  if (!map.is_capacity) {
    const api::DeviceAttribute* attribute = device.attributes.Find(*map.domain, key);
    if (attribute == nullptr) return std::nullopt;
    return std::visit(AttributeToValue(), *attribute);
  }
  const api::Quantity* capacity = device.capacity.Find(*map.domain, key);
  if (capacity == nullptr) return std::nullopt;
  return Bounded(Amount(*capacity));
}

List DeviceView::Keys(const Map& map) const {
  auto keys = std::make_shared<std::vector<Value>>();
  const auto& names = map.is_capacity ? device.capacity.names : device.attributes.names;
  if (names == nullptr) return {keys};
  for (const api::PropertyName& it : *names) {
    if (map.domain == it.domain) keys->emplace_back(it.name);
    if (!map.domain && (keys->empty() || keys->back().As<std::string>() != it.domain))
      keys->emplace_back(it.domain);
  }
  return {keys};
}

}  // namespace berth::cel
