// Goes through the transcripts of the harnesses that are set up, for conversations that hooks
// missed. It remembers what it made of each file, and reads only those that have changed.
// For one worker's thread.
#pragma once

#include <unordered_map>

#include "core/home/config.h"
#include "core/home/setups.h"
#include "net/api/operations/check_harnesses.h"
#include "net/transcripts/follower.h"
#include "net/transcripts/missed_turns.h"

namespace rollcall {

struct UnrecordedConversation {
  std::string harness;
  std::vector<MissedTurn> turns;  // In order, and at least one.
};

struct SurveyFindings {
  std::vector<api::HarnessCheck> checks;
  std::vector<UnrecordedConversation> unrecorded;
  std::vector<events::LogGap> logged;  // The log's earlier findings of these.
};

// What was made of one transcript, as it then was. It has no words.
struct TranscriptVerdict {
  int64_t stamp = 0;
  int64_t session = 0;  // A hash of its id, if it has missed turns.
  std::vector<MissedTurn> missed;
  std::string version;
};
BOOST_DESCRIBE_STRUCT(TranscriptVerdict, (), (stamp, session, missed, version))

class StoreSurvey {
 public:
  StoreSurvey(const Home& home, const Ledger& ledger, const Config& config)
      : home_(home), ledger_(ledger), config_(config) {}

  // The log must have all that hooks had said by `now`, up to `head`.
  Result<SurveyFindings> run(Seq head, Timestamp now);
  // Keeps the verdicts for the next daemon.
  void save();

 private:
  struct Candidate {
    TranscriptSource source;
    FileStamp stamp;
  };

  void load();
  Status survey(const SetupNote& setup, SurveyFindings& findings);
  std::vector<Candidate> candidates(const Harness& harness, const SetupNote& setup,
                                    api::HarnessCheck& check) const;
  Result<TranscriptVerdict> verdict_on(const Harness& harness, const SetupNote& setup,
                                       const Candidate& candidate, api::HarnessCheck& check);
  Status read_index(const Index::Use& use) const;

  const Home& home_;
  const Ledger& ledger_;
  const Config& config_;
  Seq head_;
  Timestamp now_;
  bool is_loaded_ = false;
  bool is_saved_ = true;
  std::unordered_map<int64_t, TranscriptVerdict> verdicts_;    // By stamp.
  std::unordered_map<int64_t, TranscriptVerdict> still_good_;  // Those that this run has used.
};

}  // namespace rollcall
