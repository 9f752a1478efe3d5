// The tool calls that have lately run in one worktree, and which of them a change is put down to.
#pragma once

#include <deque>
#include <set>

#include "net/observers/worktree_look.h"
#include "projections/registry/work_state.h"

namespace rollcall {

class ChangeAttribution {
 public:
  // An event of an instance that works here, or that has a call open here.
  void note(const Event& event);

  // Whether no command is running, or waiting for a look.
  bool is_idle() const;
  // When the earliest command began that has ended and not been looked at.
  std::optional<Timestamp> due_since() const;
  // Those commands are the ones that the next `attribute` is for.
  void begin_look();
  // The events for what changed while one of them ran. Any other command that was running then is
  // named too. What a file tool changed is its own.
  std::vector<Draft> attribute(const WorktreeLook& look);
  // For a worktree above or below this one: whether a command ran here then, and whether a file
  // tool was changing that file.
  bool ran_command(Timestamp from, Timestamp to) const;
  bool used_tool_on(std::string_view path, Timestamp time) const;

 private:
  struct Run {
    enum class Stage { kOpen, kDue, kLooking, kDone };

    InstanceId id;
    Seq seq;  // Of its start.
    events::Work work;
    Timestamp from;
    Timestamp to = Timestamp::max();
    Stage stage = Stage::kOpen;
    bool asking = false;  // For leave, so it has not begun.

    bool spans(Timestamp first, Timestamp last) const {
      return from - grain_of_file_times() <= last && to >= first;
    }
  };

  void begin(const Event& event, const events::Work& work);
  static void finish(Run& run, const Event& event);
  static void end(Run& run, Timestamp time);
  std::vector<const Run*> makers(Timestamp from, Timestamp to, std::string_view path) const;

  std::map<InstanceId, WorkState> work_of_;  // Of those that have a call open.
  std::deque<Run> runs_;
  std::map<std::string, Timestamp> told_;  // By path or commit, with the time of that change.
  std::set<InstanceId> told_partial_;
};

}  // namespace rollcall
