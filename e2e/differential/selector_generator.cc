#include "e2e/differential/selector_generator.h"

#include <map>
#include <vector>

#include <nlohmann/json.hpp>

namespace berth::differential {
namespace {

using Choices = std::vector<std::string>;

const Choices kDeviceTexts = {"gpu", "GPU", "a100", "NVIDIA A100", "", "2", "é", "1.2.3", "16Gi"};
const Choices kDeviceVersions = {"1.2.3",       "1.2.3+b7", "1.10.0", "1.2.3-rc.2",
                                 "1.2.3-rc.10", "1.2.3-7",  "9.0.0"};
const Choices kDeviceAmounts = {"16Gi", "80Gi", "16384Mi", "2", "1k", "1500m", "0", "1.5Gi", "2Ti"};

// Each pattern is CEL in which $X stands for an expression of the sort X.
const std::map<char, Choices> kLeaves = {
    {'B',
     {"true", "false", "$A.rdma", "has($A.$n)", "has($C.$n)", "'$n' in $A", "'$n' in $C",
      "$d in device.attributes", "$d in device.capacity", "$A.?$n.hasValue()", "$A.$n == $X",
      "$A.$n != $X", "$X == $A.$n", "$A.index == $I", "$A.model == $S"}},
    {'I',
     {"0", "1", "2", "-1", "0x2", "$A.index", "$A.index", "$A['index']", "$A.?index.orValue(2)",
      "device.attributes['other.example.com'].numa", "size($A)", "$C.size()",
      "size(device.attributes)"}},
    {'F', {"0.0", "1.0", "2.5", "-1.0", ".5", "2e0"}},
    {'S',
     {"'gpu'", "\"GPU\"", "'a100'", "''", "'2'", R"('\u00e9')", R"('\xe9')", R"('\147pu')",
      R"(r'\d')", "'A'", "$A.model", "$A.model", "$A[\"model\"]", "$A[?'model'].orValue('gpu')",
      "device.driver"}},
    {'Q', {"quantity($q)", "$C.memory", "$C.memory", "$C.?cores.orValue(quantity('2'))"}},
    {'V', {"semver($v)", "semver($w, true)", "$A.firmware", "$A.firmware"}},
    {'L',
     {"[0, 1]", "[2]", "['gpu', 'a100',]", "[1.0, 2.5]", "[true]", "[]", "[$A.index, $A.model]"}},
};

const std::map<char, Choices> kBranches = {
    {'B',
     {"$B && $B",
      "$B || $B",
      "$B && $B || $B",
      "$B || $B && $B",
      "($B ||\n $B) // or\n",
      "!($B)",
      "!!($B)",
      "($B ? $B : $B)",
      "$I $< $I",
      "$I $= $I",
      "$I $< $F",
      "$F $< $F",
      "$A.index $= $F",
      "$S $< $S",
      "$S $= $S",
      "$Q $= $Q",
      "$V $= $V",
      "($B) $< ($B)",
      "$A.$n $< $X",
      "($S).contains($S)",
      "($S).startsWith($S)",
      "($S).endsWith($S)",
      "($S).matches($p)",
      "matches($S, $p)",
      "$Q.isLessThan($Q)",
      "$Q.isGreaterThan($Q)",
      "$Q.compareTo($Q) $< 0",
      "$V.isLessThan($V)",
      "$V.isGreaterThan($V)",
      "$V.compareTo($V) $= 0",
      "$Q.isInteger()",
      "cel.bind(q, $Q, q.compareTo($Q) < 2 && q.isInteger())",
      "cel.bind(q, $Q, q.add(1).isGreaterThan(q))",
      "isQuantity($q)",
      "isQuantity($S)",
      "isSemver($w)",
      "isSemver($w, $B)",
      "isSemver($S)",
      "$A.$n in $L",
      "$I in [$I, $I]",
      "$S in [$S, $S]",
      "$V in [$V, $V]",
      "$Q in [$Q]",
      "$L.$m(x, x $= $A.$n)",
      "[$I, $I].$m(x, 2 / x $< $I)",
      "$A.$m(k, k.startsWith('m') || $B)",
      "$A.$m(k, $A[k] $= $X)",
      "device.capacity.$m(d, has(device.capacity[d].memory))",
      "cel.bind(a, $A, has(a.$n) && a.model $= $S)",
      "cel.bind(x, $I, $B || x $< x * x)",
      "cel.bind(d, device, d.driver $= $S)",
      "has(device.attributes.nothing)",
      "$O"}},
    {'I',
     {"$I + $I",
      "$I - $I * $I",
      "($I) / ($I)",
      "$I % $I",
      "-($I)",
      "9223372036854775807 + $I",
      "-9223372036854775808 / $I",
      "size($S)",
      "($S).size()",
      "$V.major()",
      "$V.minor()",
      "$V.patch()",
      "$Q.asInteger()",
      "int($A.$n)",
      "int($F)",
      "($B ? $I : $I)",
      "[1, 2][$I]",
      "[1, 2][?$I].orValue(0)",
      "size($L)",
      "$A.?index.value()",
      "device.attributes[?$d].index.orValue(1)"}},
    {'F', {"$F + $F", "$F * $F - $F", "$F / $F", "-($F)", "$Q.asApproximateFloat()"}},
    {'S', {"$S + $S", "($S).lowerAscii()", "($S).upperAscii()", "($B ? $S : $S)"}},
    {'Q', {"$Q.add($Q)", "$Q.sub($Q)", "$Q.add($I)", "$Q.sub($I)", "quantity($S)"}},
    {'V', {"semver($S)", "semver($S, true)", "semver($w)"}},
    {'L', {"$L.filter(x, x $= $A.$n)", "[$I, $I].map(x, x + $I)", "$A.map(k, k + $S)"}},
};

const std::map<char, Choices> kWords = {
    {'A', {"device.attributes['gpu.example.com']", "device.attributes[device.driver]"}},
    {'C', {"device.capacity['gpu.example.com']", "device.capacity[device.driver]"}},
    {'X', {"$I", "$S", "$F", "true", "$V", "$Q", "$A.$n"}},
    {'O',
     {"1u == 1u", "{'a': 1}.a == $I", "($S).trim() == $S", "[$I] == [1]", "[1, 2].sum() == $I"}},
    {'n', {"index", "model", "rdma", "firmware", "memory", "mixed", "missing"}},
    {'d', {"'gpu.example.com'", "'other.example.com'", "'unknown.example.com'"}},
    {'m', {"exists", "all", "exists_one"}},
    {'<', {"<", "<=", ">", ">="}},
    {'=', {"==", "!="}},
    {'p', {"'^g'", "'(?i)a100$'", "'^.$'", R"(r'\d+')", "''", "'^[[:upper:]]+$'", "'gpu|GPU'"}},
    {'q',
     {"'16Gi'", "'17179869184'", "'2'", "'2000m'", "'1.5'", "'1e3'", "'-1k'", "'1Pi'", "'1.5Gi'",
      "'16GB'", "'0'"}},
    {'v', {"'1.2.3'", "'1.10.0'", "'1.2.3-rc.3'", "'1.2.3-rc'", "'1.2.3-10'", "'9.0.0+x'"}},
    {'w',
     {"'v1.2.3'", "'1.2'", "'9'", "'01.02.03'", "'1.2.03-rc.2'", "'1.2-rc'", "'1.2.3-01'",
      "'1.2.3+'", "'1..3'", "'v'", "'1.2.3.4'", "'1.2.-a'", "' 1.2.3'", "'1.2.3-a+b-c'"}},
};

std::string ExpandPattern(Dice& dice, const std::string& pattern, int depth) {
  std::string text;
  for (size_t i = 0; i < pattern.size(); ++i) {
    const char sort = pattern[i] == '$' ? pattern[i + 1] : '\0';
    if (kWords.contains(sort)) {
      text += ExpandPattern(dice, dice.Pick(kWords.at(sort)), depth);
    } else if (kLeaves.contains(sort)) {
      const bool branches = depth > 0 && dice.Chance(sort == 'B' ? 90 : 35);
      const std::string inner =
          dice.Chance(2) ? "$A.$n" : dice.Pick((branches ? kBranches : kLeaves).at(sort));
      text += ExpandPattern(dice, inner, depth - 1);
    } else {
      text += pattern[i];
      continue;
    }
    ++i;
  }
  return text;
}

}  // namespace

std::string GenerateSlice(Dice& dice, const std::string& node) {
  const auto attribute = [&](int type) -> nlohmann::json {
    if (type == 0) return {{"int", dice.Between(0, 2)}};
    if (type == 1) return {{"string", dice.Pick(kDeviceTexts)}};
    if (type == 2) return {{"bool", dice.Chance(50)}};
    return {{"version", dice.Pick(kDeviceVersions)}};
  };
  nlohmann::json device = {{"name", "d0"}};
  for (const auto& [name, type] : std::map<std::string, int>{{"index", 0},
                                                             {"model", 1},
                                                             {"rdma", 2},
                                                             {"gpu.example.com/firmware", 3},
                                                             {"other.example.com/numa", 0},
                                                             {"mixed", dice.Between(0, 3)}}) {
    if (dice.Chance(90)) device["attributes"][name] = attribute(type);
  }
  for (const char* name : {"memory", "cores"}) {
    if (dice.Chance(85)) device["capacity"][name]["value"] = dice.Pick(kDeviceAmounts);
  }
  const nlohmann::json spec = {
      {"driver", "gpu.example.com"},
      {"nodeName", node},
      {"pool", {{"name", node}, {"generation", 1}, {"resourceSliceCount", 1}}},
      {"devices", nlohmann::json::array({device})}};
  return nlohmann::json{{"metadata", {{"name", node}}}, {"spec", spec}}.dump();
}

std::string GenerateSelector(Dice& dice) { return ExpandPattern(dice, "$B", dice.Between(1, 3)); }

}  // namespace berth::differential
