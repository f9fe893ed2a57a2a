#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "api/placement.h"
#include "base/clock.h"

namespace berth::scheduler {

// A plugin's args are a struct whose members have their defaults, and whose one method,
//
//   void Describe(ArgsVisitor& args);
//
// names each field with its meaning and its rules. Decoding, validation and the reference page
// are all visitors, so they can't disagree.
class ArgsVisitor {
 public:
  struct Field {
    std::string_view name;
    std::string_view doc;
  };
  struct Range {
    int64_t min;
    int64_t max;
  };
  using NameRule = std::optional<std::string_view> (*)(std::string_view);

  virtual ~ArgsVisitor() = default;

  virtual void Bool(Field field, bool& value) = 0;
  virtual void Integer(Field field, int64_t& value, Range range) = 0;
  virtual void Quantity(Field field, int64_t& units, Range range) = 0;
  virtual void Duration(Field field, berth::Duration& value) = 0;         // Not negative.
  virtual void Name(Field field, std::string& value, NameRule rule) = 0;  // Required if empty.
  virtual void Names(Field field, std::vector<std::string>& values, NameRule rule) = 0;
  virtual void Choice(Field field, std::string& value, std::vector<std::string_view> choices) = 0;
  virtual void NodeAffinity(Field field, api::NodeAffinity& value) = 0;

  // A field that kube-scheduler knows, but that may not be set.
  virtual void Forbid(std::string_view field, std::string_view why) = 0;

  // A rule about a field that was described before, such as one that relates it to another.
  virtual void Require(std::string_view field, bool holds, std::string_view rule) = 0;

  template <typename Args>
  void Object(Field field, Args& value) {
    VisitObject(field, [&](ArgsVisitor& inner) { value.Describe(inner); });
  }

  // A list that is given replaces the default one, unless it is empty.
  template <typename Args>
  void List(Field field, std::vector<Args>& items) {
    VisitList(field, {.size = items.size(),
                      .reset = [&](size_t size) { items.assign(size, Args()); },
                      .describe = [&](size_t i, ArgsVisitor& inner) { items[i].Describe(inner); }});
  }

  // Whether the user wrote the field.
  virtual bool IsGiven(std::string_view field) const = 0;

  // Whether no rule has been broken so far.
  virtual bool IsValid() const = 0;

 protected:
  struct ListAccess {
    size_t size;
    std::function<void(size_t size)> reset;
    std::function<void(size_t index, ArgsVisitor&)> describe;
  };

  virtual void VisitObject(Field field, const std::function<void(ArgsVisitor&)>& describe) = 0;
  virtual void VisitList(Field field, const ListAccess& list) = 0;
};

}  // namespace berth::scheduler
