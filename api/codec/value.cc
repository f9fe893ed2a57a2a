#include "api/codec/value.h"

#include <algorithm>
#include <bit>
#include <cmath>

#include <simdjson.h>

#include "api/time.h"
#include "base/text.h"

namespace berth::codec {

namespace dom = simdjson::dom;

struct Document::Parser {
  dom::parser simdjson;
  size_t searches = 0;  // For the paths of the current object's errors and warnings.
};

struct Value::Access {
  static dom::element Unwrap(Element element) { return std::bit_cast<dom::element>(element); }
  static Element Wrap(dom::element element) { return std::bit_cast<Element>(element); }

  // Nothing if absent or of another type; the latter is an error.
  template <typename T>
  static std::optional<T> As(const Value& value, std::string_view type) {
    if (!value) return std::nullopt;
    T result{};
    if (Unwrap(value.element_).get(result) == simdjson::SUCCESS) return result;
    value.Invalid(fmt::format("must be {}", type));
    return std::nullopt;
  }

  // As for the API server, 3.0 and 3e0 are whole numbers too.
  static std::optional<int64_t> AsInteger(const Value& value) {
    if (value && Unwrap(value.element_).type() == dom::element_type::DOUBLE) {
      const double number{Unwrap(value.element_)};
      if (number == std::trunc(number) && std::abs(number) < 0x1p63) {
        return static_cast<int64_t>(number);
      }
    }
    return As<int64_t>(value, "a whole number");
  }

  template <typename T>
  static std::optional<T> Checked(const Value& value, Result<T> parsed) {
    if (parsed) return *parsed;
    value.Invalid(parsed.error().message);
    return std::nullopt;
  }

  static void Record(const Value& value, std::string detail, api::FieldErrors& list) {
    // Each costs a search for its path, so a document full of errors must not go on for ever.
    constexpr size_t kMost = 1000;
    if (list.size() >= kMost) return;
    if (++value.document_->parser_->searches > 3 * kMost && !list.empty()) return;
    api::FieldError error{value.Path(), std::move(detail)};
    if (std::ranges::find(list, error) == list.end()) list.push_back(std::move(error));
  }

