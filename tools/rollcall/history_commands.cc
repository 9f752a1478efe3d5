#include <cstdio>

#include "core/event.h"
#include "tools/rollcall/command.h"
#include "tools/rollcall/event_printer.h"
#include "tools/rollcall/terminal.h"

namespace rollcall {
namespace {

using Format = EventPrinter::Format;

Result<int> log(Invocation& invocation) {
  Json& args = invocation.args;
  const bool follow = invocation.take("follow") == true;
  const bool csv = invocation.take("csv") == true;
  const bool heartbeats = invocation.take("heartbeats") == true;
  if (csv && invocation.json) return bad_usage("Choose --csv or --json, not both");
  const Format format = csv ? Format::kCsv : invocation.json ? Format::kJson : Format::kTimeline;
  if (format == Format::kTimeline && !heartbeats && !has(args, "event_type")) {
    args["exclude_event_type"] =
        fmt::format("{},{}", events::kHeartbeat, text_at(args, "exclude_event_type"));
  }
  TRY(resolve_times(args));

  EventPrinter printer(format);
  const auto print = [&](std::string_view line) {
    printer.print(line);
    return !follow || std::fflush(stdout) == 0;
  };
  TRY(follow ? invocation.daemon.follow(args, print) : invocation.daemon.stream(args, print));
  if (printer.count() == 0 && format == Format::kTimeline) say("No events.");
  return 0;
}

Command log_command() {
  Command command =
      command_for("query_events", "log", "Show what happened",
                  "  rollcall log --since 2h\n  rollcall log 8f4a2b --order desc --limit 20\n  "
                  "rollcall log --since now --follow\n"
                  "  rollcall log --since yesterday --until today --csv > yesterday.csv");
  command.option("event_type").alias = "--type";
  command.option("limit").alias = "-n";
  command
      .with({.key = "follow",
             .description = "Go on printing events as they happen.",
             .shape = Option::Shape::kSwitch,
             .alias = "-f"})
      .with({"heartbeats", "Show heartbeats too, as --json and --csv always do.",
             Option::Shape::kSwitch})
      .with({"csv", "Print CSV for a spreadsheet.", Option::Shape::kSwitch})
      .run = log;
  return command;
}

}  // namespace

std::vector<Command> history_commands() { return {log_command()}; }

}  // namespace rollcall
