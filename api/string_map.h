#pragma once

#include <functional>
#include <string>
#include <string_view>

#include <boost/container/flat_map.hpp>

namespace berth::api {

// A small sorted map from names, in one allocation, that string_views can search.
template <typename Value>
using NameMap = boost::container::flat_map<std::string, Value, std::less<>>;

// Labels and annotations.
using StringMap = NameMap<std::string>;

// The value under `key`, or null.
template <typename Map, typename Key>
auto* Find(Map& map, const Key& key) {
  const auto found = map.find(key);
  return found == map.end() ? nullptr : &found->second;
}

// The text under `key`, or an empty one.
inline std::string_view Get(const StringMap& map, std::string_view key) {
  const std::string* value = Find(map, key);
  return value != nullptr ? *value : std::string_view();
}

}  // namespace berth::api
