#include "cli/cluster.h"

#include "base/text.h"

namespace berth::cli {
namespace {

void IgnoreReply(const std::string& /*reply*/) {}

}  // namespace

Result<Cluster> Cluster::Connect(kube::Loop& loop, const kube::ConfigSource& source) {
  auto client = kube::LoadConfig(source).and_then(kube::Client::For);
  if (!client) return Fail(client.error());
  return Cluster(loop, std::move(*client), source.context);
}

Result<> Cluster::Read(const kube::Target& object, const Reader& read) {
  codec::Document document;
  return Finish(object, client_->Get(object))
      .and_then([&](const std::string& body) { return document.Parse(body); })
      .map(read);
}

Result<> Cluster::ForEach(const kube::Target& collection, const Reader& read) {
  return Finish(collection, client_->List(collection, read)).map(IgnoreReply);
}

Result<> Cluster::Create(const kube::Target& collection, std::string body) {
  return Post(collection, std::move(body)).map(IgnoreReply);
}

Result<std::string> Cluster::Post(const kube::Target& target, std::string body) {
  return Finish(target, client_->Create(target, std::move(body)));
}

Result<> Cluster::Patch(const kube::Target& object, kube::PatchType type, std::string body) {
  return Finish(object, client_->Patch(object, type, std::move(body))).map(IgnoreReply);
}

Result<> Cluster::Delete(const kube::Target& object) {
  const Result<std::string> reply = Finish(object, client_->Delete(object));
  if (!reply && reply.error().code == kube::kNotFound) return {};
  return reply.map(IgnoreReply);
}

Result<> Cluster::Await(const std::function<Result<bool>()>& done, Duration patience,
                        const std::string& complaint) {
  const Time deadline = Now() + patience;
  while (true) {
    const Result<bool> answer = done();
    if (!answer) return Fail(answer.error());
    if (*answer) return {};
    if (Now() >= deadline) return Fail("after {}s, {}", Seconds(patience), complaint);
    loop_->Run(kube::Sleep(std::chrono::milliseconds(100)));
  }
}

Result<std::string> Cluster::Finish(const kube::Target& target, kube::Client::Reply request) {
  return loop_->Run(std::move(request)).map_error([&](const Error& error) {
    const std::string context = context_.empty() ? "" : "context " + Printable(context_) + ": ";
    const std::string path = target.ToString().value_or("");
    return Error{fmt::format("{}{}: {}", context, Split(path, '?')[0], error.message), error.code};
  });
}

}  // namespace berth::cli
