#include "e2e/playground/audit_log.h"

#include "api/codec/value.h"
#include "base/file.h"

namespace berth::lab {
namespace {

constexpr std::string_view kAuditPolicyFile = "policy.yaml";
constexpr std::string_view kAuditLogFile = "audit.log";

constexpr std::string_view kAuditPolicy = R"(
apiVersion: audit.k8s.io/v1
kind: Policy
omitStages: [RequestReceived]
rules:
- level: Metadata
  userGroups: ["system:serviceaccounts"]
  verbs: [create, update, patch, delete, deletecollection]
)";

std::string AuditedResource(codec::Value entry) {
  const std::string resource = entry["objectRef"]["resource"].String();
  const std::string subresource = entry["objectRef"]["subresource"].String();
  return subresource.empty() ? resource : resource + "/" + subresource;
}

}  // namespace

Result<std::unique_ptr<AuditLog>> AuditLog::Create() {
  auto files = Scratch::Create();
  if (!files) return Fail(files.error());
  const auto written = (*files)->Write(kAuditPolicyFile, kAuditPolicy);
  if (!written) return Fail(written.error());
  return std::unique_ptr<AuditLog>(new AuditLog(std::move(*files)));
}

Arguments AuditLog::ApiServerFlags() const {
  return {"--audit-policy-file=" + (*files_ / kAuditPolicyFile).string(),
          "--audit-log-path=" + (*files_ / kAuditLogFile).string()};
}

Result<AuditLog::Writes> AuditLog::TakeWrites() {
  const Result<std::string> log = ReadFile(*files_ / kAuditLogFile);
  if (!log) return Fail(log.error());

  Writes writes;
  codec::Document document;
  // A line without its end is still being written.
  for (size_t end = 0; (end = log->find('\n', bytes_taken_)) != std::string::npos;) {
    const auto entry = document.Parse(log->substr(bytes_taken_, end - bytes_taken_));
    if (!entry) return Fail("an entry of the audit log is {}", entry.error().message);
    ++writes[AuditedResource(*entry)];
    bytes_taken_ = end + 1;
  }
  return writes;
}

}  // namespace berth::lab
