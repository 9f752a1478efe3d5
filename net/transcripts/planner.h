// Reads transcripts, and works out what of them the log lacks. For a worker's thread.
#pragma once

#include <set>

#include "core/home/config.h"
#include "net/api/operations/import_transcripts.h"
#include "net/engine/ledger.h"
#include "net/privacy/privacy_gate.h"
#include "net/transcripts/follower.h"
#include "projections/registry/writes/import.h"

namespace rollcall {

struct ImportPlan {
  std::vector<ImportedPart> parts;  // A parent comes before its sub-agents.
  uint64_t skipped = 0;
  std::vector<Unreadable> unreadable;  // In whole or in part.
  bool holds_words_back = false;       // They are from before an erasure.
  bool put_off = false;                // It needs another transcript to be in the log first.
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
    std::set<std::string> hooked;  // Sessions whose hooks may have more on the way.
  };

  explicit ImportPlanner(Setting setting) : setting_(std::move(setting)) {}

  // What it gives, it takes to be in the log from then on.
  ImportPlan plan(const history::IndexReader& index_reader, const TranscriptSource& source);

 private:
  class ConversationPlanner;

  const Setting setting_;
  std::set<std::pair<std::string, std::string>> planned_;  // Sessions, with a sub-agent or none.
  std::map<int64_t, std::string> makers_;                  // Requests, with their sessions.
  SharedRecords shared_records_;
};

}  // namespace rollcall
