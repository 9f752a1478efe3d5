#include "net/api/openapi.h"

#include <gtest/gtest.h>

#include "core/json/schema.h"

namespace rollcall {
namespace {

BOOST_DEFINE_ENUM_CLASS(SampleShade, kNone, kDarkRed)

struct SamplePart {
  std::string name;
};
BOOST_DESCRIBE_STRUCT(SamplePart, (), (name))

struct SampleWhole {
  Seq seq;
  SampleShade shade = SampleShade::kNone;
  std::optional<Timestamp> time;
  std::vector<SamplePart> parts;
  Change<std::string> owner;

  static constexpr std::string_view kSchemaName = "Whole";
  static constexpr std::string_view kRequired = "seq";
  static constexpr std::string_view kNeverBlank = "time";
  static constexpr std::string_view kRemovable = "owner";
  static constexpr auto kNotes =
      std::to_array<FieldNote>({{"parts[].name", "Its side.", "left right"}});
};
BOOST_DESCRIBE_STRUCT(SampleWhole, (), (seq, shade, time, parts, owner))

struct SampleLarger : SampleWhole {
  bool more = false;

  static constexpr std::string_view kSchemaName = "Larger";
};
BOOST_DESCRIBE_STRUCT(SampleLarger, (SampleWhole), (more))

struct SampleMisnoted {
  int size = 0;

  static constexpr auto kNotes = std::to_array<FieldNote>({{"sise", "How large."}});
};
BOOST_DESCRIBE_STRUCT(SampleMisnoted, (), (size))

TEST(OpenApi, HasAReplyForEachOperationAndAMemberForEachNote) {
  EXPECT_EQ(openapi_mistakes(), std::vector<std::string>());
}

TEST(Schemas, FollowTheMembersOfAStructAndWhatItSaysOfThem) {
  SchemaSet schemas;
  EXPECT_EQ(dump(schemas.of<SampleLarger>()), R"({"$ref":"#/components/schemas/Larger"})");
  // Unlike Json, this type compares objects whatever the order of their keys.
  EXPECT_EQ(nlohmann::json(schemas.components()), nlohmann::json::parse(R"({
    "Larger": {"allOf": [{"$ref": "#/components/schemas/Whole"},
                         {"type": "object", "properties": {"more": {"type": "boolean"}}}]},
    "Whole": {"type": "object", "required": ["seq", "time"], "properties": {
      "seq": {"type": "integer"},
      "shade": {"type": "string", "enum": ["dark_red"]},
      "time": {"type": "string", "format": "date-time"},
      "parts": {"type": "array", "items": {"type": "object", "properties": {
        "name": {"type": "string", "description": "Its side.", "enum": ["left", "right"]}}}},
      "owner": {"type": ["string", "null"]}}}})"));
  EXPECT_TRUE(schemas.mistakes().empty());
}

TEST(Schemas, TellOfANoteThatNamesNoMember) {
  SchemaSet schemas;
  schemas.of<SampleMisnoted>();
  EXPECT_EQ(schemas.mistakes(), std::vector<std::string>{"There is no member sise"});
}

}  // namespace
}  // namespace rollcall
