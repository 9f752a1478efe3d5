// Where a conversation runs, how it was started, and how it stopped.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "core/base/time.h"
#include "core/events/process.h"

namespace rollcall {

BOOST_DEFINE_ENUM_CLASS(Ending, kUnknown, kQuit, kFinished, kTerminalLost, kKilled, kReboot)

inline bool is_loss(Ending ending) { return ending >= Ending::kTerminalLost; }

// Whether a list or a sum has the runs that no person attends.
BOOST_DEFINE_ENUM_CLASS(OneShots, kAny, kOnly, kNone)

struct TmuxPane {
  std::string socket;
  std::string pane;  // Its id, such as %7.

  // Only tmux knows the rest, so `session` is empty until it has been asked.
  std::string session;
  std::optional<int64_t> window;
  std::string window_name;
  std::string layout;               // As select-layout takes it. Empty if the window is not split.
  std::optional<int64_t> position;  // Among the panes of the layout.

  friend bool operator==(const TmuxPane&, const TmuxPane&) = default;

  static constexpr std::string_view kNeverBlank = "socket pane";
  static constexpr auto kNotes = std::to_array<FieldNote>({
      {"layout", "Of a window that is split."},
      {"position", "Among the panes of the layout, from 0."},
  });
};
BOOST_DESCRIBE_STRUCT(TmuxPane, (), (socket, pane, session, window, window_name, layout, position))

struct Terminal {
  std::string tty;
  std::optional<TmuxPane> tmux;

  friend bool operator==(const Terminal&, const Terminal&) = default;

  static constexpr std::string_view kSchemaName = "Terminal";
  static constexpr std::string_view kNeverBlank = "tty";
  static constexpr auto kNotes = std::to_array<FieldNote>({{"", "Where it runs, or last ran."}});
};
BOOST_DESCRIBE_STRUCT(Terminal, (), (tty, tmux))

// The flags and variables that are worth repeating.
struct HarnessLaunch {
  std::vector<std::string> args;
  std::map<std::string, std::string> env;

  static constexpr std::string_view kSchemaName = "Launch";
  static constexpr std::string_view kRequired = "args env";
  static constexpr auto kNotes =
      std::to_array<FieldNote>({{"", "The flags and variables that a resume repeats."}});
  friend bool operator==(const HarnessLaunch&, const HarnessLaunch&) = default;
};
BOOST_DESCRIBE_STRUCT(HarnessLaunch, (), (args, env))

// The processes whose fates tell how a conversation ended.
struct TerminalProcesses {
  Process front;   // What shows it. For Codex that is seldom the process that runs its hooks.
  Process leader;  // The first in its terminal, usually a shell. It goes with its window.
  Process owner;   // What holds its terminal: a tmux server, an emulator, an ssh connection.
  bool one_shot = false;

  friend bool operator==(const TerminalProcesses&, const TerminalProcesses&) = default;
};
BOOST_DESCRIBE_STRUCT(TerminalProcesses, (), (front, leader, owner, one_shot))

// What is known of a conversation whose terminal is wanted.
struct TerminalSearch {
  std::string harness;
  std::string session_id;
  std::string cwd;
  Process process;  // The one that reports. Without it, only one that names the session is found.
  bool is_in_sandbox = false;

  friend bool operator==(const TerminalSearch&, const TerminalSearch&) = default;
};

// A process that may be showing that conversation.
struct TerminalCandidate {
  TerminalProcesses seat;
  std::optional<Terminal> terminal;
  HarnessLaunch launch;
  std::string resumes;   // Its ROLLCALL_RESUME.
  bool certain = false;  // It is the one that reports, or was told to open this session.
  Timestamp started;
  Timestamp last_input;  // The kernel keeps this to within eight seconds.
};

}  // namespace rollcall
