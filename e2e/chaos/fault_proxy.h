#pragma once

#include <atomic>
#include <list>
#include <memory>
#include <optional>
#include <random>
#include <string>

#include "e2e/lab/control_plane.h"
#include "kube/http/connection.h"
#include "kube/http/loop_thread.h"
#include "kube/http/message.h"

namespace berth::chaos {

// A loopback proxy before a real API server, which spoils requests on demand. It has the server's
// own certificate, and never makes up a success. Any thread may call it.
class FaultProxy {
 public:
  // What befalls a share of the requests.
  enum class Mishap {
    kNone,
    kTooManyRequests,
    kServerError,
    kLostReply,  // The server acts, and the connection is then cut.
  };

  static Result<std::unique_ptr<FaultProxy>> Start(const lab::ControlPlane& cluster);

  // The text of a kubeconfig that leads through the proxy.
  std::string KubeconfigWith(std::string_view token, std::string_view ns = {}) const;

  void Inflict(Mishap mishap) { mishap_ = mishap; }

  // These two befall the connections that are open now. A silent one stays open, and is never
  // heard from again.
  void Cut();
  void Silence();

  int64_t spoilt() const { return spoilt_; }  // Requests and connections so far.

 private:
  struct Session {
    std::unique_ptr<kube::Connection> client;
    std::unique_ptr<kube::Connection> server;
    bool silent = false;
    bool loses_reply = false;
  };

  explicit FaultProxy(const lab::ControlPlane& cluster) : cluster_(cluster) {}
  kube::Task<> Run();
  kube::Task<> Accept();
  kube::Task<> Serve(std::unique_ptr<kube::Connection> client);
  kube::Task<Result<>> Open(Session* session);
  kube::Task<> PassRequests(std::shared_ptr<Session> session, kube::TaskGroup* both);
  static kube::Task<> PassReplies(std::shared_ptr<Session> session, kube::TaskGroup* both);
  kube::Task<Result<>> Pass(Session* session, kube::HttpRequest request);
  void ForEachSession(void (*spoil)(Session&));

  const lab::ControlPlane& cluster_;
  kube::Url server_;
  std::shared_ptr<kube::TlsContext> as_server_;
  std::shared_ptr<kube::TlsContext> as_client_;
  std::atomic<Mishap> mishap_ = Mishap::kNone;
  std::atomic<int64_t> spoilt_ = 0;
  std::minstd_rand random_;
  std::list<std::weak_ptr<Session>> sessions_;
  uint16_t port_ = 0;
  kube::Loop loop_;
  std::unique_ptr<kube::Listener> listener_;
  kube::TaskGroup tasks_{loop_};
  std::optional<kube::LoopThread> thread_;
};

}  // namespace berth::chaos
