#include <unistd.h>

#include "core/base/text.h"
#include "core/os/signals.h"
#include "core/os/tmux.h"
#include "net/api/operations/get_instance_details.h"
#include "net/api/operations/list_instances.h"
#include "projections/registry/list_reply.h"
#include "tools/rollcall/commands/ls/watch.h"
#include "tools/rollcall/views/roll.h"
#include "tools/rollcall/views/sheet.h"

namespace rollcall {
namespace {

struct JumpOptions {
  std::string hint;
};
BOOST_DESCRIBE_STRUCT(JumpOptions, (), (hint))

struct Jumped {
  InstanceReply instance;
  bool shown = false;

  static constexpr std::string_view kRequired = "instance shown";
};
BOOST_DESCRIBE_STRUCT(Jumped, (), (instance, shown))

Result<InstanceReply> details_of(DaemonLink& daemon, const std::string& hint) {
  return TRY(daemon.ask<api::InstanceDetails>(api::get_instance_details(), {hint})).instance;
}

Result<InstanceReply> longest_waiting(DaemonLink& daemon) {
  const ListRequest request{.state = InstanceState::kWaiting, .limit = kWholeRoll};
  std::vector<InstanceReply> waiting =
      TRY(daemon.ask<InstanceList>(api::list_instances(), request)).instances;
  std::erase_if(waiting,
                [](const InstanceReply& one) { return shown_as(one) != ShownAs::kWaiting; });
  if (waiting.empty())
    return fail(Code::kNotFound, "No agent is waiting; name one by its id or title");
  return *std::ranges::min_element(waiting, {}, &InstanceReply::state_since);
}

// A pane's id is used again by the next server, so its terminal must be the same too.
Result<TmuxPane> pane_of(const InstanceReply& instance) {
  const std::string& id = instance.instance_id.text();
  const ShownAs shown = shown_as(instance);
  if (shown == ShownAs::kLost || shown == ShownAs::kGone || shown == ShownAs::kClosed)
    return fail(Code::kInstanceClosed, "{0} is {1}; `rollcall resume {0} --tmux` brings it back",
                id, name_of(shown));
  const Terminal terminal = instance.terminal.value_or(Terminal());
  if (terminal.tty.empty() || !instance.alive.value_or(false))
    return fail(Code::kNotFound, "It is not known which terminal {} is in", id);
  if (!terminal.tmux)
    return fail(Code::kNotFound, "{} is not in tmux. Its terminal is {}", id, terminal.tty);
  const Result<std::string> tty = run_tmux(
      terminal.tmux->socket, {"display-message", "-p", "-t", terminal.tmux->pane, "#{pane_tty}"});
  if (tty && trim(tty.value()) == terminal.tty) return *terminal.tmux;
  return fail(Code::kNotFound, "{} is no longer where it was seen: {}", id, place_of(instance));
}

// False if there is no terminal here to show it in.
Result<bool> go_to(const TmuxPane& pane) {
  TRY(run_tmux(pane.socket, {"select-window", "-t", pane.pane}));
  TRY(run_tmux(pane.socket, {"select-pane", "-t", pane.pane}));
  const std::string here = socket_in(variable("TMUX"));
  if (here == pane.socket)
    return run_tmux(here, {"switch-client", "-t", pane.pane}, std::nullopt).has_value();
  if (!here.empty()) {
    const std::string attach = fmt::format("exec tmux -S {} attach -t {}", shell_quote(pane.socket),
                                           shell_quote(pane.pane));
    return run_tmux(here, {"detach-client", "-E", attach}, std::nullopt).has_value();
  }
  if (isatty(STDIN_FILENO) == 0) return false;
  // tmux draws on the terminal that it reads from, but wants it for its output too.
  return TRY(supervise({"/bin/sh", "-c", R"(exec tmux -S "$0" attach -t "$1" >&0)", pane.socket,
                        pane.pane}))
             .exit_code == 0;
}

Result<int> jump(Invocation& invocation) {
  DaemonLink& daemon = invocation.daemon;
  const std::string hint(trim(invocation.peek<JumpOptions>().hint));
  InstanceReply instance = TRY(hint.empty() ? longest_waiting(daemon) : details_of(daemon, hint));
  // A sub-agent is in its parent's terminal.
  if (is_subagent(instance)) instance = TRY(details_of(daemon, instance.parent_id.text()));
  const TmuxPane pane = TRY(pane_of(instance));
  const bool shown = TRY(go_to(pane));
  if (invocation.json) {
    print_json(encode(Jumped{instance, shown}));
  } else if (!shown) {
    say(fmt::format("Attach with: tmux -S {} attach -t {}", shell_quote(pane.socket),
                    shell_quote(pane.pane)));
  }
  return 0;
}

}  // namespace

Command define_jump() {
  return {"jump",
          "Go to an agent's tmux pane",
          "  rollcall jump\n  rollcall jump 8f4a2b\n  rollcall jump 'login page'",
          {{.key = "hint",
            .description = "An id, the start of one, or words of a title. By default, the agent "
                           "that has waited longest.",
            .positional = "HINT"}},
          jump};
}

}  // namespace rollcall
