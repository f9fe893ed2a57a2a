#include <nlohmann/json.hpp>

#include "api/codec/fields.h"
#include "api/time.h"

namespace berth::codec {
namespace {

class FieldsWriter : public Fields {
 public:
  // With a `part`, it leaves out the other fields of the outermost object.
  static nlohmann::json Run(const Declaration& declaration, std::string_view part = {}) {
    Document nothing;
    FieldsWriter writer(*nothing.Parse("{}"), part);
    return writer.Capture([&] { declaration(writer); });
  }

 private:
  FieldsWriter(Value nothing, std::string_view part) : Fields(nothing), part_(part) {}

  void VisitField(const Field& field, const Step& visit) override {
    if (field.rules.written == false || (!part_.empty() && field.name != part_)) return;
    const std::string_view part = std::exchange(part_, {});
    nlohmann::json value = Capture(visit);
    part_ = part;
    if (field.rules.written || field.presence != Presence::kOptional ||
        value != nlohmann::json(value.type())) {
      out_[field.name] = std::move(value);
    }
  }

  void VisitScalar(Scalar scalar, const Rules& /*rules*/) override {
    std::visit([this](const auto* member) { Put(*member); }, scalar);
  }

  void VisitObject(const Step& visit) override {
    out_ = nlohmann::json::object();
    visit();
  }

  void VisitList(size_t size, const Rules& /*rules*/,
                 const std::function<void(size_t)>& visit) override {
    out_ = nlohmann::json::array();
    for (size_t i = 0; i < size; ++i) out_.push_back(Capture([&] { visit(i); }));
  }

  void VisitMap(const std::vector<std::string>& keys, const Rules& /*rules*/,
                const std::function<void(const std::string&)>& visit) override {
    out_ = nlohmann::json::object();
    for (const std::string& key : keys) {
      // An apply that empties a map leaves null in its place, which the CRD's schema refuses.
      nlohmann::json value = Capture([&] { visit(key); });
      if (!value.empty()) out_[key] = std::move(value);
    }
  }

  nlohmann::json Capture(const Step& visit) {
    nlohmann::json outer = std::exchange(out_, {});
    visit();
    return std::exchange(out_, std::move(outer));
  }

  void Put(const auto& plain) { out_ = plain; }
  void Put(std::optional<api::Quantity> quantity) { out_ = quantity->ToString(); }
  void Put(std::optional<Time> time) { out_ = api::FormatTime(*time); }
  void Put(std::optional<Duration> span) {
    out_ = fmt::format("{}s", std::chrono::ceil<std::chrono::seconds>(*span).count());
  }

  std::string_view part_;
  nlohmann::json out_;
};

}  // namespace

nlohmann::json Write(const Declaration& declaration) { return FieldsWriter::Run(declaration); }

nlohmann::json WritePart(const api::Kind& kind, const api::ObjectMeta& meta, std::string_view part,
                         const Declaration& declaration) {
  nlohmann::json object = FieldsWriter::Run(declaration, part);
  object["apiVersion"] = kind.api_version;
  object["kind"] = kind.name;
  object["metadata"]["name"] = meta.name;
  if (!meta.uid.empty()) object["metadata"]["uid"] = meta.uid;
  if (!meta.resource_version.empty()) object["metadata"]["resourceVersion"] = meta.resource_version;
  return object;
}

std::string WriteStatus(const api::Kind& kind, const api::ObjectMeta& meta,
                        const Declaration& declaration) {
  return Dump(WritePart(kind, meta, "status", declaration));
}

}  // namespace berth::codec
