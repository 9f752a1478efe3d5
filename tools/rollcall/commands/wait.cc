#include <algorithm>

#include "core/base/text.h"
#include "core/base/time_input.h"
#include "core/events/event.h"
#include "net/api/operations/get_instance_details.h"
#include "net/api/operations/query_events.h"
#include "projections/registry/instance_reply.h"
#include "projections/registry/registry.h"
#include "tools/rollcall/cli/command.h"
#include "tools/rollcall/views/terminal.h"

namespace rollcall {
namespace {

struct WaitOptions {
  std::string instance_id;
  std::string until;
  std::string timeout;
};
BOOST_DESCRIBE_STRUCT(WaitOptions, (), (instance_id, until, timeout))

Result<Deadline> deadline_from(const std::string& typed) {
  if (typed.empty()) return Deadline::max();
  const Result<Duration> seconds = parse_duration(typed + "s");
  const Result<Duration> timeout =
      typed.find_first_not_of("0123456789.") == std::string::npos ? seconds : parse_duration(typed);
  if (!timeout) return bad_usage("--timeout: " + timeout.error().message);
  return deadline_in(std::min<Duration>(timeout.value(), std::chrono::years(100)));
}

Words awaitable_states() { return {"idle", "waiting", "working", "active", "stale", "closed"}; }

// Folds the instance's own events, so that a state that lasts only an instant is still seen.
Result<int> wait(Invocation& invocation) {
  const auto options = invocation.peek<WaitOptions>();
  const Words wanted = split(ascii_lower(options.until), ',');
  const Words known = awaitable_states();
  if (wanted.empty() || !std::ranges::all_of(wanted, [&](const std::string& word) {
        return std::ranges::count(known, word) > 0;
      })) {
    return bad_usage("--until takes one or more of: " + join(known, ", "));
  }
  const Deadline deadline = TRY(deadline_from(std::string(trim(options.timeout))));
  const auto details = TRY(invocation.daemon.ask<api::InstanceDetails>(api::get_instance_details(),
                                                                       {options.instance_id}));
  const InstanceId& id = details.instance.instance_id;

  Registry registry;
  Seq last;
  const auto fold = [&](std::string_view line) {
    const EventLine event = EventLine::parse(line).value_or(EventLine());
    if (event.type != events::Archived::kType) registry.apply(Event(event));
    last = event.seq;
    return true;
  };
  const auto reached = [&] {
    const Instance& instance = *registry.find(id);
    return std::ranges::find_if(wanted, [&](const std::string& word) {
      return word == name_of(instance.status) || word == name_of(instance.state);
    });
  };
  const auto must_wait = [&] { return reached() == wanted.end() && !registry.find(id)->closed(); };
  TRY(invocation.daemon.stream(api::query_events().encode({.instance_id = id.text()}), fold));
  if (must_wait()) {
    const Status followed = invocation.daemon.follow(
        api::query_events().encode({.after = last, .instance_id = id.text()}),
        [&](std::string_view line) { return fold(line) && must_wait(); }, deadline);
    if (!followed && !has_passed(deadline)) return followed.error();
  }
  if (must_wait())
    return fail(Code::kUnavailable, "Timed out: {} is not {} yet", id.text(), join(wanted, " or "));
  if (reached() == wanted.end())
    return fail(Code::kInstanceClosed, "{} closed before it was {}", id.text(),
                join(wanted, " or "));
  if (invocation.json) {
    print_json(encode(api::InstanceDetails{reply_of(*registry.find(id), wall_time())}));
  } else {
    say(id.text() + " is " + *reached());
  }
  return 0;
}

}  // namespace

Command define_wait() {
  return {
      "wait",
      "Block until a conversation is idle, waiting, closed or stale",
      "  rollcall wait 8f4a2b --until idle --timeout 10m\n  rollcall wait 8f4a2b --until "
      "waiting,closed && notify-send 'Your turn'",
      {{.key = "instance_id",
        .description = "Its id, or the start of its id or hash.",
        .required = true,
        .positional = "ID"},
       {.key = "until",
        .description = "idle, waiting, working, active, stale or closed; or several, with commas.",
        .required = true,
        .choices = awaitable_states()},
       {"timeout", "Give up, with exit code 1, after this long, such as 90s."}},
      wait};
}

}  // namespace rollcall
