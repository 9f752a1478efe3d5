#include "core/base/text.h"

#include <gtest/gtest.h>

#include "core/base/id.h"
#include "core/base/loopback.h"
#include "tests/support/results.h"

namespace rollcall {
namespace {

TEST(Json, RefusesWhatIsBrokenOrRepeated) {
  for (const char* text : {"", "{", "{} x", "[1,]", "NaN", "\"\xff\"", R"({"a":1,"a":1})",
                           R"([{"b":{"a":1,"\u0061":2}}])"}) {
    EXPECT_EQ(code_of(parse_json(text)), "invalid_argument") << text;
  }
  EXPECT_EQ(code_of(parse_json(R"({"a":{"a":1},"b":{"a":1}})")), "ok");
}

TEST(Json, NestsToSixtyFour) {
  const auto nested = [](size_t n) { return std::string(n, '[') + "1" + std::string(n, ']'); };
  EXPECT_TRUE(parse_json(nested(64)));
  EXPECT_FALSE(parse_json(nested(65)));
  EXPECT_FALSE(parse_json(nested(100'000)));
}

TEST(Json, MendsOnlyLoneSurrogates) {
  EXPECT_EQ(json(R"("\ud83d\ude00")"), "😀");
  EXPECT_EQ(json(R"("a\ud83db")"), "a\uFFFDb");
  EXPECT_EQ(json(R"("\ude00\ud83d")"), "\uFFFD\uFFFD");
  EXPECT_EQ(json(R"("\ud83d\ud83d\ude00")"), "\uFFFD😀");
  EXPECT_EQ(json(R"("\\ud83d")"), "\\ud83d");
}

TEST(Json, SkipsAByteOrderMarkAndWritesOneValidLine) {
  EXPECT_EQ(dump(json("\xEF\xBB\xBF{\"b\": 1,\n\"a\": 2}")), R"({"b":1,"a":2})");
  EXPECT_EQ(dump("\xff\n"), "\"\uFFFD\\n\"");
}

TEST(Text, SplitsAndCounts) {
  EXPECT_EQ(split(" a, ,b c,", ','), (std::vector<std::string>{"a", "b c"}));
  EXPECT_EQ(parse_count("18446744073709551615"), UINT64_MAX);
  for (const char* text : {"", "-1", "+1", "1 ", "1.0", "18446744073709551616"}) {
    EXPECT_FALSE(parse_count(text)) << text;
  }
}

TEST(Text, WorksInCharacters) {
  EXPECT_EQ(count_chars("é日😀"), 3U);
  EXPECT_EQ(shorten("日本語", 3), "日本語");
  EXPECT_EQ(shorten("日本語です", 3), "日本…");
  EXPECT_EQ(display_width("a日e\u0301"), 4U);
  EXPECT_EQ(fold_case("CAFE\u0301 Straße ΟΔΟΣ"), fold_case("café STRASSE οδος"));
  EXPECT_NE(fold_case("café"), fold_case("cafe"));
}

TEST(Text, IsMadeHarmlessForTerminalsAndShells) {
  EXPECT_EQ(printable("é\x1b[2J\n\r\xff\u009b"), R"(é\x1b[2J\n\x0d\xff\u009b)");
  EXPECT_EQ(printable(json(R"("\u202e")").get<std::string>()), R"(\u202e)");
  EXPECT_EQ(shell_quote("/a/b-1.txt"), "/a/b-1.txt");
  EXPECT_EQ(shell_quote(""), "''");
  EXPECT_EQ(shell_quote("it's $HOME"), R"('it'\''s $HOME')");
}

TEST(Ids, SlugsAndIdentitiesHaveOneForm) {
  EXPECT_EQ(slug_of("--My  Project_2!"), "my-project-2");
  EXPECT_EQ(slug_of("café au lait"), "caf-au-lait");
  EXPECT_EQ(slug_of("cafe\u0301 au lait"), "caf-au-lait");
  EXPECT_EQ(slug_of("日本語"), "project");
  EXPECT_EQ(normal_identity(" Reviewer "), "@reviewer");
  EXPECT_EQ(normal_identity("@Reviewer"), "@reviewer");
  EXPECT_EQ(normal_identity("@"), "");
}

TEST(Ids, ParseInAnyCaseButOnlyInFull) {
  EXPECT_EQ(InstanceId::parse("ODIN-ms-8F4A2B"), InstanceId("odin-MS-8f4a2b"));
  for (const char* text : {"", "8f4a2b", "-PS-8f4a2b", "odin-XS-8f4a2b", "odin-PS-8f4a2",
                           "odin-PS-8f4a2g", "a/b-PS-8f4a2b"}) {
    EXPECT_FALSE(InstanceId::parse(text)) << text;
  }
  const InstanceId longest = InstanceId::draw(std::string(64, 'X'), "PS", {}, "entropy");
  EXPECT_EQ(InstanceId::parse(longest.text()), longest);
}

TEST(Ids, MatchByTheStartOfTheIdOrOfItsHash) {
  const InstanceId id("odin-PS-8f4a2b");
  for (const char* start : {"od", "odin-ps-8", "8f", "8f4a2b"}) EXPECT_TRUE(id.has_prefix(start));
  for (const char* other : {"din", "4a2b", "8f4a2bb"}) EXPECT_FALSE(id.has_prefix(other));
}

TEST(Loopback, IsLocalhostOrALoopbackLiteral) {
  for (const char* host : {"localhost", "LOCALHOST", "127.0.0.1", "127.9.8.7", "::1"}) {
    EXPECT_TRUE(is_loopback(host)) << host;
  }
  for (const char* host :
       {"", "0.0.0.0", "::", "192.0.2.1", "127.0.0.1.example", "localhost.example"}) {
    EXPECT_FALSE(is_loopback(host)) << host;
  }
}

TEST(Loopback, SplitsHostAndPort) {
  EXPECT_EQ(split_authority("[::1]:7655").value().host, "::1");
  EXPECT_EQ(split_authority("localhost:65535").value().port, 65535);
  EXPECT_FALSE(split_authority("localhost").value().port);
  for (const char* text : {"[::1", "[::1]80", "a:", "a:65536", "a:b"}) {
    EXPECT_FALSE(split_authority(text)) << text;
  }
}

}  // namespace
}  // namespace rollcall
