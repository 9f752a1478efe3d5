#include "core/events/words.h"

#include <gtest/gtest.h>

#include "core/audit/erasure.h"
#include "tests/support/results.h"

namespace rollcall {
namespace {

// Followers must come to these very bytes, so no expectation here may ever change.
TEST(RuleOne, IsFrozen) {
  struct Case {
    std::string_view type, before, after;
  };
  const auto cases = std::to_array<Case>({
      {"note", R"({"a":"x","n":1.10,"e":1e2,"t":true,"z":null,"s":"","l":["x",{"b":"y\"}"}]})",
       R"({"a":"[ERASED]","n":1.10,"e":1e2,"t":true,"z":null,"s":"","l":["[ERASED]",{"b":"[ERASED]"}]})"},
      {"note", R"({"Ada Lovelace":1,"ada@x.org":{"Ü":"é"},"userId":2})",
       R"({"[ERASED]":1,"[ERASED] 2":{"[ERASED]":"[ERASED]"},"userId":2})"},
      {"note", R"({ "a" : "x" , "project":"p","tool":"Bash"})",
       R"({ "a" : "[ERASED]" , "project":"[ERASED]","tool":"[ERASED]"})"},
      {"note",
       R"({"occurred_at":"2026-03-02T09:14:07.312Z","x":{"occurred_at":"2026-03-02T09:14:07.312Z"}})",
       R"({"occurred_at":"2026-03-02T09:14:07.312Z","x":{"occurred_at":"[ERASED]"}})"},
      {"instance_registered",
       R"({"project":"p","tags":["t"],"git":{"repo":"/r","branch":"b"},"initial_context":{"project":"p"},"model":"m"})",
       R"({"project":"p","tags":["[ERASED]"],"git":{"repo":"/r","branch":"[ERASED]"},"initial_context":{"project":"[ERASED]"},"model":"m"})"},
      {"tool_finished",
       R"({"tool":"Edit","call_id":"c_1","ok":true,"files":[{"path":"a","op":"edit"},"b"]})",
       R"({"tool":"Edit","call_id":"c_1","ok":true,"files":[{"path":"[ERASED]","op":"edit"},"[ERASED]"]})"},
      {"tool_finished", R"({"tool":"Ada Lovelace","files":[{"op":"Ada"}],"occurred_at":"Ada"})",
       R"({"tool":"[ERASED]","files":[{"op":"[ERASED]"}],"occurred_at":"[ERASED]"})"},
      {"instance_closed", R"({"reason":"exit 3","ending":"quit"})",
       R"({"reason":"exit 3","ending":"quit"})"},
      {"instance_closed", R"({"reason":"exit Ada"})", R"({"reason":"[ERASED]"})"},
      {"instance_heartbeat", R"({"context_percent":4,"current_epic":"e","state":"idle"})",
       R"({"context_percent":4,"current_epic":"[ERASED]","state":"idle"})"},
      {"turn_ended", R"({"outcome":"failed","reply":"r"})",
       R"({"outcome":"failed","reply":"[ERASED]"})"},
  });
  for (const auto& [type, before, after] : cases) {
    EXPECT_EQ(without_words(type, before).data, after);
    EXPECT_EQ(without_words(type, after).data, after);
    EXPECT_TRUE(without_words(type, after).words.empty()) << after;
  }
}

TEST(RuleOne, DropsTheRequestIdAndTheSaltButNoMark) {
  const std::string line =
      R"({"seq":2,"time":"2026-03-02T09:14:07.312Z","type":"note","instance_id":"a-PS-000001",)"
      R"("request_id":"for Ada","request_hash":"0123456789abcdef~5a17+own","data":{"a":"x"}})";
  EXPECT_EQ(
      erased_line(line, {9}),
      R"({"seq":2,"time":"2026-03-02T09:14:07.312Z","type":"note","instance_id":"a-PS-000001",)"
      R"("request_hash":"+own","request_digest":")" +
          to_hex(view(sha256({R"("for Ada")"})).substr(0, 8)) + R"(","erased":{"leaf":")" +
          to_base64(view(merkle::leaf_hash(line))) + R"(","by":9},"data":{"a":"[ERASED]"}})");
}

template <class T>
void fill(T& value) {
  if constexpr (codec::kIs<T, Change>) {
    value.made = true;
    fill(value.value);
  } else if constexpr (codec::kIs<T, std::optional>) {
    fill(value.emplace());
  } else if constexpr (codec::kIs<T, std::vector>) {
    fill(value.emplace_back());
  } else if constexpr (Described<T>) {
    for_each_member(value, [](const char*, auto& member) { fill(member); });
  } else if constexpr (std::is_enum_v<T>) {
    value = static_cast<T>(1);
  } else if constexpr (std::same_as<T, InstanceId>) {
    value = InstanceId("a-PS-000001");
  } else if constexpr (std::same_as<T, std::string>) {
    value = "any text";
  }
}

// A new field of a type that is written as a text, but holds no words, needs a place in a rule.
TEST(RuleOne, TakesOnlyWhatTheStructsHoldAsFreeText) {
  boost::mp11::mp_for_each<events::Body>([](auto data) {
    if (data.kType.starts_with("log_")) return;
    fill(data);
    const std::string text = encode(data);
    for (const std::string_view word : without_words(data.kType, text).words)
      EXPECT_EQ(word, R"("any text")") << data.kType;
  });
}

}  // namespace
}  // namespace rollcall
