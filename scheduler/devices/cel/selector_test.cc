#include "scheduler/devices/cel/selector.h"

#include <absl/strings/str_replace.h>
#include <gmock/gmock.h>

#include "api/codec/resource_slice.h"
#include "api/codec/testing.h"

namespace berth::cel {
namespace {

using ::testing::AllOf;
using ::testing::HasSubstr;
using ::testing::StartsWith;

// "true", "false", or the message. $A and $C stand for the driver's attributes and capacities.
std::string VerdictOf(std::string_view text) {
  static const auto slice = codec::DecodeYaml<api::ResourceSlice>(R"({spec: {
      driver: gpu.nvidia.com, pool: {name: p}, nodeName: n1, devices: [{name: d0,
      capacity: {memory: {value: 80Gi}}, attributes: {
        type: {string: gpu}, profile: {string: 1g.5gb}, productName: {string: NVIDIA A100},
        index: {int: 0}, rdma: {bool: true}, sriov: {bool: false}, ipv4: {string: 10.0.0.7},
        cudaComputeCapability: {version: 12.1.0}, other.io/numa: {int: 1}}}]}})");
  const Result<Selector> selector = Selector::Compile(
      absl::StrReplaceAll(std::string(text), {{"$A", "device.attributes['gpu.nvidia.com']"},
                                              {"$C", "device.capacity['gpu.nvidia.com']"}}));
  if (!selector) return "refused: " + selector.error().message;
  const Result<bool> matches = selector->Matches(slice.driver, slice.devices[0]);
  return matches ? fmt::format("{}", *matches) : "error: " + matches.error().message;
}

// Each is true, and so its negation is false.
void ExpectAllHold(std::initializer_list<std::string> texts) {
  for (const std::string& text : texts) {
    EXPECT_EQ(VerdictOf(text), "true") << text;
    EXPECT_EQ(VerdictOf("!(" + text + ")"), "false") << text;
  }
}

std::string Times(int count, std::string_view text) {
  std::string all;
  while (count-- > 0) all += text;
  return all;
}

TEST(CelSelector, TheSelectorsOfRealDriversWork) {
  ExpectAllHold({
      "device.driver == 'gpu.nvidia.com' &&\n $A.type == 'gpu'\n",
      "$A.profile == '1g.5gb'",
      "$A.productName.lowerAscii().matches('^.*a100.*$') && ($A.index == 0 || $A.index == 2)",
      "$A.cudaComputeCapability.isGreaterThan(semver('12.0.0'))",
      "!$A.cudaComputeCapability.isLessThan(semver('10.0.0'))",
      "'memory' in $C && $C.memory.compareTo(quantity('16Gi')) >= 0",
      "$A.sriov == false && $A.rdma == true",
      R"(cel.bind(cap, $C, has(cap.memory) && cap.memory.compareTo(quantity("16Gi")) >= 0))",
      "!has($A.cloudNetwork)",
      R"($A["type"] == "gpu")",
      R"($A.ipv4.startsWith("10.0.0."))",
      "!($A.index in [1,3,4]) && $A.index in [0]",
  });
}

TEST(CelSelector, AnUnknownDomainIsEmptyAndAnUnknownNameIsAnError) {
  ExpectAllHold({"size(device.attributes['x.io']) == 0", "!('x.io' in device.attributes)",
                 "device.attributes['other.io'].numa == 1", "$A.?missing.orValue(3) == 3",
                 "$A.?index.orValue(3) == 0", "!$A[?'missing'].hasValue()"});
  EXPECT_EQ(VerdictOf("$A.numa == 1"), "error: no such key: numa");
}

TEST(CelSelector, ADecidingOperandAbsorbsAnErrorOnEitherSide) {
  ExpectAllHold({"$A.missing || true", "true || $A.missing", "!($A.missing && false)",
                 "[0, 1].exists(x, 1 / x == 1)", "![0, 1].all(x, 1 / x == 2)",
                 "cel.bind(x, $A.missing, true)", "true ? true : $A.missing"});
  for (const char* text : {"$A.missing || false", "true && $A.missing", "$A.type && true",
                           "[1, 0].exists_one(x, 1 / x == 1)", "$A.index"}) {
    EXPECT_THAT(VerdictOf(text), StartsWith("error: ")) << text;
  }
}

TEST(CelSelector, TypesMixAsInKubernetes) {
  ExpectAllHold({"!($A.index == '0')", "$A.index == 0.0", "$A.index < 0.5",
                 "$A.cudaComputeCapability != 'x'"});
  EXPECT_EQ(VerdictOf("$A.index < '0'"), "error: no such overload: int < string");
  EXPECT_EQ(VerdictOf("$A.cudaComputeCapability == '12.1.0'"),
            "error: no such overload: version == string");
}

