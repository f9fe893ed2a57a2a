#pragma once

#include <functional>
#include <memory>
#include <string>

#include "base/result.h"
#include "kube/client/client.h"
#include "kube/client/kubeconfig.h"
#include "kube/http/loop.h"

namespace berth::cli {

// A cluster as a command uses it: every call blocks, and a failure names the context and the
// object.
class Cluster {
 public:
  using Reader = std::function<void(codec::Value object)>;

  static Result<Cluster> Connect(kube::Loop& loop, const kube::ConfigSource& source);

  kube::Client& client() { return *client_; }
  const kube::ClientConfig& config() const { return client_->config(); }
  // The context's namespace, or else "default".
  std::string ns() const { return config().ns.empty() ? "default" : config().ns; }

  Result<> Read(const kube::Target& object, const Reader& read);
  Result<> ForEach(const kube::Target& collection, const Reader& read);
  Result<> Create(const kube::Target& collection, std::string body);
  Result<std::string> Post(const kube::Target& target, std::string body);  // Gives the reply.
  Result<> Patch(const kube::Target& object, kube::PatchType type, std::string body);
  Result<> Delete(const kube::Target& object);  // It is no failure if there is none.

  // Asks until `done` says yes, fails, or `patience` runs out, which fails with `complaint`.
  Result<> Await(const std::function<Result<bool>()>& done, Duration patience,
                 const std::string& complaint);

 private:
  Cluster(kube::Loop& loop, std::unique_ptr<kube::Client> client, std::string context)
      : loop_(&loop), client_(std::move(client)), context_(std::move(context)) {}
  Result<std::string> Finish(const kube::Target& target, kube::Client::Reply request);

  kube::Loop* loop_;
  std::unique_ptr<kube::Client> client_;
  std::string context_;
};

}  // namespace berth::cli
