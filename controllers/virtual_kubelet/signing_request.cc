#include "controllers/virtual_kubelet/signing_request.h"

#include <algorithm>

#include <nlohmann/json.hpp>

#include "api/codec/meta.h"
#include "base/text.h"
#include "kube/http/base64.h"
#include "kube/http/ip_address.h"

namespace berth::virtual_kubelet {

SigningProgress SigningProgress::Decode(codec::Value object) {
  SigningProgress progress{
      .name = object["metadata"]["name"].String(),
      .request = kube::DecodeBase64(object["spec"]["request"].View()).value_or(""),
      .certificate = kube::DecodeBase64(object["status"]["certificate"].View()).value_or("")};
  for (const codec::Value condition : object["status"]["conditions"].Items()) {
    const std::string_view type = condition["type"].View();
    if (type == "Approved") progress.approved = true;
    if (type != "Denied" && type != "Failed") continue;
    progress.refusal =
        fmt::format("{}: {}", type, Printable(Truncate(condition["message"].View(), 1024)));
  }
  return progress;
}

std::string EncodeSigningRequest(std::string_view request_pem, std::string_view signer_name) {
  nlohmann::json object;
  object["metadata"]["generateName"] = "berth-kubelet-";
  object["metadata"]["labels"]["app.kubernetes.io/name"] = "berth";
  object["spec"]["request"] = kube::EncodeBase64(request_pem);
  object["spec"]["signerName"] = signer_name;
  object["spec"]["usages"] = nlohmann::json::array({"digital signature", "server auth"});
  return codec::Dump(object);
}

std::string EncodeApproval(std::string_view object) {
  nlohmann::json approved = nlohmann::json::parse(object, nullptr, /*allow_exceptions=*/false);
  if (!approved.is_object()) approved = nlohmann::json::object();
  approved["status"]["conditions"].push_back({{"type", "Approved"},
                                              {"status", "True"},
                                              {"reason", "BerthApprove"},
                                              {"message", "Berth approved its own request"}});
  return codec::Dump(approved);
}

Result<Time> CheckIssued(const kube::KeyPair& issued, const std::string& host, Time now) {
  const Result<kube::CertificateInfo> info = kube::Inspect(issued);
  if (!info) return Fail(info.error());
  const auto is_ours = [&](const std::string& named) {
    return kube::IpAddress::Parse(named) == kube::IpAddress::Parse(host);
  };
  if (std::ranges::none_of(info->hosts, is_ours)) return Fail("it does not name {}", host);
  if (info->not_after <= now) return Fail("it has expired");
  return info->not_after;
}

}  // namespace berth::virtual_kubelet