TEST(CelSelector, QuantitiesAndVersionsCompareByValue) {
  ExpectAllHold(
      {"$C.memory == quantity('81920Mi')",
       "$C.memory.sub(quantity('79Gi')).asInteger() == 1073741824",
       "quantity('1').add(2).asApproximateFloat() == 3.0", "!quantity('500m').isInteger()",
       "isQuantity('1Ki') && !isQuantity('1KB')", "semver('v550.0', true).major() == 550",
       "$A.cudaComputeCapability.minor() == 1 && semver('1.2.3').patch() == 3",
       "semver('1.0.0+a') == semver('1.0.0')", "!isSemver('1.02.3') && isSemver('1.02.3', true)",
       "semver('1.0.0-rc.9').isLessThan(semver('1.0.0-rc.10'))",
       "semver('1.0.0-rc').compareTo(semver('1.0.0')) == -1"});
  EXPECT_THAT(VerdictOf("semver('550.0').major() == 550"), HasSubstr("is not a semantic version"));
}

TEST(CelSelector, LiteralsOperatorsAndMacrosFollowTheLanguage) {
  ExpectAllHold(
      {"1 + 2 * 3 - 8 / 2 % 3 == 0x6", "-9223372036854775808 < --1", "true || false && false",
       R"('\u00e9\x41\101\n' == "éAA\n" && size('é') == 1 && r'\d' == '\\d')",
       "$A.productName.contains('A1') // Any A100.\n", "$A.productName.matches('A1')",
       "[1, 2, 3,].filter(x, x > 1).map(x, x * 2)[1] == 6", "$A.exists(name, name == 'rdma')",
       "cel.bind(x, 1, cel.bind(x, x + 1, x == 2) && x == 1)", "int('12') == 12"});
  EXPECT_EQ(VerdictOf("9223372036854775807 + 1 > 0"), "error: integer overflow");
  EXPECT_EQ(VerdictOf("-9223372036854775808 % -1 > 0"), "error: integer overflow");
}

TEST(CelSelector, WhatIsOutsideTheSubsetIsRefusedByName) {
  for (const auto& [text, construct] : std::vector<std::pair<std::string, std::string>>{
           {"true || url('a').getHost() == ''", "url(string)"},
           {"$A.type.trim() == ''", "dyn.trim()"},
           {"1u == 1u", "an unsigned integer"},
           {"b'a' == b'a'", "a bytes literal"},
           {"{'a': true}.a", "a map or message literal"},
           {"$A.type == null", "\"null\""},
           {"'''a''' == 'a'", "a triple-quoted string"},
           {"[1] == [1]", "list == list"},
           {"$A.all(k, v, true)", ".all() with other than two"},
           {"'a'.matches($A.type)", "matches()"},
           {"device.allowMultipleAllocations", "device.allowMultipleAllocations"},
           {"quantity('1') >= quantity('1')", "quantity >= quantity"}}) {
    EXPECT_THAT(VerdictOf(text),
                AllOf(StartsWith("refused: "), HasSubstr(construct), HasSubstr("outside")))
        << text;
  }
}

TEST(CelSelector, NothingAbsorbsARefusalThatOnlyADeviceBringsOut) {
  for (const char* text :
       {"$A == $A || true", "quantity('2') == quantity('1').add(1) || true",
        "$C.memory.isLessThan(quantity('1.5Gi')) || $C.memory.isInteger()",
        "cel.bind(q, quantity('1.5Gi'), q.add(1) == q)", "quantity('1000m').isInteger() || true",
        "quantity('1e30') == quantity('1e31') || true"}) {
    EXPECT_THAT(VerdictOf(text), AllOf(StartsWith("error: "), HasSubstr("outside"))) << text;
  }
}

TEST(CelSelector, WhatIsNotASelectorSaysWhy) {
  EXPECT_EQ(VerdictOf("true &&\n  == 1"), "refused: syntax error at line 2, column 3: \"== 1\"");
  EXPECT_THAT(VerdictOf(""), HasSubstr("ends too soon"));
  EXPECT_THAT(VerdictOf(R"('\q' == '')"), HasSubstr("a bad escape"));
  EXPECT_THAT(VerdictOf("'a'.matches('(')"), HasSubstr("the pattern \"(\" is refused"));
  EXPECT_EQ(VerdictOf("device.driver"), "refused: its result is of type string, not bool");
}

TEST(CelSelector, LengthDepthAndCostAreLimited) {
  EXPECT_EQ(VerdictOf(Times(1000, "1 == 2 || ") + "true"), "true");
  EXPECT_THAT(VerdictOf(Times(1100, "1 == 2 || ") + "true"), HasSubstr("longer than 10240"));
  EXPECT_EQ(VerdictOf(Times(60, "(") + "true" + Times(60, ")")), "true");
  for (const std::string& deep : {Times(5000, "("), Times(5000, "["), Times(2000, "1+") + "1>0",
                                  "device" + Times(2000, ".a")})
    EXPECT_THAT(VerdictOf(deep), HasSubstr("nested more than 64"));
  EXPECT_THAT(VerdictOf(Times(33, "''.matches('') && ") + "true"),
              HasSubstr("more than 32 patterns"));
  EXPECT_THAT(VerdictOf(Times(30, "[1, 2].all(x, ") + "true" + Times(30, ")") + " || true"),
              HasSubstr("costs more"));
  EXPECT_THAT(VerdictOf("cel.bind(s, 'ab', " + Times(50, "cel.bind(s, s + s, ") + "s == ''" +
                        Times(51, ")")),
              HasSubstr("costs more"));
}

}  // namespace
}  // namespace berth::cel
