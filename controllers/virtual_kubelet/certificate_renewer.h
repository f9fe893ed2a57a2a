#pragma once

#include <functional>
#include <string>

#include "controllers/virtual_kubelet/signer.h"
#include "kube/client/client.h"
#include "kube/http/x509.h"

namespace berth::virtual_kubelet {

// Has the cluster sign a serving certificate for one IP address, and another before that ends.
// Each has a new key, which never leaves this process.
class CertificateRenewer {
 public:
  using Handler = std::function<Result<>(const kube::KeyPair& certificate, Time expiry)>;

  CertificateRenewer(kube::Client& client, Signer signer, Handler use)
      : client_(client), signer_(std::move(signer)), use_(std::move(use)) {}

  // Runs until it is cancelled.
  kube::Task<> Run(std::string host);

 private:
  kube::Task<Result<Time>> Obtain(std::string host);
  kube::Task<Result<std::string>> AwaitSignature(std::string name, std::string request_pem);
  std::string_view Meanwhile() const;

  kube::Client& client_;
  Signer signer_;
  Handler use_;
  bool has_signed_ = false;
};

}  // namespace berth::virtual_kubelet
