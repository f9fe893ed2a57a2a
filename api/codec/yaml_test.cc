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

TEST(Yaml, AnUnknownEscapeIsAnError) {
  EXPECT_THAT(Converted(R"("\q")"), HasSubstr("unknown escape"));
}

TEST(Yaml, EmptyDocumentsAreDropped) {
  EXPECT_EQ(Converted("---\n# nothing\n---\na: 1\n---\n---\nb: 2\n"), R"({"a":1}{"b":2})");
}

TEST(Yaml, AMergeReplacesTheKeysAboveItAndItsFirstSourceWins) {
  EXPECT_EQ(Converted("{x: 1, z: 1, <<: [{x: 2}, {x: 3, w: 3}]}"), R"({"w":3,"x":2,"z":1})");
}

TEST(Yaml, KeysBelowAMergeWin) {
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
  EXPECT_THAT(Converted("a:\n  b: 1\n\tc: 2"), HasSubstr("line 3: not valid YAML: indent with"));
  EXPECT_THAT(Converted("a: 1\nb: \x1b"), HasSubstr("line 2: not valid YAML: control char"));
}

TEST(Yaml, AliasesCannotExhaustMemory) {
  std::string yaml = "a0: &a0 [x]\n";
  for (int i = 1; i < 40; ++i) yaml += fmt::format("a{0}: &a{0} [*a{1}, *a{1}]\n", i, i - 1);
  EXPECT_THAT(Converted(yaml), HasSubstr("aliases expand too far"));
  EXPECT_THAT(Converted("&a [*a]"), HasSubstr("an alias names no value"));
}

TEST(Yaml, NestingIsBoundedAlsoThroughAliases) {
  const auto nested = [](size_t depth, const std::string& core) {
    return std::string(depth, '[') + core + std::string(depth, ']');
  };
  EXPECT_EQ(Converted(nested(200, "1")), nested(200, "1"));
  EXPECT_THAT(Converted(nested(1'000'000, "1")), HasSubstr("nested over 200"));
  EXPECT_THAT(Converted("- &a " + nested(150, "1") + "\n- " + nested(150, "*a")),
              HasSubstr("line 2: not valid YAML: nested over 200"));
}

TEST(Yaml, AStrayCommaOrAnOpenQuoteIsAnError) {
  EXPECT_THAT(Converted(","), HasSubstr("line 1: not valid YAML"));
  EXPECT_THAT(Converted("{a: 1},\n{b: 2}"), HasSubstr("line 1: not valid YAML"));
  EXPECT_THAT(Converted("a: 1\nb: 'open\nc: 3\n"), HasSubstr("quoted scalar from line 2"));
}

TEST(Yaml, OldLineEndsAndBigEndianUtf16AreRead) {
  EXPECT_EQ(Converted("a: 1\rb: 2\r"), R"({"a":1,"b":2})");
  EXPECT_EQ(Converted(std::string_view("\xFE\xFF\0a\0:\0 \xD8\x3D\xDE\x00", 12)), R"({"a":"😀"})");
}

TEST(Yaml, OtherEncodingsAreRefusedWithTheRemedy) {
  for (const std::string_view bytes :
       {std::string_view("# caf\xE9\na: 1"), {"a\0:\0 \0b\0", 8}, {"\xFF\xFE\0\0\x37\0\0\0", 8}}) {
    EXPECT_THAT(Converted(bytes), AllOf(HasSubstr("line 1"), HasSubstr("saved as UTF-8?")));
  }
  EXPECT_THAT(Converted(std::string_view("\xFF\xFE{\0}\0{\0}\0", 10)),
              HasSubstr("if it is JSON, save it as UTF-8"));
}

TEST(Yaml, JoinedFilesMayEachHaveAByteOrderMark) {
  EXPECT_EQ(Converted("\uFEFFa: 1\n\uFEFF---\nb: 2\n---\n\uFEFFc: 3\nd: 4"),
            R"({"a":1}{"b":2}{"c":3,"d":4})");
}

}  // namespace
}  // namespace berth::codec
