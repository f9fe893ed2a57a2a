#pragma once

// Each of Berth's kinds, and each struct in one, declares its fields in one function:
//
//   void Describe(Fields& fields, Thing& thing) {
//     fields.Optional("count", "How many.", thing.count, {.min = 0, .max = 9});
//   }
//
// The decoder, the encoder, the CRD and the reference page all visit that function, so they can't
// disagree. It runs in both directions: where the JSON has another shape than the struct, fill a
// local from the struct, declare that, and copy it back. A field that no code reads is given a
// temporary, and a nested object may be a lambda. After an edit, run `make generate`.

#include <algorithm>
#include <functional>
#include <span>
#include <variant>

#include <nlohmann/json_fwd.hpp>

#include "api/codec/meta.h"
#include "api/codec/value.h"

namespace berth::codec {

struct Rules {
  // For the CRD and the decoder alike.
  std::optional<int64_t> min;  // Of a number, or of the size of a string, list or map.
  std::optional<int64_t> max;
  std::span<const std::string_view> choices;  // For an enum, in its order.
  std::string_view pattern;
  std::string_view mismatch;                  // What to say instead of showing the pattern.
  std::optional<std::string_view> unique_by;  // The key of a list's items; empty for all of one.
  const Rules* each = nullptr;                // For a list's items or a map's values.
  bool untyped = false;                       // Any JSON, which is left to the caller to read.

  // What a CRD can't say.
  Value::NameRule name = nullptr;
  void (*check)(Value value) = nullptr;
  void (*entry)(std::string_view key, Value value) = nullptr;

  // For the CRD alone.
  std::string_view type;  // In place of the member's own.
  bool int64 = false;
  bool atomic = false;  // An apply replaces it whole.
  bool immutable = false;

  std::optional<bool> written;  // Unless this says, the encoder leaves out what is empty or zero.
};

// A list whose items `describe` declares, in place of their own Describe.
template <typename T, typename Describer>
struct Each {
  std::vector<T>& items;
  Describer describe;
};

class Fields {
 public:
  struct Column {
    std::string_view name;
    std::string_view path;
    std::string_view type = "string";
    bool wide = false;  // Shown only by `-o wide`.
  };
  struct Resource {
    std::string_view doc;
    std::initializer_list<std::string_view> short_names;
    std::initializer_list<Column> columns;
    std::pair<std::string_view, std::string_view> scale;  // The paths of what is wanted, and had.
  };

  virtual ~Fields() = default;

  // Opens the declaration of a kind.
  virtual void Kind(const Resource& /*resource*/) {}

  // A CEL rule on the current object. Only the API server runs it, so repeat it on input().
  // `blamed` is the path from there to the field that a refusal names.
  void Rule(std::string_view cel, std::string_view message, std::string_view blamed = {}) {
    VisitRule(cel, message, blamed);
  }

  template <typename T>
  void Required(std::string_view name, std::string_view doc, T&& member, const Rules& rules = {}) {
    Add({name, doc, Presence::kRequired, rules}, member);
  }
  template <typename T>
  void Optional(std::string_view name, std::string_view doc, T&& member, const Rules& rules = {}) {
    Add({name, doc, Presence::kOptional, rules}, member);
  }
  // The API server fills in the value that the member starts with.
  template <typename T>
  void Defaulted(std::string_view name, std::string_view doc, T&& member, const Rules& rules = {}) {
    Add({name, doc, Presence::kDefaulted, rules}, member);
  }

  // The current object, for rules between fields. Unless decoding it is empty, and errors are lost.
  Value input() const { return input_; }
  Value operator[](std::string_view name) const { return input_[name]; }

  template <typename T>
  void Visit(T& member, const Rules& rules = {});

 protected:
  enum class Presence { kOptional, kRequired, kDefaulted };
  struct Field {
    std::string_view name;
    std::string_view doc;
    Presence presence;
    Rules rules;
  };
  // A quantity is untyped in a CRD, because int-or-string would refuse an unquoted 0.5.
  using Scalar = std::variant<std::string*, int64_t*, bool*, std::optional<api::Quantity>*,
                              std::optional<Time>*, std::optional<Duration>*>;
  using Step = std::function<void()>;

  explicit Fields(Value input) : input_(input) {}

