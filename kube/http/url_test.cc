#include "kube/http/url.h"

#include <gmock/gmock.h>

#include "kube/http/ip_address.h"

namespace berth::kube {
namespace {

TEST(Url, HasDefaultPortsPathPrefixesAndIpv6Literals) {
  EXPECT_EQ(Url::Parse("https://API.example.com")->ToString(), "https://api.example.com:443");
  EXPECT_EQ(Url::Parse("http://[::1]")->address, (HostPort{"::1", 80}));
  EXPECT_EQ(Url::Parse("https://[::1]:6443/k8s/c-1/")->ToString(), "https://[::1]:6443/k8s/c-1");
}

TEST(Url, KeepsAPasswordOutOfItsText) {
  const Result<Url> url = Url::Parse("http://me:p%40ss@proxy:3128");
  EXPECT_EQ(url->user_info, "me:p@ss");
  EXPECT_EQ(url->ToString(), "http://proxy:3128");
}

TEST(Url, ANameMayStartLikeAnAddressAndAPasswordMayHoldAnAt) {
  EXPECT_EQ(Url::Parse("https://10.0.0.1.nip.io:6443/a"),
            (Url{.address = {"10.0.0.1.nip.io", 6443}, .path = "/a"}));
  EXPECT_EQ(Url::Parse("https://me@corp:p@ss+@proxy"),
            (Url{.user_info = "me@corp:p@ss+", .address = {"proxy", 443}}));
}

TEST(HostPort, BracketsDoNoHarmToAnIpv4Address) {
  EXPECT_EQ(HostPort::Parse("[10.0.0.1]:10250"), (HostPort{"10.0.0.1", 10250}));
}

TEST(Url, RefusesWhatCouldChangeARequest) {
  for (const char* text :
       {"ftp://a", "https://", "https://a:65536", "https://a:x", "https://::1", "https://a/b?c",
        "https://a#@b", "https://a/b c", "https://a/\r\nX: y"}) {
    EXPECT_FALSE(Url::Parse(text)) << text;
  }
}

TEST(Url, EscapingLeavesOnlyUnreservedCharacters) {
  EXPECT_EQ(EscapeUrl("a-b.c/d e&f=é"), "a-b.c%2Fd%20e%26f%3D%C3%A9");
}

TEST(Url, AQueryKeepsItsOrderItsRepeatsAndItsEmptyValues) {
  const QueryParameters expected = {{"c", "a b+&"}, {"c", ""}, {"d", "=?"}, {"e", ""}};
  EXPECT_EQ(ParseQuery("c=a+b%2B%26&c=&&%64==?&e").value(), expected);
  EXPECT_TRUE(ParseQuery("").value().empty());
  for (const char* malformed : {"a=%", "a=%2", "a=%zz", "%=b"}) {
    EXPECT_FALSE(ParseQuery(malformed)) << malformed;
  }
}

TEST(IpAddress, AMappedAddressIsItsIpv4Address) {
  EXPECT_EQ(IpAddress::Parse("::ffff:7f00:1")->ToString(), "127.0.0.1");
  EXPECT_TRUE(IpAddress::Parse("::ffff:127.0.0.1")->IsLoopback());
}

TEST(IpAddress, NamesThatLookLikeNumbersAreNotAddresses) {
  for (const char* text : {"", "cafe", "1234", "1.2.3", "1.2.3.4.5", "a.example"}) {
    EXPECT_FALSE(IpAddress::Parse(text)) << text;
  }
}

TEST(IpAddress, NothingMayFollowOne) {
  EXPECT_FALSE(IpAddress::Parse("fe80::1%lo"));
  EXPECT_FALSE(IpAddress::Parse(std::string_view("10.0.0.1\0x", 10)));
}

TEST(IpAddress, RangesEndAtTheirLastBit) {
  EXPECT_TRUE(IpAddress::Parse("10.127.0.1")->IsIn("10.0.0.0/9"));
  EXPECT_FALSE(IpAddress::Parse("10.128.0.1")->IsIn("10.0.0.0/9"));
  EXPECT_TRUE(IpAddress::Parse("febf::1")->IsIn("fe80::/10"));
  EXPECT_FALSE(IpAddress::Parse("fec0::1")->IsIn("fe80::/10"));
  EXPECT_FALSE(IpAddress::Parse("10.0.0.1")->IsIn("10.0.0.1/33"));
}

}  // namespace
}  // namespace berth::kube
