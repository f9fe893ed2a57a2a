#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace berth::kube {

// An IPv4 or IPv6 address. An IPv4-mapped one, such as ::ffff:127.0.0.1, is its IPv4 address.
class IpAddress {
 public:
  static std::optional<IpAddress> Parse(std::string_view text);
  std::string ToString() const;

  // Whether it lies in a range such as "10.0.0.0/8". Nothing lies in a malformed one.
  bool IsIn(std::string_view cidr) const;

  // The unspecified addresses count too, since a connection to them reaches this machine.
  bool IsLoopback() const;

  bool operator==(const IpAddress&) const = default;

 private:
  std::array<uint8_t, 16> bytes_{};
};

}  // namespace berth::kube
