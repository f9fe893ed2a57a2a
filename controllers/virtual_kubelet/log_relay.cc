#include "controllers/virtual_kubelet/log_relay.h"

#include "controllers/virtual_kubelet/log_backlog.h"
#include "controllers/virtual_kubelet/twin_call.h"
#include "kube/http/task_group.h"

namespace berth::virtual_kubelet {
namespace {

constexpr kube::HttpLimits kLogLimits{
    .timeout = kLongestLog, .max_bytes = 64 << 10, .whole_lines = false};

// Between the task that reads from the peer and the one that writes to the caller.
struct LogPipe {
  explicit LogPipe(size_t& unread_of_all) : backlog(unread_of_all) {}

  LogBacklog backlog;
  bool begun = false;
  std::optional<Result<>> end;
  kube::Signal changed;
};

kube::Task<> FetchLog(kube::HttpClient* http, const kube::HttpRequest* request, LogPipe* pipe) {
  bool overflowed = false;
  const kube::LineHandler collect = [pipe, &overflowed](std::string_view bytes) {
    pipe->begun = true;
    overflowed = !pipe->backlog.Add(bytes);
    pipe->changed.Notify();
    return !overflowed;
  };
  const kube::HttpLimits limits = kLogLimits;
  const Result<kube::HttpResponse> response = co_await http->Send(request, limits, collect);
  if (!response || overflowed) {
    pipe->end.emplace(Fail("the connection to the peer failed"));
  } else if (!response->ok()) {
    pipe->end.emplace(Fail("{}", DescribeRefusal(*response)));
  } else {
    pipe->end.emplace();
  }
  pipe->changed.Notify();
}

kube::Task<> DeliverLog(LogPipe* pipe, kube::Exchange* exchange) {
  while (!pipe->end || !pipe->backlog.empty()) {
    std::string text = pipe->backlog.Take();
    // As from a kubelet, the status comes at once, though the container may long be silent.
    const bool status_due = pipe->begun && !exchange->streaming();
    if (text.empty() && !status_due) {
      co_await pipe->changed.Wait();
      continue;
    }
    const Result<> sent = co_await exchange->Stream(std::move(text));
    if (!sent) co_return;
  }
  if (pipe->end->has_value()) {
    co_await exchange->EndStream();
  } else if (!exchange->streaming()) {
    // With this status, kubectl shows the text as it is.
    co_await exchange->Respond(400, pipe->end->error().message);
  }
}

kube::Task<> CancelAfter(kube::Task<> task, kube::TaskGroup* group) {
  co_await std::move(task);
  group->Cancel();
}

}  // namespace

kube::Task<> RelayLog(kube::Loop* loop, kube::ClientConfig peer, std::string twin_name,
                      std::string query, kube::Exchange* exchange, size_t* unread_of_all) {
  const Result<TwinCall> call = TwinCall::To(peer, twin_name, "log", query);
  if (!call) co_return co_await exchange->Respond(500, call.error().message);
  LogPipe pipe(*unread_of_all);
  kube::TaskGroup tasks(*loop);
  tasks.Spawn(FetchLog(call->http.get(), &call->request, &pipe));
  tasks.Spawn(CancelAfter(DeliverLog(&pipe, exchange), &tasks));
  tasks.Spawn(CancelAfter(exchange->WaitForHangUp(), &tasks));
  co_await tasks.Join();
}

}  // namespace berth::virtual_kubelet
