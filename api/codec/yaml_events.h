#pragma once

#include <memory>
#include <string>
#include <string_view>

struct yaml_parser_s;  // NOLINT(readability-identifier-naming): libyaml names it.

namespace berth::codec {

// What is wrong with a file's YAML. Only YamlToJson sees it, and makes a Result of it.
struct YamlFault {
  size_t line;
  std::string cause;
};

struct YamlEvent {
  enum class Type { kScalar, kAlias, kList, kMap, kEnd };

  Type type = Type::kEnd;  // Of a list, of a map or of the file.
  size_t line = 0;
  std::string anchor;  // That it defines, or that an alias names.
  std::string text;    // Of a scalar.
  bool typed = false;  // Whether a scalar may be something other than a string.
};

// A file's values in order, document after document. The parser is libyaml, of which kubectl's is
// a port, so the two agree on syntax.
class YamlEvents {
 public:
  // `text` must outlive this.
  explicit YamlEvents(std::string_view text);
  ~YamlEvents();

  // Throws a YamlFault.
  YamlEvent Next();

 private:
  YamlFault Fault() const;

  std::string_view text_;
  std::unique_ptr<yaml_parser_s> parser_;
};

}  // namespace berth::codec
