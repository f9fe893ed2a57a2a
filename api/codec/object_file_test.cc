#include "api/codec/object_file.h"

#include <gmock/gmock.h>

namespace berth::codec {
namespace {

// The objects' JSON one after the other, or the error.
std::string ManifestsIn(std::string_view text) {
  std::string json;
  const Result<> read = ForEachManifest(text, [&](const FiledObject& it) { json += it.Json(); });
  return read ? json : read.error().message;
}

TEST(ObjectFile, JsonThatIsNotYamlIsRead) {
  EXPECT_EQ(ManifestsIn(R"({"a": "\ud83d\ude00"} {"b": 2})"), R"({"a":"😀"}{"b":2})");
}

TEST(ObjectFile, YamlMayStartAsJsonDoes) {
  EXPECT_EQ(ManifestsIn("{a: 1}"), R"({"a":1})");
  EXPECT_EQ(ManifestsIn("{\"a\": 1}\n---\nb: 2"), R"({"a":1}{"b":2})");
}

TEST(ObjectFile, AnErrorInJsonGivesTheLineOfItsObject) {
  EXPECT_EQ(ManifestsIn("{}\n"
                        R"({"a": [{"b": 1, "b": 2}]})"),
            R"(line 2: the key "b" is repeated)");
  EXPECT_THAT(ManifestsIn("{}\n{\"a\":"), testing::StartsWith("line 2: not valid JSON"));
}

}  // namespace
}  // namespace berth::codec
