#include "tools/rollcall/commands/history/asking.h"

#include "core/base/text.h"
#include "core/base/time_input.h"
#include "core/os/progress.h"
#include "net/api/operation.h"
#include "tools/rollcall/views/terminal.h"

namespace rollcall {
namespace {

struct ZoneOption {
  std::optional<std::string> tz;
};
BOOST_DESCRIBE_STRUCT(ZoneOption, (), (tz))

struct HistoryFilters {
  std::optional<std::string> project;
  std::optional<std::string> harness;
  std::optional<std::string> since;
  std::optional<std::string> until;
};
BOOST_DESCRIBE_STRUCT(HistoryFilters, (), (project, harness, since, until))

// Its IANA name or, for a rule in TZ, its present offset. Empty if the daemon's own will do.
std::string own_zone() {
  constexpr std::string_view kFolder = "zoneinfo/";
  std::string zone = variable("TZ");
  std::error_code unknown;
  if (zone.empty()) zone = std::filesystem::read_symlink("/etc/localtime", unknown);
  if (zone.starts_with(':')) zone.erase(0, 1);
  if (const size_t at = zone.find(kFolder); at != std::string::npos)
    zone.erase(0, at + kFolder.size());
  if (check_zone(zone)) return zone;
  return variable("TZ").empty() ? "" : format_local(wall_time(), "%Ez");
}

}  // namespace

Result<Json> ask_history(DaemonLink& daemon, std::string_view operation, const Json& args) {
  std::optional<Progress> progress;
  while (true) {
    Result<Json> reply = daemon.ask<Json>(operation, args);
    if (reply || !has(reply.error().details, "indexed")) return reply;
    const Json& details = reply.error().details;
    if (!progress) progress.emplace("Indexing the log", integer_at(details, "total").value_or(0));
    progress->reach(integer_at(details, "indexed").value_or(0));
  }
}

Result<int> ask_and_show(Invocation& invocation, std::string_view operation,
                         const std::function<void(const Json&)>& show) {
  TRY(resolve_times(invocation.args));
  if (operation_named(operation).takes("tz") && !invocation.peek<ZoneOption>().tz) {
    if (const std::string zone = own_zone(); !zone.empty()) invocation.set(ZoneOption{zone});
  }
  const Json reply = TRY(ask_history(invocation.daemon, operation, invocation.args));
  if (invocation.json) {
    print_json(dump(reply));
  } else {
    show(reply);
  }
  return 0;
}

std::string advice_if_empty(const Invocation& invocation) {
  const auto given = invocation.peek<HistoryFilters>();
  Words filters;
  for_each_member(given, [&](const char* name, const std::optional<std::string>& value) {
    if (value) filters.push_back(flag_name(name) + ' ' + *value);
  });
  return filters.empty() ? "`rollcall import` adds older conversations."
                         : "That is with " + join(filters, " ") + '.';
}

std::string local_minute(Timestamp time) { return format_local(time, "%Y-%m-%d %H:%M"); }

}  // namespace rollcall