  // The path from `from` down to `target`, with a dot before each key.
  static std::optional<std::string> Search(dom::element from, Element target) {
    if (Wrap(from) == target) return "";
    if (from.is_object()) {
      for (const auto [key, child] : dom::object(from)) {
        const std::optional<std::string> rest = Search(child, target);
        if (!rest) continue;
        const bool plain = key.find_first_of("./") == std::string_view::npos;
        return (plain ? "." + Printable(key) : "[" + Printable(key) + "]") + *rest;
      }
    } else if (from.is_array()) {
      size_t index = 0;
      for (const dom::element child : dom::array(from)) {
        if (const auto rest = Search(child, target)) return fmt::format("[{}]{}", index, *rest);
        ++index;
      }
    }
    return std::nullopt;
  }
};

Document::Document(Mode mode) : mode_(mode), parser_(std::make_unique<Parser>()) {}
Document::~Document() = default;

Result<Value> Document::Parse(std::string_view json) {
  errors_.clear();
  warnings_.clear();
  parser_->searches = 0;
  if (json.empty()) return Fail("not valid JSON: it is empty");
  dom::element root;
  if (const auto error = parser_->simdjson.parse(json.data(), json.size()).get(root)) {
    return Fail("not valid JSON: {}", simdjson::error_message(error));
  }
  root_ = Value::Access::Wrap(root);
  return Value(this, root_);
}

Value Document::Focus(Value object) {
  errors_.clear();
  warnings_.clear();
  parser_->searches = 0;
  root_ = object.element_;
  return object;
}

Value::operator bool() const {
  return missing_key_.data() == nullptr && !Access::Unwrap(element_).is_null();
}
bool Value::IsObject() const { return *this && Access::Unwrap(element_).is_object(); }
bool Value::IsArray() const { return *this && Access::Unwrap(element_).is_array(); }
bool Value::IsString() const { return *this && Access::Unwrap(element_).is_string(); }
bool Value::IsStrict() const { return document_->mode_ == Document::Mode::kStrict; }

Value Value::operator[](std::string_view key) const {
  const auto object = Access::As<dom::object>(*this, "a map");
  if (dom::element child; object && object->at_key(key).get(child) == simdjson::SUCCESS) {
    return {document_, Access::Wrap(child)};
  }
  Value absent = *this;
  if (missing_key_.data() == nullptr) absent.missing_key_ = key;
  return absent;
}

std::vector<Value> Value::Items() const {
  std::vector<Value> items;
  if (const auto array = Access::As<dom::array>(*this, "a list")) {
    items.reserve(array->size());
    for (const dom::element item : *array) items.push_back(Value(document_, Access::Wrap(item)));
  }
  return items;
}

std::vector<std::pair<std::string_view, Value>> Value::Fields() const {
  std::vector<std::pair<std::string_view, Value>> fields;
  if (const auto object = Access::As<dom::object>(*this, "a map")) {
    fields.reserve(object->size());
    for (const auto [key, item] : *object) {
      fields.emplace_back(key, Value(document_, Access::Wrap(item)));
    }
  }
  return fields;
}

std::string_view Value::View() const {
  return Access::As<std::string_view>(*this, "a string, so put it in quotes").value_or("");
}

std::string Value::String(std::string_view fallback) const {
  return std::string(*this ? View() : fallback);
}

int64_t Value::Integer(int64_t fallback) const {
  return Access::AsInteger(*this).value_or(fallback);
}

bool Value::Bool(bool fallback) const {
  return Access::As<bool>(*this, "true or false").value_or(fallback);
}

std::vector<std::string> Value::Strings() const {
  return Map([](Value item) { return item.String(); });
}

api::StringMap Value::StringMap() const {
  const auto fields = Fields();
  api::StringMap map;
  map.reserve(fields.size());
  for (const auto& [key, value] : fields) map.emplace(key, value.View());
  return map;
}

std::optional<api::Quantity> Value::Quantity() const {
  if (!*this) return std::nullopt;
  return Access::Checked(
      *this, IsString() ? api::Quantity::Parse(Trim(View())) : api::Quantity::Parse(Json()));
}

api::ResourceList Value::ResourceList() const {
  api::ResourceList list;
  for (const auto& [name, value] : Fields()) {
    if (const auto quantity = value.Quantity()) list.emplace(name, *quantity);
  }
  return list;
}

std::optional<Time> Value::Time() const {
  if (!*this) return std::nullopt;
  return Access::Checked(*this, api::ParseTime(IsString() ? View() : ""));
}

std::optional<Duration> Value::Duration() const {
  if (!*this) return std::nullopt;
  return Access::Checked(*this, api::ParseDuration(IsString() ? View() : ""));
}

size_t Value::IndexIn(const std::vector<std::string_view>& names) const {
  if (!*this) return 0;
  const auto found = std::ranges::find(names, View());
  if (found != names.end()) return found - names.begin();
  if (IsString())
    Reject(fmt::format("Unsupported value: {}: {}", Quote(View()), Suggest(View(), names)));
  return 0;
}

Value Value::Required() const {
  if (!*this) Reject("Required value");
  return *this;
}

int64_t Value::IntegerIn(int64_t min, int64_t max, int64_t fallback) const {
  const auto value = Access::AsInteger(*this);
  if (!value) return fallback;
  if (*value >= min && *value <= max) return *value;
  Invalid(fmt::format("must be from {} to {}", min, max));
  return fallback;
}

std::string Value::Name(NameRule rule) const {
  std::string name = String();
  if (const auto broken = rule(name); broken && IsString()) Invalid(*broken);
  return name;
}

void Value::AllowOnly(const std::vector<std::string_view>& keys) const {
  if (!IsStrict()) return;
  for (const auto& [key, value] : Fields()) {
    if (std::ranges::find(keys, key) == keys.end()) {
      value.Reject("Unknown field: " + Suggest(key, keys));
    }
  }
}

void Value::Invalid(std::string_view rule) const {
  const std::string shown = IsString() ? Quote(View()) : Printable(Truncate(Json(), 120));
  Reject(fmt::format("Invalid value: {}: {}", shown, rule));
}

void Value::Reject(std::string detail) const {
  Access::Record(*this, std::move(detail), document_->errors_);
}

void Value::Warn(std::string detail) const {
  Access::Record(*this, std::move(detail), document_->warnings_);
}

std::string Value::Path() const {
  std::string path = Access::Search(Access::Unwrap(document_->root_), element_).value_or("");
  if (missing_key_.data() != nullptr) path += "." + Printable(missing_key_);
  return path.starts_with('.') ? path.substr(1) : path;
}

std::string Value::Json() const {
  if (!*this) return "null";
  const dom::element element = Access::Unwrap(element_);
  // simdjson would print 0.1 with 17 digits, which as a quantity is a little more than 100m.
  if (element.type() == dom::element_type::DOUBLE) return fmt::format("{}", double{element});
  return simdjson::minify(element);
}

const api::FieldErrors& Value::errors() const { return document_->errors_; }

}  // namespace berth::codec