  virtual void VisitRule(std::string_view /*cel*/, std::string_view /*message*/,
                         std::string_view /*blamed*/) {}
  virtual void VisitField(const Field& field, const Step& visit) = 0;
  virtual void VisitScalar(Scalar scalar, const Rules& rules) = 0;
  virtual void VisitObject(const Step& visit) = 0;
  virtual void VisitList(size_t size, const Rules& rules,
                         const std::function<void(size_t)>& visit) = 0;
  virtual void VisitMap(const std::vector<std::string>& keys, const Rules& rules,
                        const std::function<void(const std::string&)>& visit) = 0;

  static Rules OfEach(const Rules& rules) { return rules.each ? *rules.each : Rules(); }

  Value input_;

 private:
  template <typename T>
  void Add(Field field, T& member) {
    if constexpr (requires { member.has_value(); }) field.rules.written = member.has_value();
    VisitField(field, [&] { Visit(member, field.rules); });
  }
  static auto& GrowTo(auto& list, size_t i) {
    return i < list.size() ? list[i] : list.emplace_back();
  }
};

template <typename T>
void Fields::Visit(T& member, const Rules& rules) {
  if constexpr (std::is_convertible_v<T*, Scalar>) {
    VisitScalar(&member, rules);
  } else if constexpr (std::is_same_v<T, Time> || std::is_same_v<T, Duration>) {
    std::optional<T> given = member;
    Visit(given, rules);
    member = given.value_or(member);
  } else if constexpr (std::is_enum_v<T>) {
    std::string name(rules.choices[static_cast<size_t>(member)]);
    Visit(name, rules);
    const auto found = std::find(rules.choices.begin(), rules.choices.end(), name);
    if (found != rules.choices.end()) member = static_cast<T>(found - rules.choices.begin());
  } else if constexpr (std::is_same_v<T, api::Resources>) {
    api::ResourceList list = member.ToList();
    Visit(list, rules);
    member = T(list);
  } else if constexpr (requires { member.has_value(); }) {
    if (!member) member = T(typename T::value_type());
    Visit(*member, rules);
  } else if constexpr (requires { typename T::mapped_type; }) {
    std::vector<std::string> keys;
    for (const auto& entry : member) keys.push_back(entry.first);
    VisitMap(keys, rules, [&](const std::string& key) {
      std::optional value(
          std::move(member[key]));  // A quantity that can't be read leaves no entry.
      Visit(value, OfEach(rules));
      member.erase(key);
      if (value) member.emplace(key, std::move(*value));
    });
  } else if constexpr (requires { member.emplace_back(); }) {
    VisitList(member.size(), rules, [&](size_t i) { Visit(GrowTo(member, i), OfEach(rules)); });
  } else if constexpr (requires { member.describe; }) {
    VisitList(member.items.size(), rules,
              [&](size_t i) { VisitObject([&] { member.describe(GrowTo(member.items, i)); }); });
  } else if constexpr (std::is_invocable_v<T>) {
    VisitObject(member);
  } else {
    VisitObject([&] { Describe(*this, member); });
  }
}

// Visits one object. The encoder may change it too.
using Declaration = std::function<void(Fields&)>;
Declaration DeclarationOf(auto& object) {
  return [&object](Fields& fields) { fields.Visit(object); };
}

void Read(Value input, const Declaration& declaration);
nlohmann::json Write(const Declaration& declaration);

// A manifest with one `part` of an object, such as its spec, and whatever `meta` has of a name, a
// UID and a version.
nlohmann::json WritePart(const api::Kind& kind, const api::ObjectMeta& meta, std::string_view part,
                         const Declaration& declaration);
std::string WriteStatus(const api::Kind& kind, const api::ObjectMeta& meta,
                        const Declaration& declaration);

template <Described T>
T Decode(Value object) {
  T decoded;
  decoded.meta = DecodeMeta(object["metadata"]);
  Read(object, DeclarationOf(decoded));
  return decoded;
}

// The body of a PUT to an object's status, which fails with 409 unless `meta` is still current.
template <typename T>
std::string EncodeStatusUpdate(const api::ObjectMeta& meta, const typename T::Status& status) {
  T object;
  object.status = status;
  return WriteStatus(T::kKind, meta, DeclarationOf(object));
}

}  // namespace berth::codec
