#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "api/node.h"
#include "api/pod.h"
#include "api/reservation.h"
#include "api/workload.h"

// The benchmark's objects. They skip the decoder, so that a million take only a moment.
namespace berth::scheduler::bench {

inline constexpr const char* kHostLabel = "kubernetes.io/hostname";
inline constexpr const char* kZoneLabel = "topology.kubernetes.io/zone";
inline constexpr int64_t kNodeMillicores = 32'000;

api::ObjectMeta NamespacedMeta(const std::string& name);
std::string NodeName(int64_t number);

// With 128 GiB and 110 pods, in one of three zones.
api::Node NumberedNode(int64_t number);

// Named APP-NUMBER, and labelled app=APP.
api::Pod PendingPod(std::string_view app, int64_t number, int64_t millicores = 100,
                    int64_t mebibytes = 128);

api::LabelSelector SelectorOf(std::string_view app);
api::ReplicaSet ReplicaSetOf(std::string_view app);

// In the pods' namespace, and owned by none of them.
api::Reservation UnrelatedReservation(int64_t number, int64_t slots);

}  // namespace berth::scheduler::bench
