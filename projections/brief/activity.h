// "What did it do?" and "who touched this file?", as a short digest of any run of events.
#pragma once

#include <map>
#include <string>

#include "core/events/filter.h"
#include "projections/brief/activity_reply.h"
#include "projections/registry/work_state.h"

namespace rollcall {

// One instance's work. It keeps counts of everything, and the latest few of each kind.
class Digest {
 public:
  // With `only_file`, other files that the same events touched are left out. Gives what the event
  // did to the calls.
  CallChanges add(const Event& event, std::string_view only_file = {});

  Seq last_seq() const { return last_seq_; }
  const std::vector<FailureEntry>& failures() const { return failures_; }
  // The most recent first.
  std::vector<FileEntry> files() const;
  InstanceActivity summary(InstanceId instance_id, std::string project) const;

 private:
  void add_work(const Event& event, const events::Work& work, Seq finished,
                std::string_view only_file);
  void add_outcome(const Event& event, const events::Outcome& outcome);
  void add_command(const Event& event, const events::Work& work, Seq finished);
  void add_files(const Event& event, std::span<const events::File> files,
                 std::string_view only_file);

  CallHistory calls_;
  Timestamp first_time_;
  Timestamp last_time_;
  Seq last_seq_;
  std::map<std::string, int64_t, std::less<>> event_counts_;
  std::vector<PromptEntry> prompts_;
  std::vector<CommandEntry> commands_;
  std::vector<FailureEntry> failures_;
  std::map<std::string, FileEntry> files_;
  bool files_dropped_ = false;
};

class Activity {
 public:
  Activity(std::string only_file, EventFilter::ProjectOf project_of)
      : only_file_(std::move(only_file)), project_of_(std::move(project_of)) {}

  using Visit = std::function<void(const EventLine&)>;
  // `scan` gives every event, in order. It is called again if there were too many instances, of
  // which the latest are then kept.
  Status read(const std::function<Status(const Visit&)>& scan);
  // With the most recently active first.
  ActivityReply reply() const;

 private:
  void add(const EventLine& event);

  std::string only_file_;
  EventFilter::ProjectOf project_of_;
  std::map<std::string, Digest, std::less<>> digests_;
  std::map<std::string, Seq, std::less<>> last_seqs_;
  bool truncated_ = false;
};

}  // namespace rollcall
