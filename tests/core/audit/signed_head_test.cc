#include "core/audit/signed_head.h"

#include <gtest/gtest.h>

#include "tests/support/results.h"

namespace rollcall {
namespace {

// The key and the note are what Go's sumdb/note gives for a seed of zeros.
class SignedHead : public testing::Test {
 protected:
  const std::string key_text =
      "rollcall.example/log+94b96e2b+ATtqJ7zOtqQtYqOo0CpvDXNlMhV3HeJDpjrASKGLWdop";
  const std::string note =
      "rollcall.example/log\n8\nXcnaeacGWamtVZy3Ad7ZoqudgjqtL0lgz+Nw7/RgQyg=\n\n"
      "— rollcall.example/log lLluK2ZTorq8zJ2uebdb4efTlxjZl0FSTg9m6d/TCVfRGHHSfzGNF1RW9LMjKg/NaKcC"
      "+r1cF+Ur/5LNd/wflSinYgo=\n";
  const Hash root = *to_hash(*from_base64("XcnaeacGWamtVZy3Ad7ZoqudgjqtL0lgz+Nw7/RgQyg="));
  const SigningKey signer{"rollcall.example/log", std::string(32, '\0')};
  const SigningKey namesake{"rollcall.example/log", std::string(32, '\xfb')};
  const VerifierKey key = must(VerifierKey::parse(key_text));

  static std::string signature_line(const std::string& signed_note) {
    return signed_note.substr(signed_note.find("—"));
  }
};

TEST_F(SignedHead, IsWrittenAsGoWritesIt) {
  EXPECT_EQ(signer.verifier().text(), key_text);
  EXPECT_EQ(signer.sign(8, root), note);
}

TEST_F(SignedHead, Opens) {
  const Head head = must(key.open(note));
  EXPECT_EQ(head.origin, "rollcall.example/log");
  EXPECT_EQ(head.size, 8U);
  EXPECT_EQ(head.root, root);
}

TEST_F(SignedHead, FailsWithAnyBitChangedOrCutShort) {
  for (size_t i = 0; i < note.size(); ++i) {
    EXPECT_FALSE(key.open(note.substr(0, i))) << i;
    for (int bit = 0; bit < 8; ++bit) {
      std::string changed = note;
      changed[i] = static_cast<char>(changed[i] ^ (1 << bit));
      EXPECT_FALSE(key.open(changed)) << changed;
    }
  }
}

TEST_F(SignedHead, PassesOverOtherKeysButNeedsItsOwn) {
  std::string cosigned = namesake.sign(8, root);
  for (int i = 0; i < 16; ++i) cosigned += signature_line(SigningKey::generate("w").sign(8, root));
  EXPECT_FALSE(key.open(cosigned));
  EXPECT_TRUE(key.open(cosigned + signature_line(note)));
}

TEST_F(SignedHead, FailsWithABadSignatureBesideAGoodOne) {
  EXPECT_FALSE(key.open(note + signature_line(signer.sign(9, root))));
}

TEST_F(SignedHead, HasOneSpellingOfItsSize) {
  for (const char* size : {"08", "+8", "-8", "8 ", "", "9223372036854775808"}) {
    EXPECT_FALSE(Head::claimed_in(fmt::format("o\n{}\n{}\n", size, to_base64(view(root))))) << size;
  }
}

TEST_F(SignedHead, SurvivesAnEditor) {
  std::string edited = "\xEF\xBB\xBF";
  for (const char c : note) edited += c == '\n' ? " \r\n" : std::string(1, c);
  EXPECT_EQ(tidy_note(edited), note);
  EXPECT_EQ(tidy_note(note.substr(0, note.size() - 1)), note);
}

TEST_F(SignedHead, KeysAreReadBackUnlessDamaged) {
  const std::string from_go = "PeterNeumann+c74f20a3+ARpc2QcUPDhMQegwxbzhKqiBfsVkmqq/LDE4izWy10TW";
  EXPECT_EQ(must(VerifierKey::parse(from_go)).text(), from_go);
  ASSERT_GT(std::ranges::count(namesake.text(), '+'), 4);  // Its base64 holds some too.
  EXPECT_EQ(must(SigningKey::parse(namesake.text())).sign(8, root), namesake.sign(8, root));
  EXPECT_FALSE(VerifierKey::parse(signer.text()));
  EXPECT_FALSE(SigningKey::parse(key_text));
  for (size_t i = 0; i < key_text.size(); ++i) {
    std::string changed = key_text;
    changed[i] ^= 1;
    EXPECT_FALSE(VerifierKey::parse(changed)) << changed;
  }
}

}  // namespace
}  // namespace rollcall
