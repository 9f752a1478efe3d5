// Records the tokens of conversations that are going on, which no hook tells of. It leaves out the
// requests that the log has already, and tries again for as long as the log refuses.
#pragma once

#include "core/harness/transcript.h"
#include "net/engine/write_path.h"
#include "net/transcripts/serial_jobs.h"

namespace rollcall {

class UsageRecorder {
 public:
  UsageRecorder(WritePath& writes, const Dependencies& dependencies)
      : writes_(writes), jobs("transcripts", dependencies.post) {}

  void record(const InstanceId& maker, std::vector<Transcript::Request> requests);
  void tick();

 private:
  struct Batch {
    InstanceId maker;
    std::vector<Transcript::Request> requests;
  };

  Result<std::vector<Draft>> drafts_for(const std::vector<Batch>& batches, Seq head,
                                        Timestamp now) const;

  WritePath& writes_;
  std::vector<Batch> waiting_;
  bool is_recording_ = false;

 public:
  SerialJobs jobs;  // Imports share them. They come last, so that their thread ends first.
};

}  // namespace rollcall
