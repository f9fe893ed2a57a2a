#include "api/offer_terms.h"

#include <algorithm>
#include <array>

#include "api/offloading.h"
#include "base/text.h"

namespace berth::api {
namespace {

// Each list of the terms, with its annotation.
auto AnnotatedLists(auto& terms) {
  return std::array{std::pair("berth.dev/prices", &terms.prices),
                    std::pair("berth.dev/pod-min", &terms.limits.pod.min),
                    std::pair("berth.dev/pod-max", &terms.limits.pod.max),
                    std::pair("berth.dev/container-min", &terms.limits.container.min),
                    std::pair("berth.dev/container-max", &terms.limits.container.max)};
}

// How many of the amounts that Resources counts make the unit that has a price.
double PricedUnit(std::string_view resource) {
  if (resource == kCpu) return 1000;
  const bool in_bytes =
      resource == kMemory || resource == kEphemeralStorage || resource.starts_with("hugepages-");
  return in_bytes ? 1 << 30 : 1;
}

constexpr std::string_view kPlatformKey = "berth.dev/platform";
constexpr std::string_view kRefusedShapesKey = "berth.dev/refused-shapes";

}  // namespace

Platform Platform::Of(const StringMap& labels) {
  return {std::string(Get(labels, kOsLabel)), std::string(Get(labels, kArchLabel))};
}

Platform Platform::Parse(std::string_view text) {
  const std::vector<std::string_view> parts = Split(text, '/');
  return parts.size() == 2 ? Platform{std::string(parts[0]), std::string(parts[1])} : Platform();
}

StringMap Platform::ToLabels() const {
  StringMap labels;
  if (!os.empty()) labels.emplace(kOsLabel, os);
  if (!arch.empty()) labels.emplace(kArchLabel, arch);
  return labels;
}

Result<ResourceList> ParseResourceList(std::string_view text) {
  ResourceList list;
  if (text.empty()) return list;
  for (const std::string_view entry : Split(text, ',')) {
    const std::vector<std::string_view> parts = Split(entry, '=');
    const Result<Quantity> quantity = Quantity::Parse(parts.back());
    if (parts.size() != 2 || CheckQualifiedName(parts[0]) || !quantity || *quantity < Quantity()) {
      return Fail("{} must be RESOURCE=QUANTITY, such as cpu=4", Quote(entry));
    }
    list[std::string(parts[0])] = *quantity;
  }
  return list;
}

std::string FormatResourceList(const ResourceList& list) {
  std::vector<std::string> entries;
  for (const auto& [name, quantity] : list) entries.push_back(name + "=" + quantity.ToString());
  return Join(entries, ",");
}

Result<Rooms> ParseRooms(std::string_view text) {
  constexpr size_t kLongest = 32 << 10;
  if (text.size() > kLongest) return Fail("must be at most {} bytes", kLongest);
  Rooms rooms;
  for (const std::string_view room : Split(text, ';')) {
    const Result<ResourceList> list = ParseResourceList(room);
    if (!list) return Fail(list.error());
    if (!list->empty()) rooms.push_back({Resources(*list)});
  }
  return rooms;
}

Result<Rooms> WithKinds(Rooms rooms, std::string_view kinds) {
  if (kinds.empty()) return rooms;
  const std::vector<std::string_view> entries = Split(kinds, ';');
  if (entries.size() != rooms.size()) return Fail("must have an entry for each of {}", kRoomsKey);
  for (size_t i = 0; i < rooms.size(); ++i) {
    const std::vector<std::string_view> parts = Split(entries[i], '*');
    RemoteRoom& room = rooms[i];
    room.count = ParseInteger(parts[0]).value_or(0);
    room.platform = Platform::Parse(parts.back());
    if (parts.size() != 2 || room.count < 1 || room.platform.ToString() != parts[1] ||
        CheckLabelValue(room.platform.os) || CheckLabelValue(room.platform.arch))
      return Fail("{} must be COUNT*OS/ARCH, such as 3*linux/amd64", Quote(entries[i]));
  }
  return rooms;
}

std::string FormatKinds(const Rooms& rooms) {
  std::vector<std::string> entries;
  entries.reserve(rooms.size());
  for (const RemoteRoom& it : rooms)
    entries.push_back(fmt::format("{}*{}", it.count, it.platform.ToString()));
  return Join(entries, ";");
}

std::string FormatRooms(const Rooms& rooms) {
  std::vector<std::string> entries;
  entries.reserve(rooms.size());
  for (const RemoteRoom& it : rooms) entries.push_back(FormatResourceList(it.free.ToList()));
  return Join(entries, ";");
}

std::optional<std::string> LimitRange::Bounds::Check(const Resources& amounts,
                                                     int64_t parts) const {
  const Resources least(min);
  const Resources most(max);
  for (const auto& [name, amount] : amounts) {
    if (amount < least[name]) {
      return fmt::format("at least {} of {}", min.at(name).ToString(), name);
    }
    if (max.contains(name) && (amount + parts - 1) / parts > most[name]) {
      return fmt::format("at most {} of {}", max.at(name).ToString(), name);
    }
  }
  return std::nullopt;
}

OfferTerms OfferTerms::Of(const ObjectMeta& node) {
  OfferTerms terms;
  for (const auto& [key, list] : AnnotatedLists(terms)) {
    *list = ParseResourceList(Get(node.annotations, key)).value_or(ResourceList());
  }
  if (const std::string* rooms = Find(node.annotations, kRoomsKey)) {
    terms.rooms =
        WithKinds(ParseRooms(*rooms).value_or(Rooms()), Get(node.annotations, kRoomKindsKey))
            .value_or(Rooms());
  }
  terms.security = PodSecurityNamed(Get(node.annotations, kSecurityKey));
  terms.takes_holds = node.annotations.contains(kHoldsKey);
  terms.platform = Platform::Parse(Get(node.annotations, kPlatformKey));
  for (const std::string_view shape : Split(Get(node.annotations, kRefusedShapesKey), ',')) {
    if (const std::optional<int64_t> number = ParseInteger(shape))
      terms.refused_shapes.insert(static_cast<uint64_t>(*number));
  }
  return terms;
}

void OfferTerms::WriteTo(ObjectMeta& node) const {
  std::string all;
  const auto write = [&](std::string_view name, bool present, const std::string& text) {
    const std::string key(name);
    node.annotations.erase(key);
    if (!present) return;
    node.annotations[key] = text;
    all += key + text;
  };
  for (const auto& [key, list] : AnnotatedLists(*this)) {
    write(key, !list->empty(), FormatResourceList(*list));
  }
  write(kRoomsKey, rooms.has_value(), FormatRooms(rooms.value_or(Rooms())));
  write(kRoomKindsKey, rooms && !rooms->empty(), FormatKinds(rooms.value_or(Rooms())));
  write(kSecurityKey, security != PodSecurity::kPrivileged, std::string(NameOf(security)));
  write(kHoldsKey, takes_holds, "true");
  write(kPlatformKey, platform != Platform(), platform.ToString());
  std::vector<std::string> shapes;
  shapes.reserve(refused_shapes.size());
  for (const uint64_t it : refused_shapes)
    shapes.push_back(std::to_string(static_cast<int64_t>(it)));
  write(kRefusedShapesKey, !shapes.empty(), Join(shapes, ","));
  node.labels[std::string(kTermsLabel)] = Digest(all);
}

double OfferTerms::HourlyCost(const Resources& requests) const {
  double cost = 0;
  for (const auto& [name, price] : prices) {
    const int64_t amount = name == kPods ? 1 : requests[name];
    cost += price.Approximate() * static_cast<double>(amount) / PricedUnit(name);
  }
  return cost;
}

StringMap TwinPlacement::SelectorOn(const ObjectMeta& node) {
  StringMap selector;
  for (const std::string_view label : Split(Get(node.annotations, kSelectorKey), ',')) {
    const std::vector<std::string_view> parts = Split(label, '=');
    if (parts.size() == 2) selector.emplace(parts[0], parts[1]);
  }
  return selector;
}

void TwinPlacement::WriteSelectorTo(ObjectMeta& node) const {
  std::vector<std::string> labels;
  for (const auto& [key, value] : node_selector) labels.push_back(key + "=" + value);
  node.annotations.erase(std::string(kSelectorKey));
  if (!labels.empty()) node.annotations.emplace(kSelectorKey, Join(labels, ","));
}

}  // namespace berth::api
