#pragma once

#include <map>
#include <optional>
#include <string>

#include "controllers/virtual_kubelet/status.h"
#include "controllers/virtual_kubelet/twin_spec.h"
#include "kube/client/client.h"

namespace berth::virtual_kubelet {

// How long a copy may lag behind. Originals are polled, so Berth needs no right to list Secrets.
inline constexpr Duration kCopyInterval = std::chrono::seconds(10);

// What to tell a pod when a request to its peer failed.
Cause PeerFailure(std::string_view doing, const Error& error);

// Keeps twins' copies equal to their originals, and writes one only when it differs.
class Copier {
 public:
  explicit Copier(kube::Client& home) : home_(home) {}

  // Tries every source, and returns the first obstacle, if any. A twin that has yet to start gets
  // what the originals hold now; the others share recent readings.
  kube::Task<std::optional<Cause>> Sync(kube::Client* peer, const HomePod* pod, const Twin* twin,
                                        std::vector<Source> sources);

  kube::Task<Result<>> Remove(kube::Client* peer, const Twin* twin, std::vector<Source> sources);

  void Forget(const std::string& twin_name) { written_.erase(twin_name); }
  void DropOldReadings(Time now);

 private:
  struct Reading {
    Time at;
    Result<std::string> object;
  };

  kube::Task<Result<std::string>> Read(std::string ns, const Source* source, bool afresh);
  kube::Task<std::optional<Cause>> Write(kube::Client* peer, const Twin* twin, const Source* source,
                                         std::string body);

  kube::Client& home_;
  std::map<std::string, Reading> readings_;        // By kind, namespace and name.
  std::map<std::string, api::StringMap> written_;  // Digests, by twin and then by source.
};

}  // namespace berth::virtual_kubelet
