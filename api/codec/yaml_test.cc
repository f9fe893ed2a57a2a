#include "api/codec/yaml.h"

#include <gmock/gmock.h>

namespace berth::codec {
namespace {

using testing::HasSubstr;

// The documents' JSON one after the other, or the error.
std::string Converted(std::string_view yaml) {
  const auto documents = YamlToJson(yaml);
  if (!documents) return documents.error().message;
  std::string json;
  for (const YamlDocument& document : *documents) json += document.json;
  return json;
}

TEST(Yaml, PlainScalarsAreTypedAsKubectlTypesThem) {
  EXPECT_EQ(Converted("[yes, n, Off, yEs, ~, 'true', \"1\"]"),
            R"([true,false,false,"yEs",null,"true","1"])");
  EXPECT_EQ(Converted("[010, 0o10, 089, 0x1F, 0b11, 1_000, 1e3, 1.0, 1.10, -0.5]"),
            "[8,8,89,31,3,1000,1000,1,1.1,-0.5]");
  EXPECT_EQ(Converted("[1E, 100M, '1:30', 2027-01-04]"), R"(["1E","100M","1:30","2027-01-04"])");
  EXPECT_EQ(Converted("{on: a, 5: b}"), R"({"5":"b","true":"a"})");
}

TEST(Yaml, EmptyDocumentsAreDropped) {
  EXPECT_EQ(Converted("---\n# nothing\n---\na: 1\n---\n---\nb: 2\n"), R"({"a":1}{"b":2})");
}

TEST(Yaml, AMapsOwnKeysWinOverMergedOnes) {
  EXPECT_EQ(Converted("a: &a {x: 1, z: 1}\nb: {<<: *a, x: 2}"),
            R"({"a":{"x":1,"z":1},"b":{"x":2,"z":1}})");
}

TEST(Yaml, FilesFromWindowsReadAsCleanOnes) {
  const std::string_view crlf = "a: |\r\n  x\r\nb: 1\r\n";
  std::string utf16 = "\xFF\xFE";
  for (const char letter : crlf) utf16 += {letter, '\0'};
  for (const std::string& text : {std::string(crlf), "\xEF\xBB\xBF" + std::string(crlf), utf16}) {
    EXPECT_EQ(Converted(text), R"({"a":"x\n","b":1})");
  }
}

TEST(Yaml, ErrorsGiveTheLine) {
  EXPECT_THAT(Converted("a: 1\nb: 2\na: 3"), HasSubstr(R"(line 3: not valid YAML: the key "a")"));
  EXPECT_THAT(Converted("a: 1\nb: c: d"), HasSubstr("line 2"));
}

TEST(Yaml, AliasesCannotExhaustMemory) {
  std::string yaml = "a0: &a0 [x]\n";
  for (int i = 1; i < 40; ++i) yaml += fmt::format("a{0}: &a{0} [*a{1}, *a{1}]\n", i, i - 1);
  EXPECT_THAT(Converted(yaml), HasSubstr("aliases expand too far"));
  EXPECT_THAT(Converted("&a [*a]"), HasSubstr("nested over"));
}

}  // namespace
}  // namespace berth::codec
