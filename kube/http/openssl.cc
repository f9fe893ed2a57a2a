#include "kube/http/openssl.h"

#include <openssl/err.h>
#include <openssl/pem.h>
#include <openssl/ssl.h>

namespace berth::kube::openssl {
namespace {

Owned<BIO> Reading(std::string_view text) {
  return Owned<BIO>(
      BIO_new_mem_buf(text.empty() ? "" : text.data(), static_cast<int>(text.size())));
}

// OpenSSL would otherwise prompt on the terminal.
int NoPassphrase(char* /*buffer*/, int /*size*/, int /*writing*/, void* /*context*/) { return -1; }

}  // namespace

void Free::operator()(BIO* bio) const { BIO_free(bio); }
void Free::operator()(EVP_PKEY* key) const { EVP_PKEY_free(key); }
void Free::operator()(SSL* session) const { SSL_free(session); }
void Free::operator()(SSL_CTX* context) const { SSL_CTX_free(context); }
void Free::operator()(X509* certificate) const { X509_free(certificate); }
void Free::operator()(X509_REQ* request) const { X509_REQ_free(request); }

std::string LastError() {
  const char* reason = ERR_reason_error_string(ERR_peek_error());
  ERR_clear_error();
  return reason != nullptr ? reason : "unknown error";
}

Result<std::vector<Owned<X509>>> ReadCertificates(std::string_view pem) {
  const Owned<BIO> input = Reading(pem);
  std::vector<Owned<X509>> certificates;
  while (X509* next = PEM_read_bio_X509(input.get(), nullptr, NoPassphrase, nullptr)) {
    certificates.emplace_back(next);
  }
  ERR_clear_error();
  if (certificates.empty()) return Fail("not a certificate in PEM");
  return certificates;
}

Result<Owned<EVP_PKEY>> ReadKey(std::string_view pem) {
  Owned<EVP_PKEY> key(PEM_read_bio_PrivateKey(Reading(pem).get(), nullptr, NoPassphrase, nullptr));
  ERR_clear_error();
  if (!key) return Fail("not an unencrypted private key in PEM");
  return key;
}

std::string Drain(BIO* bio) {
  std::string bytes(BIO_ctrl_pending(bio), '\0');
  if (!bytes.empty()) BIO_read(bio, bytes.data(), static_cast<int>(bytes.size()));
  return bytes;
}

}  // namespace berth::kube::openssl
