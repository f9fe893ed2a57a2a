#include "api/codec/yaml_events.h"

#include <algorithm>
#include <optional>

#include <fmt/format.h>
#include <yaml.h>

#include "base/check.h"

namespace berth::codec {
namespace {

std::string TextOf(const yaml_char_t* text) {
  return text != nullptr ? reinterpret_cast<const char*>(text) : "";
}

bool IsTypedScalar(const yaml_event_t& event) {
  const std::string tag = TextOf(event.data.scalar.tag);
  if (tag.empty()) return event.data.scalar.style == YAML_PLAIN_SCALAR_STYLE;
  return std::ranges::any_of(
      std::initializer_list<const char*>{"bool", "float", "int", "null"},
      [&](const std::string& it) { return tag == "tag:yaml.org,2002:" + it; });
}

// Nothing for the bounds of a document, which has exactly one value.
std::optional<YamlEvent> Translate(const yaml_event_t& event) {
  using Type = YamlEvent::Type;
  const size_t line = event.start_mark.line + 1;
  const auto& data = event.data;
  switch (event.type) {
    case YAML_STREAM_START_EVENT:
    case YAML_DOCUMENT_START_EVENT:
    case YAML_DOCUMENT_END_EVENT:
      return std::nullopt;
    case YAML_SCALAR_EVENT:
      return YamlEvent{Type::kScalar, line, TextOf(data.scalar.anchor),
                       std::string(reinterpret_cast<char*>(data.scalar.value), data.scalar.length),
                       IsTypedScalar(event)};
    case YAML_ALIAS_EVENT:
      return YamlEvent{Type::kAlias, line, TextOf(data.alias.anchor)};
    case YAML_SEQUENCE_START_EVENT:
      return YamlEvent{Type::kList, line, TextOf(data.sequence_start.anchor)};
    case YAML_MAPPING_START_EVENT:
      return YamlEvent{Type::kMap, line, TextOf(data.mapping_start.anchor)};
    default:
      return YamlEvent{Type::kEnd, line};
  }
}

std::string_view LineAt(std::string_view text, size_t line) {
  for (; line > 1 && !text.empty(); --line) {
    text.remove_prefix(std::min(text.find('\n'), text.size() - 1) + 1);
  }
  return text.substr(0, text.find('\n'));
}

// What editors and web pages leave in a file, for which libyaml's words would be a riddle. It
// notices some only a line or two later.
std::optional<std::string_view> CommonSlipAt(std::string_view text, size_t line) {
  const auto unindented = [&](size_t number) {
    const std::string_view whole = LineAt(text, number);
    return whole.substr(std::min(whole.find_first_not_of(' '), whole.size()));
  };
  if (unindented(line).starts_with('\t')) return "indent with spaces, not tabs";
  if (unindented(line).starts_with("```")) return "remove the Markdown fence";
  for (size_t above = 0; above < std::min<size_t>(line, 3); ++above) {
    const std::string_view it = unindented(line - above);
    if (it.starts_with("//")) return "neither YAML nor JSON has // comments";
    if (it.starts_with("\u00A0") || it.find(":\u00A0") != std::string_view::npos) {
      return "here or just above, a no-break space stands where a plain one belongs";
    }
  }
  return std::nullopt;
}

}  // namespace

YamlEvents::YamlEvents(std::string_view text)
    : text_(text), parser_(std::make_unique<yaml_parser_t>()) {
  Check(yaml_parser_initialize(parser_.get()) != 0, "there is memory for a parser");
  yaml_parser_set_input_string(parser_.get(), reinterpret_cast<const unsigned char*>(text.data()),
                               text.size());
}

YamlEvents::~YamlEvents() { yaml_parser_delete(parser_.get()); }

YamlEvent YamlEvents::Next() {
  while (true) {
    yaml_event_t parsed;
    if (yaml_parser_parse(parser_.get(), &parsed) == 0) throw Fault();
    std::optional<YamlEvent> event = Translate(parsed);
    yaml_event_delete(&parsed);
    if (event) return std::move(*event);
  }
}

// libyaml's words are fixed, so they never show the content.
YamlFault YamlEvents::Fault() const {
  const yaml_parser_t& parser = *parser_;
  YamlFault fault{parser.problem_mark.line + 1,
                  parser.problem != nullptr ? parser.problem : "out of memory"};
  if (parser.error == YAML_READER_ERROR) {
    fault.line = std::ranges::count(text_.substr(0, parser.problem_offset), '\n') + 1;
    fault.cause += "; is the file saved as UTF-8?";
    return fault;
  }
  if (const auto slip = CommonSlipAt(text_, fault.line);
      slip && parser.error == YAML_SCANNER_ERROR) {
    fault.cause = *slip;
  } else if (parser.context != nullptr) {
    fault.cause += fmt::format(" {} from line {}", parser.context, parser.context_mark.line + 1);
  }
  if (parser.encoding != YAML_UTF8_ENCODING) fault.cause += "; if it is JSON, save it as UTF-8";
  return fault;
}

}  // namespace berth::codec
