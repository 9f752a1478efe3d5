#include <algorithm>
#include <csignal>
#include <cstdio>

#include <poll.h>

#include "core/base/text.h"
#include "core/events/seat.h"
#include "tools/rollcall/cli/command.h"
#include "tools/rollcall/views/instances.h"
#include "tools/rollcall/views/terminal.h"

namespace rollcall {
namespace {

constexpr int kRefreshMs = 1000;
constexpr size_t kLinesAroundRows = 4;

volatile std::sig_atomic_t watch_interrupted = 0;

// The terminal's other screen, without a cursor or wrapped lines, for as long as this lives.
class Screen {
 public:
  Screen() { print_raw("\x1b[?1049h\x1b[?25l\x1b[?7l"); }
  Screen(const Screen&) = delete;
  ~Screen() { print_raw("\x1b[?7h\x1b[?25h\x1b[?1049l"); }

  // Over the last frame, since clearing first would flicker.
  static void draw(const std::string& frame) {
    std::string text = "\x1b[H";
    for (const char c : frame) c == '\n' ? text += "\x1b[K\n" : text += c;
    print_raw(text + "\x1b[J");
  }
};

int urgency(const Json& instance) {
  if (waits_for_a_person(instance)) return 0;
  const std::string& status = text_at(instance, "status");
  if (is_loss(enum_named<Ending>(text_at(instance, "ending")).value_or(Ending::kUnknown))) return 2;
  return status == "active" ? 1 : status == "stale" ? 2 : 3;
}

// Rows keep their places from one frame to the next, which the order by heartbeat would not.
std::string frame_of(const Json& reply, size_t height) {
  Json::array_t rows = list_at(reply, "instances");
  if (rows.empty()) return "No instances.\n";
  std::ranges::sort(rows, {}, [](const Json& row) {
    return std::tuple(urgency(row), std::string_view(text_at(row, "instance_id")));
  });
  if (height > kLinesAroundRows) rows.resize(std::min(rows.size(), height - kLinesAroundRows));
  const int64_t hidden = integer_at(reply, "total_count").value_or(0) - std::ssize(rows);
  return instance_table(rows) + '\n' + instance_counts(reply) +
         (hidden > 0 ? fmt::format("; {} not shown\n", hidden) : "\n");
}

void show_frame(const Result<std::string>& reply, bool json) {
  if (json) return print_json(reply ? reply.value() : dump(reply.error().to_json()));
  const std::string frame = reply ? frame_of(parse_stored(reply.value()), terminal_height())
                                  : styled(reply.error().message, Style::kBad) + '\n';
  stdout_is_terminal() ? Screen::draw(frame) : print_raw(frame + '\n');
}

// It goes on until it is interrupted, and outwaits a daemon that is away.
Result<int> watch_instances(Invocation& invocation) {
  if (has(invocation.args, "as_of") || has(invocation.args, "cursor"))
    return bad_usage("--watch shows the present from the top, so it takes no --as-of or --cursor");
  invocation.args.emplace("limit", 10'000);
  Result<std::string> reply = TRY(invocation.daemon.call("list_instances", invocation.args));
  invocation.daemon.set_patience(std::chrono::seconds(2));
  for (const int signal : {SIGINT, SIGTERM})
    std::signal(signal, [](int) { watch_interrupted = 1; });
  std::optional<Screen> screen;
  if (stdout_is_terminal() && !invocation.json) screen.emplace();
  while (true) {
    show_frame(reply, invocation.json);
    if (std::fflush(stdout) != 0) return 0;
    if (watch_interrupted == 0) poll(nullptr, 0, kRefreshMs);  // A signal cuts it short.
    if (watch_interrupted != 0) return 0;
    reply = invocation.daemon.call("list_instances", invocation.args);
  }
}

}  // namespace

Command define_ls() {
  Command command = command_for(
      "list_instances", "ls", "List instances",
      "  rollcall ls --active-only\n  rollcall ls --watch\n  rollcall ls --state waiting\n  "
      "rollcall ls --project odin --as-of 'yesterday 18:00'");
  command.with({"watch", "Keep the list on the screen, with those waiting for you first.",
                Option::Shape::kSwitch});
  command.run = [](Invocation& invocation) {
    if (invocation.take("watch") == true) return watch_instances(invocation);
    return call_and_show(invocation, "list_instances",
                         [](const Json& reply) { print_raw(instance_list(reply)); });
  };
  return command;
}

}  // namespace rollcall
