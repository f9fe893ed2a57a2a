#include "journal/source.h"

#include "api/codec/value.h"
#include "journal/copy_codec.h"

namespace berth::journal {

Result<Source> Source::At(const std::string& host, const Contact& contact) {
  if (contact.authority.empty()) return Fail("it names no certificate authority");
  auto http = kube::HttpClient::Create({.url = {.address = {host, contact.port}},
                                        .authorities = contact.authority,
                                        .server_name = std::string(kServerName)});
  if (!http) return Fail(http.error());
  return Source(std::move(*http), contact.key);
}

kube::Task<Result<std::vector<Period>>> Source::Periods() {
  const Result<std::string> reply = co_await Ask(std::nullopt);
  co_return reply.and_then(DecodePeriods);
}

kube::Task<Result<Excerpt>> Source::ExcerptFrom(Bookmark bookmark) {
  const Result<std::string> reply = co_await Ask(bookmark);
  co_return reply.and_then(DecodeExcerpt);
}

kube::Task<Result<std::string>> Source::Ask(std::optional<Bookmark> bookmark) {
  const kube::HttpRequest request{.method = "POST",
                                  .target = std::string(kCopyPath),
                                  .body = EncodeCopyRequest({key_, bookmark})};
  const kube::HttpLimits limits{.timeout = std::chrono::seconds(10)};
  Result<kube::HttpResponse> response = co_await http_->Send(&request, limits);
  if (!response) co_return Fail("{}", response.error().message);
  if (response->ok()) co_return std::move(response->body);

  codec::Document document;
  const Result<codec::Value> refusal = document.Parse(response->body);
  Error error{refusal ? (*refusal)["message"].String() : "it refuses", response->status};
  co_return Fail(std::move(error));
}

}  // namespace berth::journal
