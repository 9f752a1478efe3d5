// Reads transcripts, and works out what of them the log lacks. For a worker's thread.
#pragma once

#include <set>

#include "core/home/config.h"
#include "net/api/operations/import_transcripts.h"
#include "net/engine/ledger.h"
#include "net/privacy/privacy_gate.h"
#include "net/transcripts/follower.h"
#include "net/transcripts/recorded_events.h"
#include "projections/registry/writes/import.h"

namespace rollcall {

struct ImportPlan {
  std::vector<ImportedPart> parts;  // A parent comes before its sub-agents.
  uint64_t skipped = 0;
  std::vector<Unreadable> unreadable;  // In whole or in part.
  bool holds_words_back = false;       // They are from before an erasure.
  bool put_off = false;                // It needs another transcript to be in the log first.
  bool has_more = false;         // It is of one piece of a long conversation, and not of the last.
  std::optional<int64_t> stamp;  // If nothing of the file as it now is remains to be imported.
};

// Serves one request. The index must have reached the log's head as it was when that began.
class ImportPlanner {
 public:
  struct Setting {
    const Harness& harness;
    const Ledger& ledger;
    const Config& config;
    const PrivacyGate& gate;
    api::ImportRequest request;
    Timestamp now;
    Timestamp latest_date;         // Nothing is dated later.
    Timestamp wordless_until;      // By keep_words_for.
    std::set<std::string> hooked;  // Sessions whose hooks may have more on the way.
  };

  explicit ImportPlanner(Setting setting) : setting_(std::move(setting)) {}

  // What it gives, it takes to be in the log from then on. After a plan that `has_more`, call it
  // with the same source once the index has taken that plan in, or else call `leave_source`.
  ImportPlan plan(const history::IndexReader& index_reader, const TranscriptSource& source);
  bool is_amid_source() const { return reading_.has_value(); }
  void leave_source() { reading_.reset(); }

 private:
  class ConversationPlanner;

  // Where an instance's present title came from.
  struct StoredTitle {
    bool is_imported = false;  // By a harness's word, and not a person's.
    std::optional<bool> first_prompt_has_attachment;
  };

  // What lasts from one piece of a conversation to the next.
  struct Reading {
    TranscriptFollower follower;
    RecordedEvents recorded;
    int64_t stamp = 0;
    std::map<InstanceId, StoredTitle> titles;
    bool is_at_first_piece = true;
    bool was_known = false;  // To the log, before the first piece.
    bool is_settled = true;  // Nothing was held back that may still change.
  };

  ImportPlan plan_piece(const history::IndexReader& index_reader);
  bool has_storable_ids(const TranscriptFollower::Piece& piece) const;

  const Setting setting_;
  std::set<std::pair<std::string, std::string>> planned_;  // Sessions, with a sub-agent or none.
  std::map<int64_t, std::string> makers_;                  // Requests, with their sessions.
  SharedRecords shared_records_;
  std::optional<Reading> reading_;
};

}  // namespace rollcall
