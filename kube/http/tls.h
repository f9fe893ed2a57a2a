#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "base/result.h"
#include "kube/http/openssl.h"
#include "kube/http/x509.h"

namespace berth::kube {

// The settings that many TLS sessions share. Sessions may outlive it.
class TlsContext {
 public:
  // Trusts `authorities`, or the system's if that is empty. `certificate` may be empty.
  static Result<std::shared_ptr<TlsContext>> ForClient(std::string_view authorities, bool verify,
                                                       const KeyPair& certificate);
  static Result<std::shared_ptr<TlsContext>> ForServer(const KeyPair& certificate);

  // A server's that asks clients for a certificate, and refuses any that `authorities` didn't sign.
  static Result<std::shared_ptr<TlsContext>> ForMutualServer(const KeyPair& certificate,
                                                             std::string_view authorities);

 private:
  friend class TlsSession;

  explicit TlsContext(bool server);
  Result<> Trust(std::string_view authorities);
  Result<> Present(const KeyPair& certificate);

  openssl::Owned<SSL_CTX> context_;
};

// One end of TLS as a filter on bytes, with no I/O of its own. So sessions can be stacked, as an
// https proxy requires, and one read from the socket can yield many records.
class TlsSession {
 public:
  // A client accepts only a certificate for `server_name`, which may be an IP address.
  static Result<TlsSession> Create(const TlsContext& context, const std::string& server_name);

  // Takes bytes from the peer, advances the handshake, and appends any plain text to `plain`.
  Result<> Open(std::string_view sealed, std::string& plain);

  // The bytes to send: what the handshake has to say, and then `plain`, encrypted.
  Result<std::string> Seal(std::string_view plain);

  // Makes the next Seal, which must have no text, tell the peer that no more will come.
  void Shutdown();

  // Whom the other end's certificate names, if it presented one and that was verified.
  std::optional<Subject> PeerSubject() const;

  bool established() const;
  bool closed_by_peer() const;

 private:
  explicit TlsSession(SSL* session) : session_(session) {}

  openssl::Owned<SSL> session_;
};

}  // namespace berth::kube
