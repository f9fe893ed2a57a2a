#include "kube/http/tls.h"

#include <array>

#include <openssl/err.h>
#include <openssl/ssl.h>
#include <openssl/x509v3.h>

#include "base/check.h"
#include "kube/http/ip_address.h"

namespace berth::kube {

TlsContext::TlsContext(bool server)
    : context_(SSL_CTX_new(server ? TLS_server_method() : TLS_client_method())) {
  Check(context_ != nullptr, "OpenSSL can make a context");
  SSL_CTX_set_min_proto_version(context_.get(), TLS1_2_VERSION);
  SSL_CTX_set_options(context_.get(), SSL_OP_NO_RENEGOTIATION);
  SSL_CTX_set_mode(context_.get(), SSL_MODE_RELEASE_BUFFERS);  // Most connections are at rest.
}

Result<std::shared_ptr<TlsContext>> TlsContext::ForClient(std::string_view authorities, bool verify,
                                                          const KeyPair& certificate) {
  std::shared_ptr<TlsContext> context(new TlsContext(/*server=*/false));
  if (const Result<> trusted = verify ? context->Trust(authorities) : Result<>(); !trusted) {
    return Fail("the certificate authority: {}", trusted.error().message);
  }
  if (certificate == KeyPair()) return context;
  if (const Result<> presented = context->Present(certificate); !presented) {
    return Fail("the client certificate: {}", presented.error().message);
  }
  return context;
}

Result<std::shared_ptr<TlsContext>> TlsContext::ForServer(const KeyPair& certificate) {
  std::shared_ptr<TlsContext> context(new TlsContext(/*server=*/true));
  return context->Present(certificate).map([&] { return context; });
}

Result<std::shared_ptr<TlsContext>> TlsContext::ForMutualServer(const KeyPair& certificate,
                                                                std::string_view authorities) {
  if (authorities.empty()) return Fail("there is no authority to verify clients by");
  Result<std::shared_ptr<TlsContext>> server = ForServer(certificate);
  if (!server) return server;
  // Every connection shows its certificate anew.
  SSL_CTX_set_num_tickets((*server)->context_.get(), 0);
  SSL_CTX_set_options((*server)->context_.get(), SSL_OP_NO_TICKET);
  return (*server)->Trust(authorities).map([&] { return *server; });
}

Result<> TlsContext::Trust(std::string_view authorities) {
  SSL_CTX_set_verify(context_.get(), SSL_VERIFY_PEER, nullptr);
  if (authorities.empty()) {
    if (SSL_CTX_set_default_verify_paths(context_.get()) == 1) return {};
    return Fail("cannot use the system's: {}", openssl::LastError());
  }
  const auto certificates = openssl::ReadCertificates(authorities);
  if (!certificates) return Fail(certificates.error());
  X509_STORE* store = SSL_CTX_get_cert_store(context_.get());
  for (const auto& certificate : *certificates) X509_STORE_add_cert(store, certificate.get());
  // As for kubectl, a trusted certificate need not be a root.
  X509_STORE_set_flags(store, X509_V_FLAG_PARTIAL_CHAIN);
  return {};
}

Result<> TlsContext::Present(const KeyPair& certificate) {
  const auto chain = openssl::ReadCertificates(certificate.certificate);
  if (!chain) return Fail(chain.error());
  const auto key = openssl::ReadKey(certificate.key);
  if (!key) return Fail(key.error());

  SSL_CTX* context = context_.get();
  bool usable = SSL_CTX_use_certificate(context, chain->front().get()) == 1 &&
                SSL_CTX_use_PrivateKey(context, key->get()) == 1 &&
                SSL_CTX_check_private_key(context) == 1;
  for (size_t i = 1; usable && i < chain->size(); ++i) {
    usable = SSL_CTX_add1_chain_cert(context, (*chain)[i].get()) == 1;
  }
  if (!usable) return Fail("cannot be used with its key: {}", openssl::LastError());
  return {};
}

Result<TlsSession> TlsSession::Create(const TlsContext& context, const std::string& server_name) {
  SSL* ssl = SSL_new(context.context_.get());
  if (ssl == nullptr) return Fail("TLS: {}", openssl::LastError());
  TlsSession session(ssl);
  SSL_set_bio(ssl, BIO_new(BIO_s_mem()), BIO_new(BIO_s_mem()));
  if (SSL_is_server(ssl) == 1) {
    SSL_set_accept_state(ssl);
    return session;
  }

  Check(!server_name.empty(), "a TLS client knows whom it expects");
  SSL_set_connect_state(ssl);
  SSL_set_hostflags(ssl,
                    X509_CHECK_FLAG_NEVER_CHECK_SUBJECT | X509_CHECK_FLAG_NO_PARTIAL_WILDCARDS);
  const char* name = server_name.c_str();
  const bool named =
      IpAddress::Parse(server_name)
          ? X509_VERIFY_PARAM_set1_ip_asc(SSL_get0_param(ssl), name) == 1
          : SSL_set1_host(ssl, name) == 1 && SSL_set_tlsext_host_name(ssl, name) == 1;
  if (!named) return Fail("TLS: unusable server name: {}", openssl::LastError());
  return session;
}

Result<> TlsSession::Open(std::string_view sealed, std::string& plain) {
  SSL* ssl = session_.get();
  if (!sealed.empty()) BIO_write(SSL_get_rbio(ssl), sealed.data(), static_cast<int>(sealed.size()));
  ERR_clear_error();
  std::array<char, SSL3_RT_MAX_PLAIN_LENGTH> record;
  int size = 0;
  while ((size = SSL_read(ssl, record.data(), record.size())) > 0)
    plain.append(record.data(), size);

  const int reason = SSL_get_error(ssl, size);
  if (reason == SSL_ERROR_WANT_READ || reason == SSL_ERROR_ZERO_RETURN) return {};
  const std::string cause = openssl::LastError();
  const auto verdict = SSL_get_verify_result(ssl);
  if (verdict == X509_V_OK) return Fail("TLS: {}", cause);
  return Fail("TLS: {}: {}", cause, X509_verify_cert_error_string(verdict));
}

Result<std::string> TlsSession::Seal(std::string_view plain) {
  SSL* ssl = session_.get();
  size_t written = 0;
  if (!plain.empty() && SSL_write_ex(ssl, plain.data(), plain.size(), &written) != 1) {
    return Fail("TLS: {}", openssl::LastError());
  }
  return openssl::Drain(SSL_get_wbio(ssl));
}

void TlsSession::Shutdown() {
  SSL_shutdown(session_.get());
  ERR_clear_error();
}

std::optional<Subject> TlsSession::PeerSubject() const {
  const X509* certificate = SSL_get0_peer_certificate(session_.get());
  if (certificate == nullptr || SSL_get_verify_result(session_.get()) != X509_V_OK) return {};
  const X509_NAME* name = X509_get_subject_name(certificate);
  Subject subject;
  for (int i = 0; i < X509_NAME_entry_count(name); ++i) {
    const X509_NAME_ENTRY* entry = X509_NAME_get_entry(name, i);
    const ASN1_STRING* data = X509_NAME_ENTRY_get_data(entry);
    const unsigned char* bytes = ASN1_STRING_get0_data(data);
    const std::string text(bytes, bytes + ASN1_STRING_length(data));
    const int field = OBJ_obj2nid(X509_NAME_ENTRY_get_object(entry));
    if (field == NID_commonName) subject.common_name = text;
    if (field == NID_organizationName) subject.organizations.push_back(text);
  }
  return subject;
}

bool TlsSession::established() const { return SSL_is_init_finished(session_.get()) == 1; }

bool TlsSession::closed_by_peer() const {
  return (SSL_get_shutdown(session_.get()) & SSL_RECEIVED_SHUTDOWN) != 0;
}

}  // namespace berth::kube
