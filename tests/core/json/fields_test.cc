#include "core/json/fields.h"

#include <gtest/gtest.h>

#include "tests/support/results.h"

namespace rollcall {
namespace {

Result<Json> check_sample(const Json& object) {
  const Field fields[] = {
      {.name = "text", .max_chars = 3},
      {.name = "kept", .kind = Kind::kVerbatim},
      {.name = "type", .kind = Kind::kChoice, .choices = {"PS", "MS"}},
      {.name = "count", .kind = Kind::kInteger, .min = 1, .max = 9},
      {.name = "percent", .kind = Kind::kPercent},
      {.name = "flag", .kind = Kind::kBoolean},
      {.name = "time", .kind = Kind::kTime},
      {.name = "tz"},
      {.name = "tags", .kind = Kind::kTexts},
      {.name = "data", .kind = Kind::kData},
      {.name = "record", .kind = Kind::kRecord, .fields = {{.name = "name", .required = true}}}};
  return check_fields(fields, object, {});
}

TEST(Schema, GivesValuesInTheirNormalForm) {
  const std::pair<const char*, const char*> forms[] = {
      {R"({"text":" 日本語 ","type":"ms"})", R"({"text":"日本語","type":"MS"})"},
      {R"({"text":" ","kept":"","count":null})", R"({"kept":""})"},
      {R"({"count":"9","percent":41.5,"flag":"false"})",
       R"({"count":9,"percent":42,"flag":false})"},
      {R"({"tags":"[\"a\"]","data":"{\"a\":1}"})", R"({"tags":["a"],"data":{"a":1}})"},
      {R"({"time":"2026-03-02","tz":"Asia/Tokyo"})",
       R"({"time":"2026-03-01T15:00:00.000Z","tz":"Asia/Tokyo"})"}};
  for (const auto& [sent, normal] : forms) EXPECT_EQ(dump(must(check_sample(json(sent)))), normal);
}

TEST(Schema, NamesTheFieldThatItRefuses) {
  const std::pair<const char*, const char*> refusals[] = {
      {"text", "\"four\""}, {"text", "1"},         {"type", "\"XS\""},   {"count", "0"},
      {"count", "10"},      {"count", "1.5"},      {"percent", "101"},   {"percent", "-0.1"},
      {"percent", "true"},  {"flag", "\"maybe\""}, {"time", "\"soon\""}, {"tags", "[1]"},
      {"data", "[]"},       {"data", "\"{\""},     {"record", "3"},      {"unknown", "1"}};
  for (const auto& [name, value] : refusals) {
    const Json error = error_of(check_sample({{name, json(value)}}));
    EXPECT_EQ(at(error, "code"), "invalid_argument") << name << value;
    EXPECT_EQ(at(error, "field"), name);
  }
  EXPECT_EQ(error_of(check_sample(json(R"({"record":{}})")))["field"], "record.name");
  EXPECT_EQ(code_of(check_sample(Json::array())), "invalid_argument");
}

TEST(Schema, TakesDataOfExactlyTheLimit) {
  const auto sized = [](size_t bytes) {
    return Json{{"data", {{"a", std::string(bytes - dump({{"a", ""}}).size(), 'x')}}}};
  };
  EXPECT_EQ(code_of(check_sample(sized(65'536))), "ok");
  EXPECT_EQ(code_of(check_sample(sized(65'537))), "too_large");
}

}  // namespace
}  // namespace rollcall
