// Putting agents back in their tmux sessions, windows and splits.
#pragma once

#include "core/events/terminal.h"
#include "core/os/spawn.h"

namespace rollcall {

struct Returner {
  std::string name;  // For its window, if it has no place to go back to.
  std::string folder;
  Words command;
  std::optional<TmuxPane> place;  // With no socket, it is on the user's present server.
  bool whole_window = false;      // Its window went too, so the other panes are not open anywhere.
};

struct Opened {
  std::string place;   // Such as "work:api".
  std::string attach;  // The command that shows it. Empty if this terminal can switch to it.
};

// Runs each command in a pane, where a shell follows it. The results are in the same order.
std::vector<Result<Opened>> open_windows(const std::vector<Returner>& returners);

}  // namespace rollcall
