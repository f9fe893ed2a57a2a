#include "kube/client/client.h"

#include <algorithm>
#include <array>

#include "api/codec/meta.h"
#include "base/text.h"
#include "kube/client/credentials.h"
#include "kube/http/loop.h"

namespace berth::kube {
namespace {

constexpr std::string_view kJsonType = "application/json";
constexpr std::array<std::string_view, 4> kPatchTypes = {
    "application/merge-patch+json", "application/strategic-merge-patch+json",
    "application/json-patch+json", "application/apply-patch+yaml"};

constexpr int kMostRetries = 10;

HttpRequest MakeRequest(std::string_view method, std::string target, const UserConfig& user) {
  HttpRequest request{std::string(method), std::move(target), user.impersonation};
  request.headers.emplace_back("Accept", kJsonType);
  // The API server also takes the name of the field manager from here.
  request.headers.emplace_back("User-Agent", "berth");
  return request;
}

bool Bears(const HttpRequest& request, const std::string& token) {
  return std::ranges::any_of(request.headers, [&](const auto& header) {
    return header.first == "Authorization" && header.second == "Bearer " + token;
  });
}

// How long the server asks us to wait, if it does.
std::optional<Duration> RetryAfter(const HttpRequest& request, const HttpResponse& response) {
  if (response.status != kTooManyRequests && response.status < 500) return std::nullopt;
  // There 429 is a disruption budget's answer, which the caller needs to hear.
  if (request.target.ends_with("/eviction")) return std::nullopt;
  for (const auto& [name, value] : response.headers) {
    const auto seconds = name == "retry-after" ? ParseInteger(value) : std::nullopt;
    if (seconds) return std::chrono::seconds(std::clamp<int64_t>(*seconds, 0, 3600));
  }
  return std::nullopt;
}

// The body is a Status if the API server itself refused, and anything at all if a proxy did.
Error Refusal(const HttpResponse& response) {
  codec::Document document;
  const Result<codec::Value> status = document.Parse(response.body);
  const std::string_view message = status ? (*status)["message"].View() : "";
  if (!message.empty()) return {Printable(Truncate(message, 4096)), response.status};
  return {fmt::format("status {}: {}", response.status, Quote(Trim(response.body))),
          response.status};
}

Client::Reply FailLater(Error error) { co_return Fail(std::move(error)); }

}  // namespace

Result<std::unique_ptr<Client>> Client::For(ClientConfig config) {
  if (const auto credential = ReadCredential(config.user); !credential) {
    return Fail(credential.error());
  }
  auto http = HttpClient::Create(config.endpoint);
  if (!http) return Fail(http.error());
  return std::unique_ptr<Client>(new Client(std::move(config), std::move(*http)));
}

Client::Client(ClientConfig config, std::unique_ptr<HttpClient> http)
    : config_(std::move(config)),
      http_(std::move(http)),
      credentials_(std::make_unique<Credentials>(config_.user)) {}

Client::~Client() = default;

void Client::SetToken(const std::string& token) {
  config_.user.token = token;
  credentials_->SetToken(token);
}

Client::Reply Client::Get(const Target& object, Priority priority) {
  return Call("GET", object, {}, {}, priority);
}

Client::Reply Client::Create(const Target& target, std::string body, Priority priority) {
  return Call("POST", target, kJsonType, std::move(body), priority);
}

Client::Reply Client::Update(const Target& object, std::string body, Priority priority) {
  return Call("PUT", object, kJsonType, std::move(body), priority);
}

Client::Reply Client::Patch(const Target& object, PatchType type, std::string body,
                            Priority priority) {
  const Target target = type == PatchType::kApply
                            ? object.With("fieldManager", "berth").With("force", "true")
                            : object;
  return Call("PATCH", target, kPatchTypes[static_cast<size_t>(type)], std::move(body), priority);
}

Client::Reply Client::Delete(const Target& object, std::string options, Priority priority) {
  return Call("DELETE", object, kJsonType, std::move(options), priority);
}

Client::Reply Client::SetFinalizer(const api::Kind& kind, const api::ObjectMeta& object,
                                   std::string_view finalizer, bool present) {
  std::vector<std::string> quoted;
  for (const std::string& it : object.finalizers) {
    if (it != finalizer) quoted.push_back(codec::DumpString(it));
  }
  if (present) quoted.push_back(codec::DumpString(finalizer));
  return Patch({kind, object}, PatchType::kMerge,
               fmt::format(R"({{"metadata":{{"resourceVersion":{},"finalizers":[{}]}}}})",
                           codec::DumpString(object.resource_version), Join(quoted, ",")));
}

Client::Reply Client::List(Target collection, ItemHandler on_item) {
  const Target paged = collection.With("limit", std::to_string(config_.page_size));
  std::string next_page;
  for (size_t listed = 0;;) {
    const Result<std::string> body = co_await Get(paged.With("continue", next_page));
    if (!body) co_return body;
    codec::Document document;  // Several times the page's size, so not kept while the next comes.
    const Result<codec::Value> page = document.Parse(*body);
    if (!page) co_return Fail("the list is {}", page.error().message);
    const std::vector<codec::Value> items = (*page)["items"].Items();
    listed += std::max(items.size(), config_.page_size);
    if (listed > config_.max_list_items) {
      co_return Fail("the list goes on past {} objects", config_.max_list_items);
    }
    for (const codec::Value item : items) on_item(document.Focus(item));

    const codec::Value metadata = (*page)["metadata"];
    next_page = metadata["continue"].String();
    if (next_page.empty()) co_return metadata["resourceVersion"].String();
  }
}

Task<Result<>> Client::Watch(Target collection, std::string version, std::chrono::seconds length,
                             LineHandler on_event) {
  Result<std::string> target = collection.With("watch", "true")
                                   .With("allowWatchBookmarks", "true")
                                   .With("resourceVersion", version)
                                   .With("timeoutSeconds", std::to_string(length.count()))
                                   .ToString();
  if (!target) co_return Fail(target.error());

  // A watch that outlasts its length is on a dead link.
  HttpLimits limits = config_.limits;
  limits.timeout += length;
  HttpRequest request = MakeRequest("GET", std::move(*target), config_.user);
  // Like a Lease it skips the gate, where it would hold a place for minutes.
  const Result<std::string> ended =
      co_await Send(std::move(request), Priority::kLease, limits, std::move(on_event));
  if (!ended) co_return Fail(ended.error());
  co_return Result<>();
}

Client::Reply Client::Call(std::string_view method, const Target& target,
                           std::string_view content_type, std::string body, Priority priority) {
  Result<std::string> path = target.ToString();
  // A name that is empty by mistake must not delete a whole collection.
  if (method == "DELETE" && target.is_collection()) path = Fail("nothing is named to delete");
  if (!path) return FailLater(std::move(path.error()));

  HttpRequest request = MakeRequest(method, std::move(*path), config_.user);
  if (!body.empty()) request.headers.emplace_back("Content-Type", content_type);
  request.body = std::move(body);
  return Send(std::move(request), priority, config_.limits, nullptr);
}

Client::Reply Client::Send(HttpRequest request, Priority priority, HttpLimits limits,
                           LineHandler on_line) {
  Duration waited{};
  bool renewed_credentials = false;
  std::optional<Error>
      ambiguous;  // A write that got a 5xx may have landed, whatever its retry gets.
  for (int retries = 0;; ++retries) {
    Result<HttpResponse> response = co_await Attempt(&request, priority, limits, on_line);
    if (!response) co_return Fail(std::move(response.error()));
    if (response->ok()) co_return std::move(response->body);

    const UserConfig& user = config_.user;
    const bool rotates = user.exec || !user.token_file.empty() || !user.certificate_file.empty();
    if (response->status == kUnauthorized && rotates && !std::exchange(renewed_credentials, true)) {
      continue;
    }
    const bool refused = response->status == kUnauthorized || response->status == kForbidden;
    if (refused && token_source_ && !std::exchange(renewed_credentials, true)) {
      const std::string token = co_await token_source_();
      if (!token.empty() && !Bears(request, token)) {
        SetToken(token);
        continue;
      }
    }
    const std::optional<Duration> pause = RetryAfter(request, *response);
    if (!pause || retries >= kMostRetries || waited + *pause > config_.limits.timeout) {
      co_return Fail(ambiguous ? *ambiguous : Refusal(*response));
    }
    if (response->status >= 500 && request.method != "GET") ambiguous = Refusal(*response);
    waited += *pause;
    co_await Sleep(*pause);
  }
}

Task<Result<HttpResponse>> Client::Attempt(HttpRequest* request, Priority priority,
                                           HttpLimits limits, LineHandler on_line) {
  PriorityGate::Ticket ticket(gate_, priority);
  co_await ticket.WaitForTurn();

  Result<> ready = co_await credentials_->Refresh();
  const Credential& credential = credentials_->current();
  if (ready && credential.certificate != presented_) {
    ready = http_->SetCertificate(credential.certificate);
    if (ready) presented_ = credential.certificate;
  }
  if (!ready) co_return Fail(ready.error());
  std::erase_if(request->headers,
                [](const auto& header) { return header.first == "Authorization"; });
  if (!credential.token.empty()) {
    request->headers.emplace_back("Authorization", "Bearer " + credential.token);
  }

  if (request->method != "GET" && is_fenced_ && is_fenced_()) {
    co_return Fail("not sent, as the Lease has lapsed");
  }

  const int version = credentials_->version();
  const auto deadline = std::chrono::steady_clock::now() + limits.timeout;
  Result<HttpResponse> response = co_await http_->Send(request, limits, std::move(on_line));
  if (!response && std::chrono::steady_clock::now() >= deadline) {
    DropConnections();
    if (on_silence_) on_silence_();
  }
  const int status = response ? response->status : 0;
  if (status == kUnauthorized) credentials_->Refused(version);
  if (observer_) observer_(request->method, status);
  co_return response;
}

std::string DeleteOnly(std::string_view uid, std::optional<int> grace_seconds) {
  const std::string grace =
      grace_seconds ? fmt::format(R"(,"gracePeriodSeconds":{})", *grace_seconds) : "";
  return fmt::format(R"({{"preconditions":{{"uid":{}}}{}}})", codec::DumpString(uid), grace);
}

}  // namespace berth::kube
