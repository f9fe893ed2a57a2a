#include "api/codec/placement.h"

#include <gmock/gmock.h>
#include <nlohmann/json.hpp>

namespace berth::codec {
namespace {

class Tolerations : public ::testing::Test {
 protected:
  api::Placement Read(const nlohmann::json& list) {
    return {.tolerations = DecodeTolerations(document.Parse(list.dump()).value())};
  }
  static nlohmann::json OfSla(std::string_view op, std::string_view value) {
    return nlohmann::json::array(
        {{{"key", "sla"}, {"operator", op}, {"value", value}, {"effect", ""}}});
  }

  Document document;
};

TEST_F(Tolerations, GtAndLtCompareTheTaintsNumberWithTheirOwn) {
  const api::Placement above = Read(OfSla("Gt", "900"));
  const api::Placement below = Read(OfSla("Lt", "900"));
  EXPECT_TRUE(above.Tolerates({"sla", "1000"}));
  EXPECT_FALSE(below.Tolerates({"sla", "1000"}));
  EXPECT_FALSE(above.Tolerates({"sla", "99"}));
  EXPECT_TRUE(below.Tolerates({"sla", "99"}));
  EXPECT_FALSE(above.Tolerates({"other", "1000"}));
  for (const char* value : {"900", "", "high", "0950", "95.5", "99999999999999999999"}) {
    EXPECT_FALSE(above.Tolerates({"sla", value}) || below.Tolerates({"sla", value})) << value;
  }
}

TEST_F(Tolerations, AreWrittenAsTheyWereRead) {
  for (const char* op : {"Equal", "Gt", "Lt"}) {
    EXPECT_EQ(Encode(Read(OfSla(op, "5")).tolerations), OfSla(op, "5"));
  }
}

TEST_F(Tolerations, ABadOneToleratesNothingAndIsNamed) {
  EXPECT_FALSE(Read(OfSla("Gt", "low")).Tolerates({"sla", "low"}));
  EXPECT_THAT(ToString(document.errors()), ::testing::HasSubstr("[0].value: Invalid value"));
  EXPECT_FALSE(Read(OfSla("Near", "5")).Tolerates({"sla", "5"}));
  EXPECT_THAT(ToString(document.errors()), ::testing::HasSubstr("[0].operator: Unsupported value"));
}

}  // namespace
}  // namespace berth::codec
