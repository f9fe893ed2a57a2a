#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace berth::journal {

// Every replica's certificate names this. It is the authority that tells them apart.
inline constexpr std::string_view kServerName = "berth-journal";

// In Berth's namespace. It has the leader's `pod`, `port`, `file` and `key`, which leaves it to
// RBAC who may read the journal.
inline constexpr std::string_view kAccessSecret = "berth-journal";

// How to reach one process's journal.
struct Contact {
  std::string pod;   // Its host name, which outside a cluster is no pod's.
  std::string host;  // Empty if it listens on every address of its pod.
  uint16_t port = 0;
  std::string authority;
  std::string key;

  // A container that restarts has the same name, and so replaces its last contact.
  std::string Name() const { return pod + '.' + std::to_string(port); }

  bool operator==(const Contact&) const = default;
};

}  // namespace berth::journal
