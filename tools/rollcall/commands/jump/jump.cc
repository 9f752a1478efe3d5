#include <unistd.h>

#include "core/base/text.h"
#include "core/os/signals.h"
#include "core/os/tmux.h"
#include "net/api/operations/get_instance_details.h"
#include "net/api/operations/list_instances.h"
#include "net/api/operations/mark_seen.h"
#include "projections/registry/list_reply.h"
#include "tools/rollcall/commands/jump/round.h"
#include "tools/rollcall/commands/ls/asking.h"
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

// A sub-agent is in its parent's terminal.
Result<InstanceReply> holder_of(DaemonLink& daemon, const InstanceReply& instance) {
  if (!is_subagent(instance)) return instance;
  return details_of(daemon, instance.parent_id.text());
}

// The terminal of the pane that this was run in or, from a key binding, that is in front.
std::string present_pane() {
  const std::string socket = socket_in(variable("TMUX"));
  if (socket.empty()) return {};
  const Result<std::string> tty =
      run_tmux(socket, {"display-message", "-p", "#{pane_tty}"}, std::nullopt);
  return tty ? std::string(trim(tty.value())) : "";
}

// Each conversation once, for its own sake or a sub-agent's.
Result<std::vector<InstanceReply>> needing_a_person(DaemonLink& daemon) {
  const Json query = api::list_instances().encode({.limit = kWholeRoll});
  const auto list = decode<InstanceList>(TRY(list_with_few_closed(daemon, query, 0)));
  std::vector<InstanceReply> holders;
  for (const InstanceReply& one : queue_of(list.instances)) {
    InstanceReply holder = TRY(holder_of(daemon, one));
    if (std::ranges::count(holders, holder.instance_id, &InstanceReply::instance_id) == 0)
      holders.push_back(std::move(holder));
  }
  return holders;
}

// A pane's id is used again by the next server, so its terminal must be the same too.
Result<TmuxPane> pane_of(const InstanceReply& instance) {
  const std::string& id = instance.instance_id.text();
  const ShownAs shown = shown_as(instance);
  if (shown == ShownAs::kLost || shown == ShownAs::kGone || shown == ShownAs::kClosed)
    return fail(Code::kInstanceClosed, "{0} is {1}; `rollcall resume {0}{2} it back", id,
                name_of(shown), instance.sandboxed ? "` says how to bring" : " --tmux` brings");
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

struct Destination {
  InstanceReply instance;
  TmuxPane pane;
};

Result<Destination> named_by(DaemonLink& daemon, const std::string& hint) {
  const InstanceReply named = TRY(details_of(daemon, hint));
  InstanceReply instance = TRY(holder_of(daemon, named));
  TmuxPane pane = TRY(pane_of(instance));
  return Destination{std::move(instance), std::move(pane)};
}

// A log that takes no writes must not keep a person from their agent.
void mark_seen(DaemonLink& daemon, const InstanceReply& instance) {
  if (instance.needs_you < Need::kFailed) return;
  const Result<std::string> marked = daemon.call(api::mark_seen(), {instance.instance_id.text()});
  if (!marked) warn("It could not be marked as seen. " + marked.error().message);
}

// The first that needs a person or, from the pane of one that does, the one after it.
Result<Destination> next_in_queue(DaemonLink& daemon, const Home& home) {
  std::vector<InstanceReply> queue = TRY(needing_a_person(daemon));
  const std::string here = queue.empty() ? "" : present_pane();
  const auto present = std::ranges::find_if(
      queue, [&](const InstanceReply& one) { return one.terminal && one.terminal->tty == here; });
  const bool is_in_one = present != queue.end();
  if (is_in_one) {
    mark_seen(daemon, *present);
    std::ranges::rotate(queue, present + 1);
    queue.pop_back();
  }
  JumpRound round(home, here);
  std::ranges::stable_partition(queue,
                                [&](const InstanceReply& one) { return !round.has_visited(one); });
  for (InstanceReply& instance : queue) {
    Result<TmuxPane> pane = pane_of(instance);
    if (!pane) {
      warn(pane.error().message);
      continue;
    }
    round.note_visit(instance);
    return Destination{std::move(instance), std::move(pane).value()};
  }
  if (!queue.empty())
    return fail(Code::kNotFound, "Of those that need you, no other can be reached from here");
  return fail(Code::kNotFound, "Nothing {}needs you", is_in_one ? "else " : "");
}

Result<int> jump(Invocation& invocation) {
  DaemonLink& daemon = invocation.daemon;
  const std::string hint(trim(invocation.peek<JumpOptions>().hint));
  const auto [instance, pane] =
      TRY(hint.empty() ? next_in_queue(daemon, invocation.home) : named_by(daemon, hint));
  // First, since attaching lasts until the person leaves.
  mark_seen(daemon, instance);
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
          "Go to the tmux pane of the next conversation that needs you",
          "  rollcall jump\n  rollcall jump 8f4a2b\n  rollcall jump 'login page'",
          {{.key = "hint",
            .description = "An id, the start of one, or words of a title. By default, the next "
                           "that needs you.",
            .positional = "HINT"}},
          jump};
}

}  // namespace rollcall
