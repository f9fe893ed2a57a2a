#include "cli/validate.h"

#include <algorithm>

#include <nlohmann/json.hpp>

#include "api/codec/object_file.h"
#include "api/codec/titus.h"
#include "api/codec/value.h"
#include "base/text.h"
#include "cli/manifests.h"
#include "cli/output/structured.h"
#include "cli/validation/judgement.h"
#include "scheduler/config/configuration.h"
#include "webhooks/past_window.h"
#include "webhooks/validators.h"

namespace berth::cli {
namespace {

// About one object, or about a file that gave none.
struct Finding {
  std::string file;
  int line = 0;
  std::string kind;
  std::string name;
  bool checked = true;
  api::FieldErrors errors;
  api::FieldErrors warnings;
  nlohmann::json titus;

  std::string_view Verdict() const {
    if (!errors.empty()) return "invalid";
    return checked ? "valid" : "skipped";
  }
};

Finding CheckManifest(const std::string& file, const codec::FiledObject& manifest) {
  const std::string json = manifest.Json();
  codec::Document document(codec::Document::Mode::kStrict);
  const codec::Value object = document.Parse(json).value();
  Finding finding{.file = file, .line = manifest.line, .kind = object["kind"].String()};
  finding.name = object["metadata"]["name"].String(object["metadata"]["generateName"].View());
  if (scheduler::IsConfiguration(object)) {
    scheduler::ValidateConfiguration(object);
    finding.errors = document.errors();
    finding.warnings = document.warnings();
  } else {
    const Judgement judgement = JudgeManifest(json);
    finding.checked = judgement.checked;
    finding.errors = judgement.errors;
    if (finding.errors.empty()) {
      webhooks::CheckWindowIsNotOver(document.Focus(object), std::nullopt, Now());
      finding.errors = document.errors();
    }
    finding.warnings = judgement.warnings;
    if (const auto pod = webhooks::PodIn(object)) finding.titus = codec::DecodeTitus(*pod);
  }
  return finding;
}

std::vector<Finding> CheckText(const std::string& file, std::string_view text) {
  std::vector<Finding> findings;
  const Result<> read = codec::ForEachManifest(text, [&](const codec::FiledObject& manifest) {
    findings.push_back(CheckManifest(file, manifest));
  });
  if (!read) return {{.file = file, .errors = {{"", read.error().message}}}};
  return findings;
}

void PrintText(const Finding& finding, std::ostream& out, std::ostream& err) {
  std::string subject = finding.file;
  if (finding.line != 0) subject += fmt::format(":{}", finding.line);
  if (!finding.kind.empty()) subject += ": " + finding.kind;
  if (!finding.name.empty()) subject += " " + finding.name;
  (finding.errors.empty() ? out : err)
      << Printable(subject) << ": " << finding.Verdict()
      << (finding.Verdict() == "skipped" ? ", as Berth has no rules for this kind\n" : "\n")
      << std::flush;
  for (const api::FieldError& error : finding.errors) err << "  " << error.ToString() << '\n';
  for (const api::FieldError& warning : finding.warnings) {
    err << "  warning: " << warning.ToString() << '\n';
  }
}

void PrintJson(const std::vector<Finding>& findings, bool valid, std::ostream& out) {
  const auto encode = [](const api::FieldErrors& errors) {
    auto list = nlohmann::ordered_json::array();
    for (const auto& [path, detail] : errors)
      list.push_back({{"field", path}, {"message", detail}});
    return list;
  };
  auto objects = nlohmann::ordered_json::array();
  for (const Finding& finding : findings) {
    objects.push_back({{"file", finding.file},
                       {"line", finding.line},
                       {"kind", finding.kind},
                       {"name", finding.name},
                       {"verdict", finding.Verdict()},
                       {"errors", encode(finding.errors)},
                       {"warnings", encode(finding.warnings)}});
    if (!finding.titus.is_null()) objects.back()["titus"] = finding.titus;
  }
  PrintStructured({{"valid", valid}, {"objects", std::move(objects)}}, "json", out);
}

}  // namespace

ExitCode Validate(const ValidateOptions& options, std::ostream& out, std::ostream& err) {
  std::vector<Finding> findings;
  bool all_read = true;
  const auto report_unread = [&](const Error& error) {
    err << "berth validate: " << error.message << '\n';
    all_read = false;
  };
  for (const std::string& path : options.paths) {
    const auto files = ExpandPath(path).or_else(report_unread);
    for (const std::string& file : files.value_or(std::vector<std::string>())) {
      if (const auto text = ReadInput(file).or_else(report_unread)) {
        std::ranges::move(CheckText(file, *text), std::back_inserter(findings));
      }
    }
  }
  if (findings.empty() && all_read) {
    findings.push_back(
        {.file = Join(options.paths, ", "), .errors = {{"", "there is no object in it"}}});
  }

  const bool valid =
      all_read && std::ranges::all_of(findings, &api::FieldErrors::empty, &Finding::errors);
  if (options.output == "json") {
    PrintJson(findings, valid, out);
  } else {
    for (const Finding& finding : findings) PrintText(finding, out, err);
  }
  if (!all_read) return ExitCode::kWrongCall;
  return valid ? ExitCode::kSuccess : ExitCode::kFailure;
}

}  // namespace berth::cli
