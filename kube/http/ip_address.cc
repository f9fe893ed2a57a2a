#include "kube/http/ip_address.h"

#include <boost/asio/ip/address.hpp>
#include <boost/asio/ip/network_v6.hpp>

#include "base/text.h"

namespace berth::kube {

namespace ip = boost::asio::ip;

std::optional<IpAddress> IpAddress::Parse(std::string_view text) {
  // Asio would stop at either, and pass over the rest.
  if (text.find('\0') != std::string_view::npos || text.find('%') != std::string_view::npos)
    return std::nullopt;
  boost::system::error_code error;
  const ip::address parsed = ip::make_address(text, error);
  if (error) return std::nullopt;
  IpAddress address;
  address.bytes_ =
      (parsed.is_v4() ? ip::make_address_v6(ip::v4_mapped, parsed.to_v4()) : parsed.to_v6())
          .to_bytes();
  return address;
}

std::string IpAddress::ToString() const {
  const ip::address_v6 address(bytes_);
  return address.is_v4_mapped() ? ip::make_address_v4(ip::v4_mapped, address).to_string()
                                : address.to_string();
}

bool IpAddress::IsIn(std::string_view cidr) const {
  const std::vector<std::string_view> parts = Split(cidr, '/');
  if (parts.size() != 2) return false;
  const std::optional<IpAddress> network = Parse(parts[0]);
  const std::optional<int64_t> length = ParseInteger(parts[1]);
  const int64_t implied =
      cidr.find(':') == std::string_view::npos ? 96 : 0;  // Of a mapped address.
  if (!network || !length || *length < 0 || *length > 128 - implied) return false;

  const auto prefix = [&](const IpAddress& address) {
    return ip::network_v6(ip::address_v6(address.bytes_), implied + *length).network();
  };
  return prefix(*this) == prefix(*network);
}

bool IpAddress::IsLoopback() const {
  return IsIn("127.0.0.0/8") || IsIn("0.0.0.0/8") || IsIn("::/127");
}

}  // namespace berth::kube
