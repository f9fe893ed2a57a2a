#include "kube/http/x509.h"

#include <arpa/inet.h>

#include <algorithm>
#include <array>
#include <ctime>

#include <openssl/err.h>
#include <openssl/pem.h>
#include <openssl/rand.h>
#include <openssl/x509v3.h>

#include "base/text.h"
#include "kube/http/ip_address.h"
#include "kube/http/openssl.h"
#include "kube/http/url.h"

namespace berth::kube {
namespace {

using openssl::Owned;

bool AddExtension(X509* certificate, X509* issuer, int id, const std::string& value) {
  X509V3_CTX context{};
  X509V3_set_ctx(&context, issuer, certificate, nullptr, nullptr, 0);
  X509_EXTENSION* extension = X509V3_EXT_conf_nid(nullptr, &context, id, value.c_str());
  const bool added = extension != nullptr && X509_add_ext(certificate, extension, -1) == 1;
  X509_EXTENSION_free(extension);
  return added;
}

bool SetTime(ASN1_TIME* field, Time time) {
  const auto seconds = std::chrono::floor<std::chrono::seconds>(time).time_since_epoch();
  return ASN1_TIME_set(field, seconds.count()) != nullptr;
}

Time GetTime(const ASN1_TIME* field) {
  std::tm parts{};
  ASN1_TIME_to_tm(field, &parts);
  return Time(std::chrono::seconds(timegm(&parts)));
}

bool Describe(X509* certificate, X509* issuer, EVP_PKEY* key, const CertificateInfo& info) {
  uint64_t serial = 0;
  const auto* name = reinterpret_cast<const unsigned char*>(info.common_name.c_str());
  return RAND_bytes(reinterpret_cast<unsigned char*>(&serial), sizeof serial) == 1 &&
         ASN1_INTEGER_set_uint64(X509_get_serialNumber(certificate), serial) == 1 &&
         X509_set_version(certificate, X509_VERSION_3) == 1 &&
         X509_NAME_add_entry_by_NID(X509_get_subject_name(certificate), NID_commonName,
                                    MBSTRING_UTF8, name, -1, -1, 0) == 1 &&
         X509_set_issuer_name(certificate, X509_get_subject_name(issuer)) == 1 &&
         SetTime(X509_getm_notBefore(certificate), info.not_before) &&
         SetTime(X509_getm_notAfter(certificate), info.not_after) &&
         X509_set_pubkey(certificate, key) == 1 &&
         AddExtension(certificate, issuer, NID_subject_key_identifier, "hash");
}

bool MarkAsAuthority(X509* certificate) {
  return AddExtension(certificate, certificate, NID_basic_constraints, "critical,CA:TRUE") &&
         AddExtension(certificate, certificate, NID_key_usage, "critical,keyCertSign");
}

std::string AlternativeNames(const std::vector<std::string>& hosts) {
  std::vector<std::string> names;
  names.reserve(hosts.size());
  for (const std::string& host : hosts) {
    names.push_back(IpAddress::Parse(host) ? "IP:" + host : "DNS:" + EscapeUrl(host));
  }
  return Join(names, ",");
}

bool MarkAsLeaf(X509* certificate, X509* issuer, const std::vector<std::string>& hosts) {
  return AddExtension(certificate, issuer, NID_basic_constraints, "critical,CA:FALSE") &&
         AddExtension(certificate, issuer, NID_key_usage, "critical,digitalSignature") &&
         AddExtension(certificate, issuer, NID_ext_key_usage, "serverAuth,clientAuth") &&
         AddExtension(certificate, issuer, NID_authority_key_identifier, "keyid,issuer") &&
         (hosts.empty() ||
          AddExtension(certificate, issuer, NID_subject_alt_name, AlternativeNames(hosts)));
}

bool SetSubject(X509_REQ* request, const Subject& subject) {
  const auto add = [name = X509_REQ_get_subject_name(request)](int id, const std::string& text) {
    const auto* bytes = reinterpret_cast<const unsigned char*>(text.c_str());
    return X509_NAME_add_entry_by_NID(name, id, MBSTRING_UTF8, bytes, -1, -1, 0) == 1;
  };
  const auto add_organization = [&](const auto& it) { return add(NID_organizationName, it); };
  return std::ranges::all_of(subject.organizations, add_organization) &&
         add(NID_commonName, subject.common_name);
}

bool AskForHosts(X509_REQ* request, const std::vector<std::string>& hosts) {
  X509_EXTENSION* names =
      X509V3_EXT_conf_nid(nullptr, nullptr, NID_subject_alt_name, AlternativeNames(hosts).c_str());
  X509_EXTENSIONS* extensions = nullptr;
  const bool added = names != nullptr && X509v3_add_ext(&extensions, names, -1) != nullptr &&
                     X509_REQ_add_extensions(request, extensions) == 1;
  sk_X509_EXTENSION_pop_free(extensions, X509_EXTENSION_free);
  X509_EXTENSION_free(names);
  return added;
}

// With no issuer, makes an authority that signs itself.
Result<KeyPair> MakeKeyPair(const CertificateInfo& info, X509* issuer, EVP_PKEY* issuer_key) {
  const Owned<EVP_PKEY> key(EVP_PKEY_Q_keygen(nullptr, nullptr, "EC", "P-256"));
  const Owned<X509> owned(X509_new());
  const Owned<BIO> certificate_pem(BIO_new(BIO_s_mem()));
  const Owned<BIO> key_pem(BIO_new(BIO_s_mem()));
  X509* certificate = owned.get();
  const bool is_authority = issuer == nullptr;
  const bool made =
      key && Describe(certificate, is_authority ? certificate : issuer, key.get(), info) &&
      (is_authority ? MarkAsAuthority(certificate) : MarkAsLeaf(certificate, issuer, info.hosts)) &&
      X509_sign(certificate, is_authority ? key.get() : issuer_key, EVP_sha256()) > 0 &&
      PEM_write_bio_X509(certificate_pem.get(), certificate) == 1 &&
      PEM_write_bio_PrivateKey(key_pem.get(), key.get(), nullptr, nullptr, 0, nullptr, nullptr) ==
          1;
  if (!made) return Fail("cannot make a certificate: {}", openssl::LastError());
  return KeyPair{openssl::Drain(certificate_pem.get()), openssl::Drain(key_pem.get())};
}

std::string TextOf(const ASN1_STRING* string) {
  return {reinterpret_cast<const char*>(ASN1_STRING_get0_data(string)),
          static_cast<size_t>(ASN1_STRING_length(string))};
}

std::string CommonNameOf(const X509* certificate) {
  const X509_NAME* subject = X509_get_subject_name(certificate);
  const int index = X509_NAME_get_index_by_NID(subject, NID_commonName, -1);
  return index < 0 ? "" : TextOf(X509_NAME_ENTRY_get_data(X509_NAME_get_entry(subject, index)));
}

std::vector<std::string> HostsOf(const X509* certificate) {
  auto* names = static_cast<GENERAL_NAMES*>(
      X509_get_ext_d2i(certificate, NID_subject_alt_name, nullptr, nullptr));
  std::vector<std::string> hosts;
  for (int i = 0; i < sk_GENERAL_NAME_num(names); ++i) {
    const GENERAL_NAME* name = sk_GENERAL_NAME_value(names, i);
    if (name->type == GEN_DNS) hosts.push_back(TextOf(name->d.dNSName));
    if (name->type != GEN_IPADD) continue;
    const std::string bytes = TextOf(name->d.iPAddress);
    if (bytes.size() != sizeof(in_addr) && bytes.size() != sizeof(in6_addr)) continue;
    const int family = bytes.size() == sizeof(in_addr) ? AF_INET : AF_INET6;
    std::array<char, INET6_ADDRSTRLEN> text{};
    hosts.emplace_back(inet_ntop(family, bytes.data(), text.data(), text.size()));
  }
  GENERAL_NAMES_free(names);
  return hosts;
}

}  // namespace

Result<KeyPair> CreateAuthority(const CertificateInfo& info) {
  return MakeKeyPair(info, nullptr, nullptr);
}

Result<KeyPair> IssueCertificate(const KeyPair& authority, const CertificateInfo& info) {
  const auto issuer = openssl::ReadCertificates(authority.certificate);
  if (!issuer) return Fail(issuer.error());
  const auto issuer_key = openssl::ReadKey(authority.key);
  if (!issuer_key) return Fail(issuer_key.error());
  return MakeKeyPair(info, issuer->front().get(), issuer_key->get());
}

Result<SigningRequest> CreateSigningRequest(const Subject& subject,
                                            const std::vector<std::string>& hosts) {
  const Owned<EVP_PKEY> key(EVP_PKEY_Q_keygen(nullptr, nullptr, "EC", "P-256"));
  const Owned<X509_REQ> request(X509_REQ_new());
  const Owned<BIO> request_pem(BIO_new(BIO_s_mem()));
  const Owned<BIO> key_pem(BIO_new(BIO_s_mem()));
  const bool made =
      key && request && SetSubject(request.get(), subject) && AskForHosts(request.get(), hosts) &&
      X509_REQ_set_pubkey(request.get(), key.get()) == 1 &&
      X509_REQ_sign(request.get(), key.get(), EVP_sha256()) > 0 &&
      PEM_write_bio_X509_REQ(request_pem.get(), request.get()) == 1 &&
      PEM_write_bio_PrivateKey(key_pem.get(), key.get(), nullptr, nullptr, 0, nullptr, nullptr) ==
          1;
  if (!made) return Fail("cannot make a signing request: {}", openssl::LastError());
  return SigningRequest{openssl::Drain(request_pem.get()), openssl::Drain(key_pem.get())};
}

Result<CertificateInfo> Inspect(const KeyPair& pair) {
  const auto chain = openssl::ReadCertificates(pair.certificate);
  if (!chain) return Fail(chain.error());
  const auto key = openssl::ReadKey(pair.key);
  if (!key) return Fail(key.error());
  const X509* certificate = chain->front().get();
  if (X509_check_private_key(certificate, key->get()) != 1) {
    return Fail("the key is not the certificate's: {}", openssl::LastError());
  }
  return CertificateInfo{.common_name = CommonNameOf(certificate),
                         .hosts = HostsOf(certificate),
                         .not_before = GetTime(X509_get0_notBefore(certificate)),
                         .not_after = GetTime(X509_get0_notAfter(certificate))};
}

bool IsSignedBy(std::string_view certificate, std::string_view authority) {
  const auto chain = openssl::ReadCertificates(certificate);
  const auto issuers = openssl::ReadCertificates(authority);
  if (!chain || !issuers) return false;
  const bool verified = std::ranges::any_of(*issuers, [&](const Owned<X509>& issuer) {
    return X509_verify(chain->front().get(), X509_get0_pubkey(issuer.get())) == 1;
  });
  ERR_clear_error();
  return verified;
}

}  // namespace berth::kube
