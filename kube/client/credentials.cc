#include "kube/client/credentials.h"

#include <memory>

#include <spdlog/spdlog.h>

#include "base/file.h"
#include "base/text.h"

namespace berth::kube {
namespace {

constexpr Duration kRereadPeriod = std::chrono::minutes(1);
constexpr Duration kPauseAfterFailure = std::chrono::seconds(1);

Result<> ReadInto(std::string& text, const std::filesystem::path& file) {
  if (file.empty()) return {};
  Result<std::string> content = ReadFile(file, 1 << 20);
  if (!content) return Fail(content.error());
  if (Trim(*content).empty()) return Fail("{} is empty", file.string());
  text = std::move(*content);
  return {};
}

}  // namespace

Result<Credential> ReadCredential(const UserConfig& user) {
  Credential credential{user.token, user.certificate};
  Result<> read = ReadInto(credential.token, user.token_file);
  if (read) read = ReadInto(credential.certificate.certificate, user.certificate_file);
  if (read) read = ReadInto(credential.certificate.key, user.key_file);
  if (!read) return Fail(read.error());
  credential.token = std::string(Trim(credential.token));

  if (credential.certificate == KeyPair()) return credential;
  if (const auto info = Inspect(credential.certificate); !info) {
    return Fail("the client certificate: {}", info.error().message);
  }
  return credential;
}

Task<Result<>> Credentials::Refresh() {
  while (plugin_running_) co_await plugin_ended_.Wait();
  if (Now() < fresh_until_) co_return outcome_;

  if (user_.exec) {
    // Also when this task is cancelled, so that another can take over.
    const auto end = [](Credentials* self) {
      self->plugin_running_ = false;
      self->plugin_ended_.Notify();
    };
    const std::unique_ptr<Credentials, decltype(end)> at_end(this, end);
    plugin_running_ = true;
    Adopt(co_await RunExecPlugin(&*user_.exec));
    co_return outcome_;
  }

  Result<Credential> read = ReadCredential(user_);
  if (!read && version_ > 0) {
    // Files are briefly missing or mismatched while they are replaced.
    spdlog::warn("keeping the current credentials: {}", read.error().message);
    read = current_;
  }
  Adopt(std::move(read));
  co_return outcome_;
}

void Credentials::Adopt(Result<Credential> credential) {
  if (!credential) {
    outcome_ = Fail(credential.error());
    fresh_until_ = Now() + kPauseAfterFailure;
    return;
  }
  outcome_ = {};
  fresh_until_ = user_.exec ? credential->expires.value_or(Time::max()) : Now() + kRereadPeriod;
  if (version_ == 0 || *credential != current_) ++version_;
  current_ = std::move(*credential);
}

}  // namespace berth::kube
