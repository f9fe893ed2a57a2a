#pragma once

// What the two users of OpenSSL in this folder share. Not for other folders.

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include <openssl/types.h>

#include "base/result.h"

struct X509_req_st;  // X509_REQ, which types.h lacks.

namespace berth::kube::openssl {

struct Free {
  void operator()(BIO* bio) const;
  void operator()(EVP_PKEY* key) const;
  void operator()(SSL* session) const;
  void operator()(SSL_CTX* context) const;
  void operator()(X509* certificate) const;
  void operator()(X509_req_st* request) const;
};

template <typename T>
using Owned = std::unique_ptr<T, Free>;

// Why the last call on this thread failed. Clears OpenSSL's queue of errors.
std::string LastError();

// Never empty.
Result<std::vector<Owned<X509>>> ReadCertificates(std::string_view pem);
Result<Owned<EVP_PKEY>> ReadKey(std::string_view pem);

// Empties a memory BIO.
std::string Drain(BIO* bio);

}  // namespace berth::kube::openssl
