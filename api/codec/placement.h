#pragma once

#include <optional>
#include <vector>

#include <nlohmann/json_fwd.hpp>

#include "api/codec/value.h"
#include "api/placement.h"
#include "api/selector.h"

namespace berth::codec {

// Nothing if absent, which matches no object, whereas an empty selector matches all.
std::optional<api::LabelSelector> DecodeLabelSelector(Value selector);

api::StringMap DecodeLabels(Value labels);
std::optional<api::NodeSelector> DecodeNodeSelector(Value selector);
api::NodeAffinity DecodeNodeAffinity(Value affinity);
api::Taint DecodeTaint(Value taint);
std::string_view NameOf(api::TaintEffect effect);

// One whose operator is not known tolerates nothing, and so is left out.
std::vector<api::Toleration> DecodeTolerations(Value list);
bool HasKnownOperator(Value toleration);

nlohmann::json Encode(const api::LabelSelector& selector);
nlohmann::json Encode(const api::NodeSelector& selector);
nlohmann::json Encode(const std::vector<api::Toleration>& tolerations);

// As parts of Berth's own kinds. The rules between their fields are those of the decoders above.
class Fields;
void Describe(Fields& fields, api::LabelSelector& selector);
void Describe(Fields& fields, api::NodeAffinity& affinity);
void Describe(Fields& fields, api::Toleration& toleration);

}  // namespace berth::codec
