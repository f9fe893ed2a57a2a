#include "kube/client/exec_plugin.h"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <system_error>

#include "api/codec/value.h"
#include "base/text.h"
#include "kube/client/kubeconfig.h"
#include "kube/http/loop.h"

namespace berth::kube {
namespace {

constexpr size_t kMaxPluginOutput = 1 << 20;

std::vector<char*> NullTerminated(std::vector<std::string>& strings) {
  std::vector<char*> pointers;
  pointers.reserve(strings.size() + 1);
  for (std::string& string : strings) pointers.push_back(string.data());
  pointers.push_back(nullptr);
  return pointers;
}

std::vector<std::string> PluginEnvironment(const ExecPlugin& plugin, bool interactive) {
  api::StringMap variables = ProcessEnvironment();
  for (const auto& [name, value] : plugin.environment) variables[name] = value;
  variables["KUBERNETES_EXEC_INFO"] =
      fmt::format(R"({{"apiVersion":"{}","kind":"ExecCredential","spec":{{"interactive":{}{}}}}})",
                  plugin.api_version, interactive,
                  plugin.cluster_json.empty() ? "" : R"(,"cluster":)" + plugin.cluster_json);
  std::vector<std::string> assignments;
  for (const auto& [name, value] : variables) assignments.push_back(name + "=" + value);
  return assignments;
}

// A running plugin, which does not outlive this object.
class PluginProcess {
 public:
  ~PluginProcess() {
    if (output_ >= 0) close(output_);
    if (pid_ == 0) return;
    kill(pid_, SIGKILL);
    waitpid(pid_, nullptr, 0);
  }

  std::error_code Start(const ExecPlugin& plugin, bool interactive) {
    std::array<int, 2> ends{};
    if (pipe2(ends.data(), O_CLOEXEC) != 0) return {errno, std::generic_category()};
    output_ = ends[0];
    fcntl(output_, F_SETFL, O_NONBLOCK);

    std::vector<std::string> command = plugin.arguments;
    command.insert(command.begin(), plugin.command);
    std::vector<std::string> environment = PluginEnvironment(plugin, interactive);
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO);
    if (!interactive) {
      posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    }
    const int error =
        posix_spawnp(&pid_, plugin.command.c_str(), &actions, nullptr,
                     NullTerminated(command).data(), NullTerminated(environment).data());
    posix_spawn_file_actions_destroy(&actions);
    close(ends[1]);
    if (error != 0) pid_ = 0;
    return {error, std::generic_category()};
  }

  // Waits for the exit rather than the end of the output, which a browser that the plugin started
  // may hold open.
  Task<Result<std::string>> Output(Duration patience) {
    constexpr Duration kPollPeriod = std::chrono::milliseconds(10);
    const Time deadline = Now() + patience;
    std::string text;
    while (Now() < deadline) {
      int status = 0;
      if (waitpid(pid_, &status, WNOHANG) != 0) pid_ = 0;
      ReadAvailable(text);
      if (text.size() > kMaxPluginOutput) co_return Fail("it printed more than 1 MiB");
      if (pid_ != 0) {
        co_await Sleep(kPollPeriod);
        continue;
      }
      if (WIFSIGNALED(status)) co_return Fail("it was ended by signal {}", WTERMSIG(status));
      if (status != 0) co_return Fail("it exited with code {}", WEXITSTATUS(status));
      co_return text;
    }
    co_return Fail("it did not finish within {} seconds", Seconds(patience));
  }

 private:
  void ReadAvailable(std::string& text) const {
    std::array<char, 4096> buffer{};
    while (text.size() <= kMaxPluginOutput) {
      const ssize_t size = read(output_, buffer.data(), buffer.size());
      if (size <= 0) return;
      text.append(buffer.data(), size);
    }
  }

  pid_t pid_ = 0;
  int output_ = -1;
};

Result<Credential> ParseExecCredential(const ExecPlugin& plugin, const std::string& output) {
  codec::Document document;
  const Result<codec::Value> root = document.Parse(output);
  if (!root) return Fail("its output is {}", root.error().message);
  if ((*root)["apiVersion"].View() != plugin.api_version ||
      (*root)["kind"].View() != "ExecCredential") {
    return Fail("its output is not an ExecCredential of {}", plugin.api_version);
  }
  const codec::Value status = (*root)["status"];
  Credential credential{
      .token = status["token"].String(),
      .certificate = {status["clientCertificateData"].String(), status["clientKeyData"].String()},
      .expires = status["expirationTimestamp"].Time()};
  if (!document.errors().empty()) {
    return Fail("{} in its output is not valid", document.errors().front().path);
  }
  if (credential.token.empty() && credential.certificate == KeyPair()) {
    return Fail("its output has neither a token nor a certificate");
  }
  return credential;
}

}  // namespace

Task<Result<Credential>> RunExecPlugin(const ExecPlugin* plugin) {
  const auto fail = [plugin](std::string_view cause) {
    return Fail("credential plugin {}: {}", Quote(plugin->command), cause);
  };
  const bool interactive =
      plugin->interactive != ExecPlugin::Interactive::kNever && isatty(STDIN_FILENO) == 1;
  if (plugin->interactive == ExecPlugin::Interactive::kAlways && !interactive) {
    co_return fail("its interactiveMode is Always, but standard input is not a terminal");
  }

  PluginProcess process;
  if (const std::error_code error = process.Start(*plugin, interactive)) {
    const std::string hint = Printable(Trim(plugin->install_hint));
    co_return fail(hint.empty() ? error.message() : error.message() + ". " + hint);
  }
  const Result<std::string> output =
      co_await process.Output(std::chrono::minutes(interactive ? 5 : 1));
  if (!output) co_return fail(output.error().message);
  Result<Credential> credential = ParseExecCredential(*plugin, *output);
  if (!credential) co_return fail(credential.error().message);
  co_return credential;
}

}  // namespace berth::kube
