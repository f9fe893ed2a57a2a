#include "journal/journal.h"

#include <thread>

#include <nlohmann/json.hpp>
#include <spdlog/spdlog.h>

#include "api/codec/meta.h"
#include "api/offloading.h"
#include "journal/follower.h"
#include "journal/server.h"
#include "journal/writer.h"

namespace berth::journal {
namespace {

std::string EncodeAccess(const Contact& leader, const std::string& key,
                         const std::filesystem::path& file) {
  std::error_code ignored;
  const nlohmann::json secret = {{"apiVersion", "v1"},
                                 {"kind", "Secret"},
                                 {"metadata", {{"name", kAccessSecret}}},
                                 {"stringData",
                                  {{"pod", leader.pod},
                                   {"port", std::to_string(leader.port)},
                                   {"file", absolute(file, ignored).string()},
                                   {"key", key}}}};
  return codec::Dump(secret);
}

}  // namespace

Journal::Journal(kube::Manager& manager, Options options)
    : manager_(manager), options_(std::move(options)) {
  if (options_.file.empty()) return;
  manager.AddService(*this);
  manager.WhileLeading(Lead());
}

Journal::~Journal() = default;

Result<> Journal::Start() {
  writer_ = std::make_unique<Writer>(backlog_, options_.file, options_.retention);
  ShowHealth();
  if (options_.address) {
    if (Result<> serving = Serve(); !serving) return serving;
  }
  thread_.emplace(loop_, KeepFile());
  return {};
}

void Journal::Stop() {
  if (!thread_) return;
  thread_.reset();
  writer_->Flush();
  ShowHealth();
  const bool is_followed = has_led_ && follower_ && follower_->HasCompany();
  // The Lease is free by now, so nothing waits while the others fetch that last batch.
  if (is_followed) std::this_thread::sleep_for(2 * Follower::kInterval);
  if (server_) server_->Stop();
}

// The manager asks only once the caches have synced, which is after Start.
Result<> Journal::Ready() const { return follower_ ? follower_->CaughtUp() : Result<>(); }

Result<> Journal::Serve() {
  auto client = kube::Client::For(manager_.client().config());
  if (!client) return Fail(client.error());
  client_ = std::move(*client);
  server_ = std::make_unique<Server>(options_.file);
  return server_->Start(*options_.address).map([this] {
    follower_ = std::make_unique<Follower>(loop_, *client_, manager_.metrics(),
                                           manager_.options().ns, options_, server_->contact());
  });
}

kube::Task<> Journal::KeepFile() {
  kube::TaskGroup tasks(loop_);
  tasks.Spawn(KeepFlushing());
  if (follower_) tasks.Spawn(follower_->Run());
  co_await tasks.Join();
}

// It waits for the disk, so it needs a loop other than the main one.
kube::Task<> Journal::KeepFlushing() {
  while (true) {
    co_await kube::Sleep(std::chrono::seconds(1));
    writer_->Flush();
    ShowHealth();
  }
}

// A leader that serves its journal publishes a new key for readers every five minutes.
kube::Task<> Journal::Lead() {
  has_led_ = true;
  backlog_.Begin();
  if (!server_) co_return;
  const kube::Target target(api::kSecretKind, manager_.options().ns, kAccessSecret);
  while (true) {
    const std::string secret =
        EncodeAccess(server_->contact(), server_->reader_key().Rotate(), options_.file);
    const Result<std::string> reply =
        co_await manager_.client().Patch(target, kube::PatchType::kApply, secret);
    if (!reply) spdlog::warn("cannot publish the journal's key: {}", reply.error().message);
    const Duration pause = std::chrono::seconds(reply ? 300 : 10);
    co_await kube::Sleep(pause);
  }
}

void Journal::ShowHealth() {
  kube::Metrics& metrics = manager_.metrics();
  const auto count = [&metrics](const char* result, int64_t total) {
    prometheus::Counter& counter =
        metrics.Counter("berth_journal_records_total", "Records for the journal, by their fate.",
                        {{"result", result}});
    counter.Increment(static_cast<double>(total) - counter.Value());
  };
  const Writer::Health& health = writer_->health();
  count("written", health.written);
  count("dropped", backlog_.dropped());
  metrics.Gauge("berth_journal_failing", "1 while the journal cannot be written.")
      .Set(health.failing ? 1 : 0);
  metrics.Gauge("berth_journal_bytes", "What the journal's records take.")
      .Set(static_cast<double>(health.bytes));
}

}  // namespace berth::journal
