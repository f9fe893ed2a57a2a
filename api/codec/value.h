#pragma once

// Reading JSON. A decoder reads fields without checking each step: whatever is missing reads as
// its default, and whatever is wrong does too but is also recorded, with its path, in the
// Document. So one pass gives both a usable object and all of its errors.

#include <array>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "api/field_error.h"
#include "api/resources.h"
#include "api/string_map.h"
#include "base/clock.h"
#include "base/result.h"

namespace berth::codec {

class Document;

// A place in a Document, which may be absent. Cheap to copy; valid until the next Parse.
class Value {
 public:
  // Whether there is anything here. As in Kubernetes, null counts as absent.
  explicit operator bool() const;
  bool IsObject() const;
  bool IsArray() const;
  bool IsString() const;
  bool IsStrict() const;  // Its Document.

  // `key` must outlive the result, which a literal does.
  Value operator[](std::string_view key) const;
  std::vector<Value> Items() const;
  std::vector<std::pair<std::string_view, Value>> Fields() const;

  std::string_view View() const;
  std::string String(std::string_view fallback = {}) const;
  int64_t Integer(int64_t fallback = 0) const;
  bool Bool(bool fallback = false) const;
  std::vector<std::string> Strings() const;
  api::StringMap StringMap() const;
  std::optional<api::Quantity> Quantity() const;  // From a string or a number.
  api::ResourceList ResourceList() const;
  std::optional<berth::Time> Time() const;
  std::optional<berth::Duration> Duration() const;

  // Decodes each item of an array.
  template <typename Decoder>
  auto Map(Decoder decode) const {
    std::vector<decltype(decode(*this))> items;
    for (const Value item : Items()) items.push_back(decode(item));
    return items;
  }

  // The enumerator whose name is here; `names` are in the enum's order. The first is the default.
  template <typename Enum, size_t Size>
  Enum OneOf(const std::array<std::string_view, Size>& names) const {
    return static_cast<Enum>(IndexIn({names.begin(), names.end()}));
  }

  size_t IndexIn(const std::vector<std::string_view>& names) const;

  // Rules. Each records an error here if it is broken.
  Value Required() const;
  int64_t IntegerIn(int64_t min, int64_t max, int64_t fallback = 0) const;
  using NameRule = std::optional<std::string_view> (*)(std::string_view);
  std::string Name(NameRule rule) const;
  void AllowOnly(const std::vector<std::string_view>& keys) const;  // In strict documents only.
  void Invalid(std::string_view rule) const;  // Shows the value too: not for secrets.
  void Reject(std::string detail) const;
  void Warn(std::string detail) const;  // Allowed, but probably not what was meant.

  std::string Path() const;  // Searches the document, so it is for errors only.
  std::string Json() const;  // Minified; "null" if absent.

  // All that has been found wrong with the object being decoded.
  const api::FieldErrors& errors() const;

 private:
  friend class Document;
  struct Access;
  using Element = std::array<uintptr_t, 2>;  // A simdjson element, kept out of this header.

  Value(Document* document, Element element) : document_(document), element_(element) {}

  Document* document_;
  Element element_;               // If absent, the nearest ancestor that is there…
  std::string_view missing_key_;  // …and the first key that it lacks.
};

// Owns parsed JSON and the errors found in it. Reuse one to parse a stream without allocating.
class Document {
 public:
  // Users' files and admission requests are strict about unknown fields. What the API server has
  // stored is not, as it may come from a newer release's CRD.
  enum class Mode { kLenient, kStrict };

  explicit Document(Mode mode = Mode::kLenient);
  ~Document();
  Document(const Document&) = delete;
  Document& operator=(const Document&) = delete;

  // Replaces the content and the errors. `json` is copied.
  Result<Value> Parse(std::string_view json);

  const api::FieldErrors& errors() const { return errors_; }
  const api::FieldErrors& warnings() const { return warnings_; }

  // Turns to one object inside a list or an envelope: errors start afresh, with paths from there.
  Value Focus(Value object);

 private:
  friend class Value;
  struct Parser;

  Mode mode_;
  std::unique_ptr<Parser> parser_;
  Value::Element root_{};
  api::FieldErrors errors_;
  api::FieldErrors warnings_;
};

// Each kind's header in this folder declares its specialisation.
template <typename T>
T Decode(Value object);

// For a kind that declares its fields: see fields.h, which defines it. It is declared here so that
// a template which calls Decode finds both, whatever was included before that.
class Fields;
template <typename T>
concept Described = requires(Fields& fields, T& object) { Describe(fields, object); };
template <Described T>
T Decode(Value object);

}  // namespace berth::codec
