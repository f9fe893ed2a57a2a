#pragma once

#include <string>
#include <string_view>

#include "api/codec/reservation.h"
#include "api/codec/storage.h"
#include "api/codec/workload.h"
#include "api/node.h"
#include "api/pod.h"

// Test objects in one line. Each takes YAML that is merged into the object, as a user would write
// it, and goes through the real decoder.
namespace berth::scheduler::testing {

// 110 pods, and `allocatable` such as "cpu: 4".
api::Node MakeNode(std::string_view name, std::string_view allocatable, std::string_view yaml = "");

// For the profile berth, in namespace shop, with one container. Its UID is its name.
api::Pod MakePod(std::string_view name, std::string_view requests, std::string_view yaml = "");

// In namespace shop, for pods labelled app=web.
api::Reservation MakeReservation(std::string_view name, std::string_view resources,
                                 std::string_view spec = "");

// A pod labelled app=web.
api::Pod MakeOwner(std::string_view name, std::string_view requests, std::string_view yaml = "");

// The JSON of an object named `name`, in namespace shop if it has one.
std::string ObjectJson(const api::Kind& kind, std::string_view name, std::string_view yaml,
                       std::string_view overlay = "");

template <typename T>
T MakeObject(std::string_view name, std::string_view yaml, std::string_view overlay = "") {
  codec::Document document;
  return codec::Decode<T>(document.Parse(ObjectJson(T::kKind, name, yaml, overlay)).value());
}

// The JSON of flow-style YAML fields, such as "a: 1, b: [x]".
std::string ToJson(std::string_view fields);

}  // namespace berth::scheduler::testing
