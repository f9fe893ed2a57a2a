#include "kube/http/ip_address.h"

#include <arpa/inet.h>

#include "base/text.h"

namespace berth::kube {

constexpr size_t kIpv4Offset = 12;

std::optional<IpAddress> IpAddress::Parse(std::string_view text) {
  if (text.find('\0') != std::string_view::npos) return std::nullopt;
  const bool ipv6 = text.find(':') != std::string_view::npos;
  const std::string as_ipv6 = (ipv6 ? "" : "::ffff:") + std::string(text);
  IpAddress address;
  if (!ipv6 && text.find('.') == std::string_view::npos) return std::nullopt;
  if (inet_pton(AF_INET6, as_ipv6.c_str(), address.bytes_.data()) != 1) return std::nullopt;
  return address;
}

std::string IpAddress::ToString() const {
  std::array<char, INET6_ADDRSTRLEN> text{};
  if (IsIn("0.0.0.0/0")) return inet_ntop(AF_INET, &bytes_[kIpv4Offset], text.data(), text.size());
  return inet_ntop(AF_INET6, bytes_.data(), text.data(), text.size());
}

bool IpAddress::IsIn(std::string_view cidr) const {
  const std::vector<std::string_view> parts = Split(cidr, '/');
  if (parts.size() != 2) return false;
  const std::optional<IpAddress> network = Parse(parts[0]);
  const std::optional<int64_t> length = ParseInteger(parts[1]);
  const int64_t implied = cidr.find(':') == std::string_view::npos ? kIpv4Offset * 8 : 0;
  if (!network || !length || *length < 0 || *length > 128 - implied) return false;

  for (int64_t bit = 0; bit < implied + *length; ++bit) {
    if (((bytes_[bit / 8] ^ network->bytes_[bit / 8]) & (0x80 >> bit % 8)) != 0) return false;
  }
  return true;
}

bool IpAddress::IsLoopback() const {
  return IsIn("127.0.0.0/8") || IsIn("0.0.0.0/8") || IsIn("::/127");
}

}  // namespace berth::kube
