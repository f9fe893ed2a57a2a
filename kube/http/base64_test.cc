#include "kube/http/base64.h"

#include <gmock/gmock.h>

namespace berth::kube {
namespace {

TEST(Base64, PadsToWholeGroups) {
  const std::vector<std::pair<std::string, std::string>> pairs = {
      {"", ""}, {"f", "Zg=="}, {"fo", "Zm8="}, {"foo", "Zm9v"}, {{"\0\xff\xfe", 3}, "AP/+"}};
  for (const auto& [bytes, text] : pairs) {
    EXPECT_EQ(EncodeBase64(bytes), text);
    EXPECT_EQ(DecodeBase64(text), bytes);
  }
}

TEST(Base64, SkipsLineBreaksAndNothingElse) {
  EXPECT_EQ(DecodeBase64("Zm9v\r\nZg==\n"), "foof");
  for (const char* text : {"Zm 9v", "Zg==Zg==", "Zm9vZ"}) EXPECT_FALSE(DecodeBase64(text)) << text;
}

}  // namespace
}  // namespace berth::kube
