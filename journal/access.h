#pragma once

#include <filesystem>
#include <string_view>

#include "api/meta.h"
#include "journal/contact.h"
#include "journal/keys.h"
#include "kube/client/client.h"

namespace berth::journal {

inline constexpr api::Kind kSecretKind{"v1", "Secret", "secrets"};

// In Berth's namespace. It has the leader's `pod`, `port`, `file` and `key`, which leaves it to
// RBAC who may read the journal.
inline constexpr std::string_view kAccessSecret = "berth-journal";

// Rotates `key` every five minutes. Runs until it is cancelled.
kube::Task<> KeepAccessPublished(kube::Client* client, std::string ns, Contact leader,
                                 ReaderKey* key, std::filesystem::path file);

}  // namespace berth::journal
