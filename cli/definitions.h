#pragma once

// The CustomResourceDefinitions of our kinds, whose names Liqo uses too.

#include <string>

#include "api/meta.h"
#include "base/result.h"
#include "kube/client/client.h"
#include "kube/http/loop.h"

namespace berth::cli {

inline constexpr api::Kind kDefinitionKind{"apiextensions.k8s.io/v1", "CustomResourceDefinition",
                                           "customresourcedefinitions", false};

// Such as "reservations.berth.dev".
std::string DefinitionName(const api::Kind& kind);

// Fails if the cluster's ResourceOffer is a later Liqo's. Not being able to tell is no failure.
Result<> CheckResourceOfferSchema(kube::Loop& loop, kube::Client& client);

}  // namespace berth::cli
