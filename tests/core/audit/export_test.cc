#include "core/audit/export.h"

#include <gtest/gtest.h>

#include "tests/support/test_service.h"

namespace rollcall {
namespace {

// Events 1 to 8 a second apart, and an export of 4 to 6 with every part that a proof can have.
class SmallExport : public testing::Test {
 protected:
  SmallExport() {
    const std::string id = service.enroll();
    earlier = must(service.call("log_head"));
    for (int seq = 3; seq <= 8; ++seq) {
      service.clock.advance(std::chrono::seconds(1));
      must(service.call("heartbeat", {{"instance_id", id}, {"context_percent", seq}}));
    }
    const Json sealed = must(service.call(
        "export", {{"since", format_time(time_of(4))}, {"until", format_time(time_of(7))}}));
    head = text_at(sealed, "head");
    ExportProof whole = must(ExportProof::parse(text_at(sealed, "proof")));
    whole.registrations = {{line(2), must(merkle::prove_inclusion(1, 9, log().nodes()))}};
    whole.earlier_head = earlier;
    whole.consistency = must(merkle::prove_consistency(2, 9, log().nodes()));
    proof = whole.to_text();
    hold({4, 5, 6});
  }

  const Log& log() { return service.service().ledger->log(); }
  std::string line(uint64_t seq) { return must(log().read({seq})); }
  Timestamp time_of(uint64_t seq) { return EventLine::parse(line(seq))->time; }

  // Makes these the export's lines, with fingerprints to match.
  void hold(std::initializer_list<uint64_t> seqs) {
    lines = fingerprints = "";
    for (const uint64_t seq : seqs) {
      lines += line(seq) + '\n';
      fingerprints += view(merkle::leaf_hash(line(seq))).substr(0, kFingerprintBytes);
    }
  }

  void edit_proof(const std::function<void(ExportProof&)>& edit) {
    ExportProof edited = must(ExportProof::parse(proof));
    edit(edited);
    proof = edited.to_text();
  }

  Result<Json> verify(const std::string& earlier_head = "") {
    ExportCheck check = TRY(ExportCheck::begin(service.service().key.verifier(), head, proof,
                                               fingerprints, earlier_head));
    std::istringstream stream(lines);
    for (std::string one; std::getline(stream, one);) TRY(check.add(one));
    return as_json(TRY(check.finish()));
  }

  // One bit of each byte, a different one from byte to byte.
  void expect_every_byte_to_count(std::string& file) {
    ASSERT_EQ(error_of(verify()), Json());
    ASSERT_FALSE(file.empty());
    for (size_t i = 0; i < file.size(); ++i) {
      const char original = file[i];
      file[i] = static_cast<char>(original ^ (1 << i % 8));
      EXPECT_EQ(code_of(verify()), "invalid_argument") << "byte " << i << " of " << file;
      file[i] = original;
    }
  }

  TestService service;
  std::string earlier;
  std::string head;
  std::string proof;
  std::string lines;
  std::string fingerprints;
};

TEST_F(SmallExport, Verifies) {
  EXPECT_EQ(pick(must(verify(earlier)), {"events", "first_seq", "sealed", "extends_size"}),
            json(R"({"events":3,"first_seq":4,"sealed":true,"extends_size":2})"));
}

TEST_F(SmallExport, FailsWithAnyByteOfItsEventsChanged) { expect_every_byte_to_count(lines); }
TEST_F(SmallExport, FailsWithAnyByteOfItsHeadChanged) { expect_every_byte_to_count(head); }
TEST_F(SmallExport, FailsWithAnyByteOfItsProofChanged) { expect_every_byte_to_count(proof); }
TEST_F(SmallExport, FailsWithAnyByteOfItsFingerprintsChanged) {
  expect_every_byte_to_count(fingerprints);
}

TEST_F(SmallExport, NamesTheLineThatWasChanged) {
  lines[lines.find("percent\":5") + 9] = '9';
  EXPECT_EQ(integer_at(error_of(verify()), "seq"), 5);
}

TEST_F(SmallExport, FailsWithALineDroppedAddedOrMoved) {
  using Seqs = std::initializer_list<uint64_t>;
  for (const Seqs seqs : {Seqs{5, 6}, Seqs{4, 6}, Seqs{4, 5}, Seqs{}, Seqs{3, 4, 5, 6},
                          Seqs{4, 5, 5, 6}, Seqs{4, 5, 6, 7}, Seqs{4, 6, 5}}) {
    hold(seqs);
    EXPECT_FALSE(verify()) << lines;
  }
}

TEST_F(SmallExport, FailsWithItsLastLineMovedIntoTheProof) {
  hold({4, 5});
  edit_proof([&](ExportProof& edited) {
    edited.last = {5};
    edited.line_after = line(6);
    edited.right = must(merkle::cover_hashes(6, 9, log().nodes()));
  });
  EXPECT_EQ(integer_at(error_of(verify()), "seq"), 6);
}

TEST_F(SmallExport, FailsWithItsFirstLineMovedIntoTheProof) {
  hold({5, 6});
  edit_proof([&](ExportProof& edited) {
    edited.first = {5};
    edited.line_before = line(4);
    edited.left = must(merkle::cover_hashes(0, 3, log().nodes()));
  });
  EXPECT_EQ(integer_at(error_of(verify()), "seq"), 4);
}

TEST_F(SmallExport, FailsWithItsBoundsWidened) {
  edit_proof([](ExportProof& edited) { *edited.since -= Duration(1); });
  EXPECT_FALSE(verify());
  edit_proof([&](ExportProof& edited) {
    edited.since = time_of(3);
    edited.seal.reset();
  });
  EXPECT_FALSE(verify());
}

TEST_F(SmallExport, FailsWithoutARegistration) {
  edit_proof([](ExportProof& edited) { edited.registrations.clear(); });
  EXPECT_FALSE(verify());
}

TEST_F(SmallExport, FailsSignedByAnotherKey) {
  const Head claimed = must(Head::claimed_in(head));
  head = SigningKey(claimed.origin, std::string(32, 'x')).sign(claimed.size, claimed.root);
  EXPECT_FALSE(verify());
}

TEST_F(SmallExport, FailsAgainstAHeadOfAnotherHistory) {
  for (uint64_t size = 1; size <= 10; ++size) {
    EXPECT_FALSE(verify(service.service().key.sign(size, sha256({"other"})))) << size;
  }
}

}  // namespace
}  // namespace rollcall
