// What a successor needs to know, from the log alone.
#pragma once

#include <deque>
#include <string>
#include <vector>

#include "projections/brief/activity.h"
#include "projections/registry/instance.h"

namespace rollcall {

struct Warning {
  std::string_view code;
  std::string message;
  bool for_brief = true;  // If not, it is only for the person who runs the command.
};

// The warnings that need only the instance.
std::vector<Warning> warnings_about(const Instance& instance, Timestamp now);

class Brief {
 public:
  // One instance's events, oldest first. A long history may have its middle left out.
  void add(const Event& event);

  // Markdown, of under 8,000 characters however much there is to tell.
  std::string render(const Instance& instance, const std::vector<Warning>& warnings,
                     BriefForm form) const;

 private:
  struct Call {
    Seq seq;
    std::string story;
    Timestamp started;
    bool asked = false;  // It came to wait for a person.
    bool abandoned = false;
  };

  struct Note {
    std::string line;
    Seq unfinished_call;  // If that is what it tells of.
  };

  void follow_calls(const Event& event, const CallChanges& changes);
  void follow_plan(const std::vector<events::Step>& steps);
  void follow_life(const Event& event);
  std::string opening(const Instance& instance) const;
  void add_checkpoint(const events::Checkpoint& checkpoint, Timestamp time);
  void note(Timestamp time, std::string_view what, std::string_view story);

  std::string task_;
  std::string latest_prompt_;
  std::deque<std::string> replies_;
  std::vector<events::Step> plan_;
  std::string initial_context_;
  std::string checkpoint_;  // The agent's own last.
  std::string automatic_checkpoint_;
  std::deque<Note> since_checkpoint_;
  size_t events_since_checkpoint_ = 0;
  std::deque<Call> unfinished_;

  // Its last stop, until it has been told of that and has gone on.
  std::optional<Timestamp> stopped_at_;
  std::optional<Timestamp> resumed_at_;
  Ending ending_ = Ending::kUnknown;
  bool owed_ = false;

  Digest digest_;
};

}  // namespace rollcall
