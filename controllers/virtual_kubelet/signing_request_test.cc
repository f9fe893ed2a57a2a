#include "controllers/virtual_kubelet/signing_request.h"

#include <gtest/gtest.h>

#include "kube/http/testing.h"

namespace berth::virtual_kubelet {
namespace {

SigningProgress ProgressOf(std::string_view json) {
  codec::Document document;
  return SigningProgress::Decode(document.Parse(json).value());
}

TEST(SigningRequest, AnApprovalChangesNothingElse) {
  const std::string asked = EncodeSigningRequest("a request", "example.com/signer");
  EXPECT_FALSE(ProgressOf(asked).approved);
  const SigningProgress progress = ProgressOf(EncodeApproval(asked));
  EXPECT_TRUE(progress.approved);
  EXPECT_EQ(progress.request, "a request");
  EXPECT_FALSE(progress.refusal);
}

TEST(SigningRequest, AFailureAfterApprovalIsARefusal) {
  EXPECT_EQ(ProgressOf(R"({"status": {"conditions": [
              {"type": "Approved"}, {"type": "Failed", "message": "bad usage"}]}})")
                .refusal,
            "Failed: bad usage");
}

TEST(SigningRequest, OnlyALiveCertificateForOurKeyAndAddressIsUsed) {
  const kube::KeyPair authority = kube::CreateAuthority(kube::ValidToday("cluster")).value();
  const kube::KeyPair issued =
      kube::IssueCertificate(authority, kube::ValidToday("kubelet", {"fd00::1"})).value();
  const Time expiry = CheckIssued(issued, "fd00:0::1", Now()).value();
  EXPECT_EQ(kube::ErrorOf(CheckIssued(issued, "fd00::2", Now())), "it does not name fd00::2");
  EXPECT_EQ(kube::ErrorOf(CheckIssued(issued, "fd00::1", expiry)), "it has expired");
  EXPECT_FALSE(CheckIssued({issued.certificate, authority.key}, "fd00::1", Now()));
}

}  // namespace
}  // namespace berth::virtual_kubelet
