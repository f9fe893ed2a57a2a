// The kubelet endpoint's certificate, where a person approves the requests.

#include <regex>

#include <gmock/gmock.h>

#include "base/file.h"
#include "e2e/fixture/eventually.h"
#include "e2e/lab/berth.h"
#include "e2e/lab/port.h"

namespace berth::e2e {
namespace {

using testing::HasSubstr;

class KubeletCertificate : public testing::Test {
 protected:
  void SetUp() override {
    auto cluster =
        lab::ControlPlane::Start({.controller_manager = true,
                                  .controller_manager_flags = {"--cluster-signing-duration=5s"}});
    ASSERT_TRUE(cluster) << cluster.error().message;
    cluster_ = std::move(*cluster);
    ASSERT_TRUE(lab::InstallBerth(*cluster_));
    auto berth = lab::Berth::Start(*cluster_, {"--kubelet-address=" + address_,
                                               "--kubelet-signer=kubernetes.io/kubelet-serving"});
    ASSERT_TRUE(berth) << berth.error().message;
    berth_ = std::move(*berth);
  }

  std::string Log() const { return ReadFile(berth_->log()).value(); }

  // Waits for Berth to name one more request than it had, and does `verb` to that.
  void AnswerTheNextRequest(const std::string& verb) {
    const std::regex advice("runs: kubectl certificate approve (\\S+)");
    std::string name;
    ASSERT_TRUE(lab::WaitUntil([&] {
      const std::string news = Log().substr(log_offset_);
      std::smatch match;
      if (!std::regex_search(news, match, advice)) return false;
      name = match[1];
      log_offset_ += match.position() + match.length();
      return true;
    })) << Log();
    ASSERT_TRUE(cluster_->kubectl()({"certificate", verb, name}));
  }

  // OpenSSL's account of a handshake. These certificates end too soon to check their time.
  std::string Handshake() const {
    return lab::RunCommand({"openssl", "s_client", "-connect", address_, "-no_check_time",
                            "-CAfile", cluster_->files() / "ca.crt", "-verify_ip", "127.0.0.1"})
        .value()
        .out;
  }

  std::string ServedKey() const {
    return lab::OutputOf({"openssl", "x509", "-noout", "-pubkey"}, Handshake()).value();
  }

  std::string address_ = fmt::format("127.0.0.1:{}", lab::FreePort());
  size_t log_offset_ = 0;
  std::unique_ptr<lab::ControlPlane> cluster_;
  std::unique_ptr<lab::Berth> berth_;
};

TEST_F(KubeletCertificate, IsSelfSignedAndSaysSoUntilARequestIsApprovedAndThenIsRenewed) {
  const auto unsigned_gauge = HasSubstr("\nberth_kubelet_certificate_expiry_timestamp_seconds 0\n");
  const auto verified = HasSubstr("Verify return code: 0 (ok)");
  EXPECT_EVENTUALLY(Log(), HasSubstr("has a self-signed certificate until somebody runs"));
  EXPECT_EVENTUALLY(Handshake(),
                    testing::AllOf(HasSubstr("berth-kubelet-authority"), testing::Not(verified)));
  EXPECT_THAT(berth_->HttpGet("/metrics").value(), unsigned_gauge);

  AnswerTheNextRequest("deny");
  EXPECT_EVENTUALLY(Log(), HasSubstr("has the condition Denied"));

  // On a slow machine a certificate may end before Berth fetches it. Then Berth asks again.
  const auto approve_until_it_is_used = [&] {
    const std::string old_key = ServedKey();
    for (int attempt = 0; attempt < 5 && ServedKey() == old_key; ++attempt) {
      AnswerTheNextRequest("approve");
      EXPECT_EVENTUALLY(Log().substr(log_offset_),
                        testing::ContainsRegex("has a certificate from|it has expired"));
    }
    EXPECT_NE(ServedKey(), old_key);
    EXPECT_THAT(Handshake(), testing::AllOf(HasSubstr("system:node:"), verified));
  };
  approve_until_it_is_used();
  EXPECT_THAT(berth_->HttpGet("/metrics").value(), testing::Not(unsigned_gauge));
  approve_until_it_is_used();
  EXPECT_THAT(Log(), HasSubstr("keeps its old certificate until somebody runs"));
}

}  // namespace
}  // namespace berth::e2e
