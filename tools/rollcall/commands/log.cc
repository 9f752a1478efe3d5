#include <cstdio>

#include "core/events/event.h"
#include "tools/rollcall/cli/export_folder.h"
#include "tools/rollcall/views/events.h"
#include "tools/rollcall/views/terminal.h"

namespace rollcall {
namespace {

using Format = EventPrinter::Format;

Result<int> log(Invocation& invocation) {
  Json& args = invocation.args;
  const bool follow = invocation.take("follow") == true;
  const bool csv = invocation.take("csv") == true;
  const Json from = invocation.take("from");
  if (follow && !from.is_null())
    return bad_usage("An export does not grow, so --follow does not go with --from");
  const bool heartbeats = invocation.take("heartbeats") == true;
  if (csv && invocation.json) return bad_usage("Choose --csv or --json, not both");
  const Format format = csv ? Format::kCsv : invocation.json ? Format::kJson : Format::kTimeline;
  const bool hides_heartbeats =
      format == Format::kTimeline && !heartbeats && !has(args, "event_type");
  if (hides_heartbeats) {
    args["exclude_event_type"] =
        fmt::format("{},{}", events::Heartbeat::kType, text_at(args, "exclude_event_type"));
  }
  // They are of the past, and would bury what happened at the time of the import.
  if (format == Format::kTimeline && !has(args, "instance_id"))
    args.emplace("exclude_imported", true);
  TRY(resolve_times(args));

  EventPrinter printer(format);
  const auto print = [&](std::string_view line) {
    printer.print(line);
    return !follow || std::fflush(stdout) == 0;
  };
  if (from.is_null()) {
    const auto read = [&] {
      return follow ? invocation.daemon.follow(args, print) : invocation.daemon.stream(args, print);
    };
    // A daemon from before an upgrade lacks that filter, and has no imported events either.
    const Status done = read();
    TRY(!done && text_at(done.error().details, "field") == "exclude_imported" &&
                args.erase("exclude_imported") > 0
            ? read()
            : done);
  } else {
    TRY(TRY(ExportFolder::open(from.get<std::string>()))
            .query(args, [&](std::string_view line, const EventLine&) { return print(line); }));
  }
  if (printer.count() == 0 && format == Format::kTimeline) say("No events.");
  if (hides_heartbeats && stdout_is_terminal())
    say("Heartbeats are left out; --heartbeats shows them.", Style::kFaint);
  return 0;
}

}  // namespace

Command define_log() {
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
      .with(from_option())
      .run = log;
  return command;
}

}  // namespace rollcall
