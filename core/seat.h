// Where a conversation runs, how it was started, and how it stopped.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "core/process.h"
#include "core/time.h"

namespace rollcall {

enum class Ending { kUnknown, kQuit, kFinished, kTerminalLost, kKilled, kReboot };

// Empty for kUnknown.
std::string_view name_of(Ending ending);
Ending ending_named(std::string_view name);
inline bool is_loss(Ending ending) { return ending >= Ending::kTerminalLost; }

struct TmuxPane {
  std::string socket;
  std::string pane;  // Its id, such as %7.

  // Only tmux knows the rest, so `session` is empty until it has been asked.
  std::string session;
  int64_t window = 0;
  std::string window_name;
  std::string layout;    // As select-layout takes it. Empty if the window is not split.
  int64_t position = 0;  // Among the panes of the layout.

  friend bool operator==(const TmuxPane&, const TmuxPane&) = default;
};

struct Terminal {
  std::string tty;
  std::optional<TmuxPane> tmux;

  static std::optional<Terminal> from_json(const Json& object);
  Json to_json() const;
};

// The flags and variables that are worth repeating.
struct HarnessLaunch {
  std::vector<std::string> args;
  std::map<std::string, std::string> env;

  static HarnessLaunch from_json(const Json& object);
  Json to_json() const;
};

// The processes whose fates tell how a conversation ended.
struct Seat {
  Process front;   // What shows it. For Codex that is seldom the process that runs its hooks.
  Process leader;  // The first in its terminal, usually a shell. It goes with its window.
  Process owner;   // What holds its terminal: a tmux server, an emulator, an ssh connection.
  bool one_shot = false;

  static Seat from_json(const Json& object);
  Json to_json() const;
};

// What is known of a conversation whose seat is wanted.
struct SeatSearch {
  std::string harness;
  std::string session_id;
  std::string cwd;
  Process process;  // The one that reports. Without it, only one that names the session is found.
};

// A process that may be showing that conversation.
struct Sighting {
  Seat seat;
  std::optional<Terminal> terminal;
  HarnessLaunch launch;
  std::string resumes;   // Its ROLLCALL_RESUME.
  bool certain = false;  // It is the one that reports, or was told to open this session.
  Timestamp started;
  Timestamp last_input;  // The kernel keeps this to within eight seconds.
};

}  // namespace rollcall
