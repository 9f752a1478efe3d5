// Reads one conversation's transcript, with those of its sub-agents that lie by it. It is the only
// way from a harness's files to its reader: an import follows from the start to the end.
#pragma once

#include <set>

#include "core/home/exclusion.h"
#include "core/home/transcript_files.h"
#include "core/os/file_view.h"
#include "net/transcripts/database.h"

namespace rollcall {

// The TranscriptFormat::shared_records of each folder that has been asked about.
using SharedRecords = std::map<Path, std::vector<std::string>>;

// A hash of all that a reading of a transcript depends on. `purpose` tells readings apart.
int64_t stamp_of_reading(const TranscriptSource& source, const FileStamp& stamp,
                         const Exclusion& exclusion, int64_t purpose);

class TranscriptFollower {
 public:
  using Keeps = TranscriptReader::Keeps;

  struct Member {
    std::string name;  // Its file, or its id in a database. Empty if it is in its parent's file.
    std::shared_ptr<TranscriptReader> reader;
    FileStamp stamp;
    FileStamp side_stamp;
    int64_t offset = 0;
    std::map<const TranscriptFormat::Schema*, int64_t> row_offsets;

    Transcript& transcript() const { return reader->transcript; }
  };

  // What could not be read.
  struct Trouble {
    uint64_t skipped = 0;                // Records, and the files below.
    std::vector<Unreadable> unreadable;  // Files, of which a later try may read more.
    std::vector<Unreadable> in_part;     // Those with the records that were skipped.
  };

  // As much as is worth holding in memory at once. Nearly every conversation is one piece.
  struct Piece {
    struct Part {
      Transcript transcript;
      bool is_its_end = false;
    };

    std::vector<Part> parts;  // Its own comes first, even if that has nothing more.
    Trouble trouble;
    bool is_last = false;
  };

  TranscriptFollower(const Harness& harness, TranscriptSource source, Keeps keeps,
                     FileView files = {});

  // What has been added since the last time, or the next part of that if `is_behind` afterwards.
  // `pid` is the harness's, if that is known.
  Trouble read_on(int64_t pid);
  void attach() { files_.attach(); }
  bool is_behind() const { return is_behind_; }
  // Instead of that, to read it once. The members keep nothing of what they give.
  Piece read_piece(SharedRecords& shared, size_t most_held_bytes = SIZE_MAX);

  const TranscriptSource& source() const { return source_; }
  Transcript& own() const { return members[0].transcript(); }
  Member* member_of(std::string_view agent_id);

  std::vector<Member> members;  // Its own comes first.

 private:
  void drop_inner_members();
  std::set<Path> helper_files(Trouble& trouble);
  void read_files_once(SharedRecords& shared, size_t most_held_bytes, Trouble& trouble);
  void read_shared_records(SharedRecords& shared);
  size_t held_bytes() const;
  void read_file(Member& member, int64_t most, Trouble& trouble);
  void read_database(Trouble& trouble);
  Result<std::vector<StoredSession>> find_in_database();
  void read_process_file(int64_t pid);
  Member new_member(const std::string& name) const;
  Member& member_named(const std::string& name);
  void complete_helpers();

  const TranscriptFormat& format_;
  TranscriptSource source_;
  const Keeps keeps_;
  FileView files_;
  bool is_behind_ = false;
  size_t members_ended_ = 0;  // By `read_piece`, in order.
  bool has_given_piece_ = false;
  FileStamp process_stamp_;
  std::map<Timestamp, std::string> models_;  // When its own changed.
};

}  // namespace rollcall
