#include "core/os/tmux.h"

#include <algorithm>

#include <sys/stat.h>

#include "core/base/text.h"
#include "core/os/processes.h"
#include "core/os/spawn.h"
#include "net/wake/delivery.h"

namespace rollcall {
namespace {

Result<std::string> tmux(const std::string& socket, const Words& arguments) {
  Result<std::string> output = run_tmux(socket, arguments);
  return output ? output : undelivered("tmux_unavailable");
}

// The server that the agent runs under, which need not be the default one.
std::string socket_of(int64_t pid) { return socket_in(environment_of(pid)["TMUX"]); }

int64_t device_of(const std::string& terminal) {
  struct stat facts{};
  return stat(terminal.c_str(), &facts) == 0 ? static_cast<int64_t>(facts.st_rdev) : -1;
}

// An agent that another one runs as a tool may share its terminal, foreground and envelope, but the
// keys would go to the other.
bool reads_its_terminal(int64_t pid, const ProcessFacts& facts) {
  return device_of(fmt::format("/proc/{}/fd/0", pid)) == facts.terminal;
}

// A process keeps its pid when it turns into a shell with exec. One that runs a script is no
// prompt.
bool is_interactive_shell(int64_t pid, const ProcessFacts& facts) {
  if (!is_shell(facts)) return false;
  const Words words = command_line_of(pid);
  const auto is_option = [](const std::string& word) { return word.starts_with('-'); };
  return words.empty() || std::all_of(words.begin() + 1, words.end(), is_option);
}

struct PaneRow {
  std::string id;
  bool takes_keys_alone = false;
  Words names;
};

// The pane on that terminal, with every name that means it. tmux itself would match names by
// prefix, so they are compared here.
Result<PaneRow> pane_on(const std::string& socket, int64_t terminal) {
  const std::string rows =
      TRY(tmux(socket, {"list-panes", "-a", "-F",
                        "#{pane_tty}:#{pane_id}:#{pane_in_mode}#{pane_synchronized}#{pane_input_"
                        "off}:#{pane_index}:#{window_index}:#{session_name}:#{window_name}"}));
  PaneRow pane;
  // A window may be linked into several sessions.
  for (const std::string& row : split(rows, '\n')) {
    const Words fields = split(row, ':');
    if (fields.size() < 6 || device_of(fields[0]) != terminal) continue;
    pane.id = fields[1];
    pane.takes_keys_alone = fields[2] == "000";
    pane.names.insert(pane.names.end(), {fields[1], fields[5], fields[5] + ":"});
    for (const std::string& window : {fields[4], join(std::span(fields).subspan(6), ":")}) {
      pane.names.insert(pane.names.end(),
                        {fields[5] + ":" + window, fields[5] + ":" + window + "." + fields[3]});
    }
  }
  if (pane.id.empty()) return undelivered("pane_not_found");
  return pane;
}

}  // namespace

// It starts from the instance's own process, not from the name: names and pane ids are used again,
// and a process is not.
Result<Pane> find_pane(const Presence::Route& route) {
  const std::optional<ProcessFacts> agent = inspect_process(route.owner.pid);
  if (!agent || liveness_of(route.owner) != Liveness::kRunning)
    return undelivered("process_not_found");
  const std::string socket = socket_of(route.owner.pid);
  const PaneRow pane = TRY(pane_on(socket, agent->terminal));
  if (route.address.type == Address::kTmuxSession) {
    const std::string& name = route.address.value;
    if (std::ranges::count(pane.names, name.substr(name.starts_with('=') ? 1 : 0)) == 0)
      return undelivered("not_in_that_pane");
  } else if (const auto addressed = inspect_process(TRY(addressed_pid(route)));
             !addressed || addressed->terminal != agent->terminal) {
    return undelivered("not_in_that_pane");
  }
  if (agent->stopped || agent->group != agent->foreground_group ||
      !reads_its_terminal(route.owner.pid, *agent))
    return undelivered("not_in_foreground");
  if (is_interactive_shell(route.owner.pid, *agent)) return undelivered("at_a_shell");
  // In copy mode keys are commands, and synchronized panes all get them.
  if (!pane.takes_keys_alone) return undelivered("pane_busy");
  return Pane{socket, pane.id};
}

Status type_phrase(const Pane& pane) {
  TRY(tmux(pane.socket, {"send-keys", "-t", pane.id, "-l", std::string(kWakePhrase)}));
  return ok();
}

Status press_enter(const Pane& pane) {
  TRY(tmux(pane.socket, {"send-keys", "-t", pane.id, "Enter"}));
  return ok();
}

}  // namespace rollcall
