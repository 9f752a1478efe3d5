// Finding the transcripts that harnesses have left on this machine.
#pragma once

#include "core/harness/harness.h"
#include "core/os/growing_file.h"

namespace rollcall {

struct TranscriptFile {
  std::string path;
  FileStamp stamp;
  int64_t born_ns = 0;
};

struct Unreadable {
  std::string path;
  std::string reason;  // A sentence, without its full stop.

  friend auto operator<=>(const Unreadable&, const Unreadable&) = default;

  static constexpr std::string_view kSchemaName = "Unreadable";
  static constexpr std::string_view kRequired = "path reason";
};
BOOST_DESCRIBE_STRUCT(Unreadable, (), (path, reason))

struct TranscriptListing {
  // The first made comes first, since a fork is made after what it copies.
  std::vector<TranscriptFile> files;
  std::vector<Unreadable> unlisted;   // Folders.
  std::vector<Unreadable> old_forms;  // What holds conversations, and is not understood.
};

// The harness's own folder, by this process's variables.
Path account_of(const Harness& harness, const Path& user_home);
// Where it keeps its transcripts, likewise. None if they cannot be read.
std::vector<Path> transcript_places(const Harness& harness, const Path& user_home);

TranscriptListing list_transcripts(const TranscriptFormat& format, const std::vector<Path>& places);

}  // namespace rollcall
