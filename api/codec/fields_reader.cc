#include <map>
#include <set>

#include <re2/re2.h>

#include "api/codec/fields.h"

namespace berth::codec {
namespace {

// To the API server, the fields in a value of the wrong type are unknown ones, even in a status.
void RejectAnyFields(Value value) {
  if (value.IsObject()) value.AllowOnly({});
  if (value.IsArray()) std::ranges::for_each(value.Items(), RejectAnyFields);
}

class FieldsReader : public Fields {
 public:
  explicit FieldsReader(Value input) : Fields(input) {}

  void Kind(const Resource& /*resource*/) override { known_ = {"apiVersion", "kind", "metadata"}; }

 private:
  void VisitField(const Field& field, const Step& visit) override {
    known_.push_back(field.name);
    const Value value = input_[field.name];
    if (value || field.presence == Presence::kRequired) Enter(value, field.rules, visit);
  }

  void VisitScalar(Scalar scalar, const Rules& rules) override {
    if (rules.untyped) return;
    std::visit([&](auto* member) { Take(*member, rules); }, scalar);
    RejectAnyFields(input_);
  }

  void VisitObject(const Step& visit) override {
    if (input_.IsArray()) RejectAnyFields(input_);
    std::vector<std::string_view> outer = std::exchange(known_, {});
    visit();
    input_.AllowOnly(std::exchange(known_, std::move(outer)));
  }

  void VisitList(size_t /*size*/, const Rules& rules,
                 const std::function<void(size_t)>& visit) override {
    if (input_.IsObject()) RejectAnyFields(input_);
    size_t count = 0;
    std::set<std::string> seen;
    for (const Value item : input_.Items()) {
      Enter(item, OfEach(rules), [&] { visit(count++); });
      if (!rules.unique_by || !item.IsStrict()) continue;
      const Value identity = rules.unique_by->empty() ? item : item[*rules.unique_by];
      if (!seen.insert(identity.Json()).second) item.Invalid("is in the list twice");
    }
    CheckSize(static_cast<int64_t>(count), "entries", rules);
  }

  void VisitMap(const std::vector<std::string>& /*keys*/, const Rules& rules,
                const std::function<void(const std::string&)>& visit) override {
    if (input_.IsArray()) RejectAnyFields(input_);
    auto entries = input_.Fields();
    std::erase_if(entries, [](const auto& it) { return !it.second; });  // As the API server does.
    for (const auto& entry : entries) {
      Enter(entry.second, OfEach(rules), [&] {
        if (rules.entry) rules.entry(entry.first, entry.second);
        visit(std::string(entry.first));
      });
    }
    CheckSize(std::ssize(entries), "entries", rules);
  }

  // The CRD's rules speak last, and only if nothing else has, since they explain the least.
  void Enter(Value value, const Rules& rules, const Step& visit) {
    const Value outer = std::exchange(input_, value);
    const size_t earlier_errors = value.errors().size();
    if (rules.check) rules.check(value);
    if (rules.name) value.Name(rules.name);
    if (value.errors().size() == earlier_errors) value.Required();
    visit();
    if (value.errors().size() == earlier_errors && value.IsString()) CheckText(rules);
    input_ = outer;
  }

  void Take(std::string& text, const Rules& rules) {
    text = input_.String();
    if (!rules.choices.empty()) input_.IndexIn({rules.choices.begin(), rules.choices.end()});
  }
  void Take(int64_t& number, const Rules& rules) {
    number = rules.max ? input_.IntegerIn(*rules.min, *rules.max, number) : input_.Integer();
    if (!rules.max && rules.min > number)
      input_.Invalid(fmt::format("must be at least {}", *rules.min));
  }
  void Take(bool& flag, const Rules& /*rules*/) { flag = input_.Bool(); }
  void Take(std::optional<api::Quantity>& it, const Rules& /*rules*/) { it = input_.Quantity(); }
  void Take(std::optional<Time>& time, const Rules& /*rules*/) { time = input_.Time(); }
  void Take(std::optional<Duration>& span, const Rules& /*rules*/) { span = input_.Duration(); }

  // What is stored is not held to a CRD's limits, as it may have been let in by another's, Liqo's.
  void CheckSize(int64_t size, std::string_view unit, const Rules& rules) {
    if (rules.min > size) {
      input_.Reject(size == 0 ? "Required value: must not be empty"
                              : fmt::format("Too short: at least {} {}", *rules.min, unit));
    } else if (input_.IsStrict() && rules.max && size > rules.max) {
      input_.Reject(fmt::format("Too long: at most {} {}, not {}", *rules.max, unit, size));
    }
  }

  void CheckText(const Rules& rules) {
    const std::string text = input_.String();
    const auto starts_a_character = [](char byte) { return (byte & 0xC0) != 0x80; };
    CheckSize(std::ranges::count_if(text, starts_a_character), "characters", rules);
    if (rules.pattern.empty() || !input_.IsStrict()) return;
    thread_local std::map<std::string, RE2> compiled;
    const std::string pattern(rules.pattern);
    if (RE2::PartialMatch(text, compiled.try_emplace(pattern, pattern).first->second)) return;
    input_.Invalid(rules.mismatch.empty() ? "must match " + pattern : rules.mismatch);
  }

  std::vector<std::string_view> known_;  // The fields of the current object so far.
};

}  // namespace

void Read(Value input, const Declaration& declaration) {
  FieldsReader reader(input);
  declaration(reader);
}

}  // namespace berth::codec
