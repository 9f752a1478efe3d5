// Transcripts that are rows of one SQLite file. It is opened only to be read, and only briefly.
#pragma once

#include "core/harness/transcript.h"
#include "net/transcripts/records.h"

namespace rollcall {

// Where one conversation is.
struct TranscriptSource {
  Path file;
  std::string session_id;  // It matters if the file has many.

  friend auto operator<=>(const TranscriptSource&, const TranscriptSource&) = default;
};

// Those in the file, the oldest first. One that cannot be read is given as it is.
std::vector<TranscriptSource> sources_in(const TranscriptFormat& format, const Path& file);

// The conversation and then its sub-agents. Empty if it cannot be read.
std::vector<std::pair<std::string, FileStamp>> family_in(const TranscriptFormat& format,
                                                         const TranscriptSource& source);

// As read_records. `offset` is a time, and the records that have the last one are given again.
uint64_t read_rows(const TranscriptFormat& format, const TranscriptSource& source, int64_t& offset,
                   TranscriptReader& reader);

}  // namespace rollcall
