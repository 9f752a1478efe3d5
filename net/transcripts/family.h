// A transcript, with those of its sub-agents that lie by it.
#pragma once

#include "core/events/event.h"
#include "core/harness/harness.h"
#include "core/redaction/redactor.h"
#include "net/transcripts/database.h"

namespace rollcall {

class Family {
 public:
  Family(const Harness& harness, TranscriptSource source)
      : source(std::move(source)), format_(harness.transcripts) {}

  // Nothing if it is not there.
  std::optional<FileStamp> stamp() const;

  // Each of these counts the records that it skipped.
  // All of it, once.
  uint64_t read_whole() { return read(true); }
  // The requests that were added since the last time.
  uint64_t read_on() { return read(false); }

  struct Member {
    std::string name;  // Its file, or its id in a database. Empty if it is in its parent's file.
    std::shared_ptr<TranscriptReader> reader;
    uint64_t inode = 0;
    int64_t offset = 0;

    Transcript& transcript() const { return reader->transcript; }
  };

  const TranscriptSource source;
  std::vector<Member> members;  // Its own comes first, if it exists.

 private:
  uint64_t read(bool whole);
  uint64_t read_files(bool whole);
  uint64_t read_file(const Path& file, bool whole);
  uint64_t read_database(bool whole);
  Member& member_named(const std::string& name);
  void complete(Transcript& helper);

  const TranscriptFormat& format_;
  std::map<Timestamp, std::string> models_;  // When its own changed.
};

// A request's id as it is stored: a number, which erasing keeps and JavaScript can hold.
int64_t digest_of(const Transcript::Request& request);

// One for each turn and rate, and for each quarter of an hour of a long turn, so that every zone's
// days come out exact. `turn_of` tells turns apart.
std::vector<Draft> usage_drafts(std::span<const Transcript::Request> requests,
                                const std::function<size_t(const Transcript::Request&)>& turn_of,
                                const Redactor& redactor, Timestamp now);

}  // namespace rollcall
