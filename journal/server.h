#pragma once

#include <filesystem>
#include <utility>

#include "journal/contact.h"
#include "journal/keys.h"
#include "kube/http/server_thread.h"

namespace berth::journal {

// Answers `berth history`, `berth usage` and the other replicas over TLS, on a thread of its own.
// Any pod can reach the port, and the API server's proxy doesn't say who calls, so a request must
// bring a random key: the readers', or for a copy that of this process's contact.
class Server {
 public:
  explicit Server(std::filesystem::path path) : path_(std::move(path)) {}

  Result<> Start(const kube::HostPort& address);
  void Stop() { server_.Stop(); }

  // Only once it has started.
  const Contact& contact() const { return contact_; }
  ReaderKey& reader_key() { return reader_key_; }

 private:
  kube::HttpResponse Answer(const kube::HttpRequest& http) const;
  kube::HttpResponse AnswerReader(std::string_view body) const;
  kube::HttpResponse AnswerReplica(std::string_view body) const;

  std::filesystem::path path_;
  Contact contact_;
  ReaderKey reader_key_;
  kube::ServerThread server_;
};

}  // namespace berth::journal
