#include <cstdio>

#include "core/events/event.h"
#include "tools/rollcall/cli/export_folder.h"
#include "tools/rollcall/views/events.h"
#include "tools/rollcall/views/terminal.h"

namespace rollcall {
namespace {

using Format = EventPrinter::Format;

struct LogOptions {
  bool follow = false;
  bool csv = false;
  bool heartbeats = false;
  std::optional<std::string> from;
};
BOOST_DESCRIBE_STRUCT(LogOptions, (), (follow, csv, heartbeats, from))

// Those arguments of query_events that a timeline looks at or sets.
struct LogFilters {
  std::optional<std::string> instance_id;
  std::optional<std::string> event_type;
  std::string exclude_event_type;
  std::optional<bool> exclude_imported;
};
BOOST_DESCRIBE_STRUCT(LogFilters, (),
                      (instance_id, event_type, exclude_event_type, exclude_imported))

Result<int> log(Invocation& invocation) {
  Json& args = invocation.args;
  const auto options = invocation.take<LogOptions>();
  if (options.follow && options.from)
    return bad_usage("An export does not grow, so --follow does not go with --from");
  if (options.csv && invocation.json) return bad_usage("Choose --csv or --json, not both");
  const Format format = options.csv       ? Format::kCsv
                        : invocation.json ? Format::kJson
                                          : Format::kTimeline;
  auto filters = invocation.peek<LogFilters>();
  const bool hides_heartbeats =
      format == Format::kTimeline && !options.heartbeats && !filters.event_type;
  if (hides_heartbeats) {
    filters.exclude_event_type =
        fmt::format("{},{}", events::Heartbeat::kType, filters.exclude_event_type);
  }
  // They are of the past, and would bury what happened at the time of the import.
  if (format == Format::kTimeline && !filters.instance_id)
    filters.exclude_imported = filters.exclude_imported.value_or(true);
  invocation.set(filters);
  TRY(resolve_times(args));

  EventPrinter printer(format);
  const auto print = [&](std::string_view line) {
    printer.print(line);
    return !options.follow || std::fflush(stdout) == 0;
  };
  if (!options.from) {
    const auto read = [&] {
      return options.follow ? invocation.daemon.follow(args, print)
                            : invocation.daemon.stream(args, print);
    };
    // A daemon from before an upgrade lacks that filter, and has no imported events either.
    const Status done = read();
    TRY(!done && text_at(done.error().details, "field") == "exclude_imported" &&
                args.erase("exclude_imported") > 0
            ? read()
            : done);
  } else {
    TRY(TRY(ExportFolder::open(*options.from))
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
