// "What did it do?" and "who touched this file?", as a short digest of any run of events.
#pragma once

#include <map>
#include <string>

#include "core/events/filter.h"
#include "projections/registry/work_state.h"

namespace rollcall {

// One instance's work. It keeps counts of everything, and the latest few of each kind.
class Digest {
 public:
  // A prompt, a command or a failure.
  struct Entry {
    Seq seq;
    Timestamp time;
    std::optional<std::string> prompt;
    std::optional<std::string> summary;
    std::string type;
    std::string command;
    bool unfinished = false;
    std::optional<bool> ok;
    bool denied = false;

    BOOST_DESCRIBE_CLASS(Entry, (),
                         (seq, time, prompt, summary, type, command, unfinished, ok, denied), (),
                         ())
  };

  struct Touch {
    std::string path;
    std::string op;  // The latest that changed it, if any did.
    int64_t count = 0;
    Seq seq;
    Timestamp time;

    BOOST_DESCRIBE_CLASS(Touch, (), (path, op, count, seq, time), (), ())
  };

  // With `only_file`, other files that the same events touched are left out. Gives what the event
  // did to the calls.
  CallChanges add(const Event& event, std::string_view only_file = {});

  Seq last_seq() const { return last_seq_; }
  const std::vector<Entry>& failures() const { return failures_; }
  // The most recent first.
  std::vector<Touch> files() const;
  Json to_json() const;

 private:
  void add_work(const Event& event, const events::Work& work, Seq finished,
                std::string_view only_file);
  void add_command(const Event& event, const events::Work& work, Seq finished);
  void add_files(const Event& event, std::span<const events::File> files,
                 std::string_view only_file);

  CallHistory calls_;
  Timestamp first_time_;
  Timestamp last_time_;
  Seq last_seq_;
  std::map<std::string, int64_t, std::less<>> event_counts_;
  std::vector<Entry> prompts_;
  std::vector<Entry> commands_;
  std::vector<Entry> failures_;
  std::map<std::string, Touch> files_;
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
  // The reply to get_activity, with the most recently active first.
  Json to_json() const;

 private:
  void add(const EventLine& event);

  std::string only_file_;
  EventFilter::ProjectOf project_of_;
  std::map<std::string, Digest, std::less<>> digests_;
  std::map<std::string, Seq, std::less<>> last_seqs_;
  bool truncated_ = false;
};

}  // namespace rollcall
