#include "kube/http/exchange.h"

#include "kube/http/connection.h"
#include "kube/http/wire.h"

namespace berth::kube {

HttpResponse TextResponse(int status, std::string text) {
  return {status, {{"Content-Type", "text/plain; charset=utf-8"}}, std::move(text)};
}

Exchange::Exchange(Connection& connection, ConnectionLimit::Entry& entry,
                   Received<HttpRequest> request)
    : connection_(connection),
      entry_(entry),
      request_(std::move(request)),
      head_only_(request_.message.method == "HEAD") {}

std::optional<Subject> Exchange::Caller() const { return connection_.PeerSubject(); }

bool Exchange::Prolong(Duration timeout) {
  request_.keep_alive = false;
  if (!entry_.Pin()) return false;
  connection_.ExpireAfter(timeout);
  return true;
}

Task<> Exchange::Respond(HttpResponse response) {
  std::string bytes = FormatResponse(response, request_.keep_alive);
  if (head_only_) bytes.resize(bytes.size() - response.body.size());
  const Result<> sent = co_await connection_.Write(std::move(bytes));
  reusable_ = sent && request_.keep_alive;
}

Task<> Exchange::Respond(int status, std::string text) {
  return Respond(TextResponse(status, std::move(text)));
}

Task<Result<>> Exchange::Stream(std::string text) {
  return WriteToStream(text.empty() ? "" : FormatChunk(text));
}

Task<> Exchange::EndStream() {
  const std::string last = FormatChunk("");
  (void)co_await WriteToStream(last);
}

Task<Result<>> Exchange::WriteToStream(const std::string& bytes) {
  return connection_.Write(std::exchange(streaming_, true) ? bytes : kStreamHead + bytes);
}

Task<Result<Connection*>> Exchange::SwitchProtocols(HttpHeaders headers) {
  const Result<> sent = co_await connection_.Write(FormatSwitch(headers));
  if (!sent) co_return Fail(sent.error());
  co_return &connection_;
}

Task<> Exchange::WaitForHangUp() {
  for (Result<bool> more = true; more.value_or(false); more = co_await connection_.Read()) {
    connection_.input().clear();
  }
}

}  // namespace berth::kube
