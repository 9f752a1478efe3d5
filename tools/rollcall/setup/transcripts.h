// Finding the transcripts that harnesses have left on this machine.
#pragma once

#include "core/harness/harness.h"
#include "core/os/files.h"

namespace rollcall {

struct TranscriptFile {
  std::string path;
  uint64_t bytes = 0;
  int64_t born_ns = 0;
};

// The first made comes first, since a fork is made after what it copies.
std::vector<TranscriptFile> transcripts_of(const Harness& harness, const Path& user_home);

}  // namespace rollcall
