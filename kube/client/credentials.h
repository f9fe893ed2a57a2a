#pragma once

#include "base/clock.h"
#include "base/result.h"
#include "kube/client/config.h"
#include "kube/client/exec_plugin.h"
#include "kube/http/signal.h"

namespace berth::kube {

// The credential that a UserConfig gives now: what is inline, what is in its files, read again
// every minute, or what its plugin printed, until that expires.
class Credentials {
 public:
  explicit Credentials(UserConfig user) : user_(std::move(user)) {}

  // Makes current() usable. Callers at the same time share one run of a plugin.
  Task<Result<>> Refresh();

  const Credential& current() const { return current_; }

  // Changes whenever current() does.
  int version() const { return version_; }

  void SetToken(std::string token) {
    user_.token = std::move(token);
    fresh_until_ = Time::min();
  }

  // The server refused this version, so the next Refresh looks for a newer one.
  void Refused(int version) {
    if (version == version_) fresh_until_ = Time::min();
  }

 private:
  void Adopt(Result<Credential> credential);

  UserConfig user_;
  Credential current_;
  int version_ = 0;
  Result<> outcome_;  // Of the last attempt.
  Time fresh_until_ = Time::min();
  bool plugin_running_ = false;
  Signal plugin_ended_;
};

// What is inline in `user` or in its files.
Result<Credential> ReadCredential(const UserConfig& user);

}  // namespace berth::kube
