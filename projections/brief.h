// What a successor needs to know, from the log alone.
#pragma once

#include <deque>
#include <string>
#include <vector>

#include "core/event.h"
#include "projections/activity.h"
#include "projections/instance.h"

namespace rollcall {

struct Warning {
  std::string_view code;
  std::string message;
};

// The warnings that need only the instance.
std::vector<Warning> warnings_about(const Instance& instance, Timestamp now);

class Brief {
 public:
  // One instance's events, oldest first. A long history may have its middle left out.
  void add(const Event& event);

  // Markdown, of under 8,000 characters however much there is to tell.
  std::string render(const Instance& instance, const std::vector<Warning>& warnings) const;

 private:
  struct Call {
    Json data;
    Timestamp started;
  };

  void follow_calls(const Event& event, const Json& data);
  void add_checkpoint(const Event& event, const Json& data);
  void note(Timestamp time, std::string_view what, std::string_view story);

  std::string task_;
  std::string latest_prompt_;
  std::string initial_context_;
  Json checkpoint_;  // The agent's own last.
  Timestamp checkpoint_time_;
  std::string automatic_checkpoint_;
  std::deque<std::string> since_checkpoint_;
  size_t events_since_checkpoint_ = 0;
  std::deque<Call> unfinished_;
  Digest digest_;
};

}  // namespace rollcall
