#pragma once

#include <string>

namespace berth::virtual_kubelet {

// Who is to sign the kubelet endpoint's certificate.
struct Signer {
  std::string name;  // A CertificateSigningRequest's signerName. If empty, nobody is asked.
  bool self_approve = false;
};

}  // namespace berth::virtual_kubelet
