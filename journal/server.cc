#include "journal/server.h"

#include <unistd.h>

#include <array>

#include <nlohmann/json.hpp>
#include <spdlog/spdlog.h>

#include "api/codec/meta.h"
#include "journal/copy_codec.h"
#include "journal/excerpt_reader.h"
#include "journal/reader.h"
#include "journal/report_codec.h"
#include "kube/http/ip_address.h"

namespace berth::journal {
namespace {

constexpr const char* kWrongKey = "the key is wrong, or out of date";

std::string OwnPodName() {
  std::array<char, 65> host{};
  gethostname(host.data(), host.size() - 1);
  return host.data();
}

std::string DefiniteHost(const kube::HostPort& address) {
  const auto ip = kube::IpAddress::Parse(address.host);
  return ip && (ip->IsIn("0.0.0.0/32") || ip->IsIn("::/128")) ? "" : address.host;
}

// Trust in it ends with the process, so it needs no rotation. Another node's clock may be behind.
kube::CertificateInfo LifelongCertificate(std::string name) {
  return {std::move(name),
          {std::string(kServerName)},
          Now() - std::chrono::days(1),
          Now() + std::chrono::days(3650)};
}

// In the shape of the API server's own, so that clients show the message.
kube::HttpResponse Decline(int status, const std::string& why) {
  return {status, {{"Content-Type", "application/json"}}, codec::Dump({{"message", why}})};
}

kube::HttpResponse Respond(const char* type, const Result<std::string>& body) {
  if (body) return {200, {{"Content-Type", type}}, *body};
  return Decline(body.error().code == 0 ? 500 : body.error().code, body.error().message);
}

}  // namespace

Result<> Server::Start(const kube::HostPort& address) {
  const auto authority = kube::CreateAuthority(LifelongCertificate("berth-journal-authority"));
  if (!authority) return Fail(authority.error());
  const auto certificate =
      kube::IssueCertificate(*authority, LifelongCertificate(std::string(kServerName)));
  if (!certificate) return Fail(certificate.error());

  contact_ = {.pod = OwnPodName(),
              .host = DefiniteHost(address),
              .authority = authority->certificate,
              .key = RandomKey()};
  return server_.Start(address, std::bind_front(&Server::Answer, this), *certificate).map([this] {
    contact_.port = server_.address().port;
    spdlog::info("serving the journal on {}", server_.address().ToString());
  });
}

kube::HttpResponse Server::Answer(const kube::HttpRequest& http) const {
  if (http.method == "POST" && http.target == "/report") return AnswerReader(http.body);
  if (http.method == "POST" && http.target == kCopyPath) return AnswerReplica(http.body);
  return Decline(404, "this port is for `berth history` and `berth usage`");
}

kube::HttpResponse Server::AnswerReader(std::string_view body) const {
  const Result<Request> request = DecodeRequest(body);
  if (!request) return Decline(400, request.error().message);
  if (!reader_key_.Admits(request->key)) return Decline(400, kWrongKey);
  return Respond("application/json", ReadReport(path_, request->query, Now()).map(EncodeReport));
}

kube::HttpResponse Server::AnswerReplica(std::string_view body) const {
  const Result<CopyRequest> request = DecodeCopyRequest(body);
  if (!request) return Decline(400, request.error().message);
  if (!IsSameKey(request->key, contact_.key)) return Decline(400, kWrongKey);
  const Result<std::string> answer = request->bookmark
                                         ? ReadExcerpt(path_, *request->bookmark).map(EncodeExcerpt)
                                         : ReadPeriods(path_).map(EncodePeriods);
  return Respond("application/cbor", answer);
}

}  // namespace berth::journal
