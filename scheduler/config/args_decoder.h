#pragma once

#include <string_view>
#include <vector>

#include "api/codec/value.h"
#include "scheduler/framework/args.h"

namespace berth::scheduler {

// Fills an args struct from JSON. What is wrong is recorded in the JSON's document.
class ArgsDecoder : public ArgsVisitor {
 public:
  explicit ArgsDecoder(codec::Value json, std::vector<std::string_view> also_known = {})
      : json_(json), known_(std::move(also_known)), earlier_errors_(json.errors().size()) {}

  // Reports the fields that were never described.
  void Finish() const { json_.AllowOnly(known_); }
  size_t described() const { return described_; }

  void Bool(Field field, bool& value) override;
  void Integer(Field field, int64_t& value, Range range) override;
  void Quantity(Field field, int64_t& units, Range range) override;
  void Duration(Field field, berth::Duration& value) override;
  void Name(Field field, std::string& value, NameRule rule) override;
  void Names(Field field, std::vector<std::string>& values, NameRule rule) override;
  void Choice(Field field, std::string& value, std::vector<std::string_view> choices) override;
  void NodeAffinity(Field field, api::NodeAffinity& value) override;
  void Forbid(std::string_view field, std::string_view why) override;
  void Require(std::string_view field, bool holds, std::string_view rule) override;
  bool IsGiven(std::string_view field) const override { return static_cast<bool>(json_[field]); }
  bool IsValid() const override { return json_.errors().size() == earlier_errors_; }

 private:
  void VisitObject(Field field, const std::function<void(ArgsVisitor&)>& describe) override;
  void VisitList(Field field, const ListAccess& list) override;
  codec::Value Take(Field field);

  codec::Value json_;
  std::vector<std::string_view> known_;
  size_t earlier_errors_;
  size_t described_ = 0;
};

}  // namespace berth::scheduler
