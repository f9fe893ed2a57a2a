#pragma once

#include <functional>
#include <memory>
#include <string>
#include <string_view>

#include "api/codec/value.h"
#include "base/result.h"
#include "kube/client/config.h"
#include "kube/client/priority_gate.h"
#include "kube/client/target.h"
#include "kube/http/task.h"

namespace berth::kube {

class Credentials;

// Values of Error::code that callers act on. With 0, or 500 and above, a write may have happened.
inline constexpr int kUnauthorized = 401;
inline constexpr int kForbidden = 403;
inline constexpr int kNotFound = 404;
inline constexpr int kConflict = 409;
inline constexpr int kGone = 410;
inline constexpr int kInvalid = 422;
inline constexpr int kTooManyRequests = 429;

// Whether a write failed because its object has since changed or gone, which a watch will report.
inline bool IsStale(const Error& error) {
  return error.code == kConflict || error.code == kNotFound;
}

// kApply is server-side apply as the field manager "berth", which wins conflicts.
enum class PatchType { kMerge, kStrategic, kJson, kApply };

// Talks to one API server, on one Loop, and must outlive its requests. Bodies are JSON. A refusal
// becomes an Error with the HTTP status and the server's message. Retry-After is obeyed.
class Client {
 public:
  using Reply = Task<Result<std::string>>;

  // Gets each item of a list, focused in a lenient Document and valid during the call.
  using ItemHandler = std::function<void(codec::Value item)>;

  // Connects to nothing yet. Fails if certificates or keys can't be read.
  static Result<std::unique_ptr<Client>> For(ClientConfig config);
  ~Client();

  Reply Get(const Target& object, Priority priority = Priority::kNormal);

  // To a collection, or to a subresource such as a pod's "binding".
  Reply Create(const Target& target, std::string body, Priority priority = Priority::kNormal);
  Reply Update(const Target& object, std::string body, Priority priority = Priority::kNormal);
  Reply Patch(const Target& object, PatchType type, std::string body,
              Priority priority = Priority::kNormal);

  // `options` is a DeleteOptions, or empty. See DeleteOnly.
  Reply Delete(const Target& object, std::string options = {},
               Priority priority = Priority::kNormal);

  // Adds or removes one. Fails with 409 unless `object` is still current.
  Reply SetFinalizer(const api::Kind& kind, const api::ObjectMeta& object,
                     std::string_view finalizer, bool present);

  // Reads a consistent snapshot, a page at a time, and returns its resourceVersion. After a
  // failure, start again: the items seen so far are only a part.
  Reply List(Target collection, ItemHandler on_item);

  // Passes on each watch event after `version`, for `length`, unless the server or `on_event` ends
  // the watch sooner.
  Task<Result<>> Watch(Target collection, std::string version, std::chrono::seconds length,
                       LineHandler on_event);

  // Waits until no bind is queued or in flight, for at most `patience`.
  Task<> GiveWayToBinds(Duration patience) { return gate_.GiveWayToBinds(patience); }

  // Tells `observer` of every attempt; `status` is 0 if there was no answer.
  using Observer = std::function<void(std::string_view method, int status)>;
  void Observe(Observer observer) { observer_ = std::move(observer); }

  // While `is_closed` says so, writes fail instead of being sent, even those that were queued.
  void Fence(std::function<bool()> is_closed) { is_fenced_ = std::move(is_closed); }
  void FenceWith(const Client& other) { is_fenced_ = other.is_fenced_; }

  // Fails every watch, which has no short timeout of its own. A request that times out does this
  // too, since what silenced it has probably silenced them, and then tells `handler`.
  void DropConnections() { http_->DropConnections(); }
  void OnSilence(std::function<void()> handler) { on_silence_ = std::move(handler); }

  // Replaces an inline token. Watches that are open go on.
  void SetToken(const std::string& token);

  // After a 401 or 403, asks `source` for the latest token, or "" if there is none. If that is not
  // the one that was refused, it is set and the request is repeated.
  using TokenSource = std::function<Task<std::string>()>;
  void OnRefusal(TokenSource source) { token_source_ = std::move(source); }

  const ClientConfig& config() const { return config_; }

 private:
  Client(ClientConfig config, std::unique_ptr<HttpClient> http);
  Reply Call(std::string_view method, const Target& target, std::string_view content_type,
             std::string body, Priority priority);
  Reply Send(HttpRequest request, Priority priority, HttpLimits limits, LineHandler on_line);
  Task<Result<HttpResponse>> Attempt(HttpRequest* request, Priority priority, HttpLimits limits,
                                     LineHandler on_line);

  ClientConfig config_;
  std::unique_ptr<HttpClient> http_;
  std::unique_ptr<Credentials> credentials_;
  KeyPair presented_;  // The certificate that http_ has.
  PriorityGate gate_;
  Observer observer_;
  std::function<bool()> is_fenced_;
  std::function<void()> on_silence_;
  TokenSource token_source_;
};

// DeleteOptions that spare a newer object of the same name: the delete then fails with 409.
std::string DeleteOnly(std::string_view uid, std::optional<int> grace_seconds = std::nullopt);

}  // namespace berth::kube
