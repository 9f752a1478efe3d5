// "What did it do?" and "who touched this file?", as a short digest of any run of events.
#pragma once

#include <deque>
#include <map>
#include <string>

#include "core/events/filter.h"

namespace rollcall {

// One instance's work. It keeps counts of everything, and the latest few of each kind.
class Digest {
 public:
  // With `only_file`, other files that the same events touched are left out.
  void add(const EventLine& event, const Json& data, std::string_view only_file = {});

  Seq last_seq() const { return last_seq_; }
  Json to_json() const;

 private:
  struct Touch {
    std::string op;  // The latest that changed it, if any did.
    int64_t count = 0;
    Seq seq;
    Timestamp time;
  };

  void add_command(const EventLine& event, const Json& data);
  void add_files(const EventLine& event, const Json& data, std::string_view only_file);

  Timestamp first_time_;
  Timestamp last_time_;
  Seq last_seq_;
  std::map<std::string, int64_t, std::less<>> event_counts_;
  std::deque<Json> prompts_;
  std::deque<Json> commands_;
  std::deque<Json> failures_;
  std::map<std::string, Touch> files_;
  bool files_dropped_ = false;
};

class Activity {
 public:
  Activity(std::string only_file, EventFilter::ProjectOf project_of)
      : only_file_(std::move(only_file)), project_of_(std::move(project_of)) {}

  void add(const EventLine& event);
  // The reply to get_activity, with the most recently active first.
  Json to_json() const;

 private:
  std::string only_file_;
  EventFilter::ProjectOf project_of_;
  std::map<std::string, Digest, std::less<>> digests_;
  bool truncated_ = false;
};

// When an event happened: for one that waited in the spool, that is before it was logged.
Timestamp moment_of(const EventLine& event, const Json& data);

}  // namespace rollcall
