// Transcripts that are rows of one SQLite file. It is opened only to be read, and only briefly.
#pragma once

#include "core/harness/transcript.h"
#include "core/os/growing_file.h"

namespace rollcall {

// Where one conversation is.
struct TranscriptSource {
  Path file;
  std::string session_id;  // It matters if the file has many.

  friend auto operator<=>(const TranscriptSource&, const TranscriptSource&) = default;
};

struct StoredSession {
  std::string id;
  Timestamp changed;
  const TranscriptFormat::Schema* schema = nullptr;
};

// Its conversations, the oldest first.
Result<std::vector<StoredSession>> sessions_in(const TranscriptFormat& format, const Path& file);

// A conversation and then its sub-agents, once for each schema that has it.
Result<std::vector<StoredSession>> conversation_in(const TranscriptFormat& format,
                                                   const TranscriptSource& source);

// As read_records. `offset` is a time, and the records that changed at that time are given again.
Result<uint64_t> read_rows(const TranscriptFormat::Schema& schema, const TranscriptSource& source,
                           int64_t& offset, TranscriptReader& reader);

}  // namespace rollcall
