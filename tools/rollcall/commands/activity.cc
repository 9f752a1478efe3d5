#include "projections/brief/activity.h"

#include <algorithm>

#include "core/base/text.h"
#include "core/base/time_input.h"
#include "tools/rollcall/cli/export_folder.h"
#include "tools/rollcall/views/terminal.h"

namespace rollcall {
namespace {

struct ActivitySource {
  std::optional<std::string> from;
};
BOOST_DESCRIBE_STRUCT(ActivitySource, (), (from))

struct ActivityFilters {
  std::optional<std::string> instance_id;
  std::string file;
};
BOOST_DESCRIBE_STRUCT(ActivityFilters, (), (instance_id, file))

std::string entry_text(const PromptEntry& entry) { return entry.prompt; }

std::string entry_text(const CommandEntry& entry) {
  if (entry.denied) return "(denied) " + entry.command;
  if (entry.ok == false) return "(failed) " + entry.command;
  return entry.unfinished ? "(unfinished) " + entry.command : entry.command;
}

std::string entry_text(const FileEntry& entry) {
  return fmt::format("{:<6} {}{}", entry.op, entry.path,
                     entry.count == 1 ? "" : fmt::format(" ({} times)", entry.count));
}

std::string entry_text(const FailureEntry& entry) { return entry.type + " " + entry.summary; }

template <class Entry>
void show_section(std::string_view heading, const std::vector<Entry>& entries) {
  if (!entries.empty()) say(fmt::format("  {}", heading), Style::kFaint);
  for (const Entry& entry : entries) {
    say(fmt::format("    {}  {}", format_local(entry.time, "%m-%d %H:%M"),
                    shorten(entry_text(entry), 160)));
  }
}

void show_digest(const InstanceActivity& digest, bool with_host) {
  const std::string format = "%Y-%m-%d %H:%M";
  say(fmt::format("{}  {}{}  {} to {}", digest.instance_id.text(), digest.project,
                  with_host ? " on " + digest.host : "", format_local(digest.first_time, format),
                  format_local(digest.last_time, format)),
      Style::kBold);
  std::vector<std::string> counts;
  counts.reserve(digest.event_counts.size());
  for (const auto& [type, count] : digest.event_counts)
    counts.push_back(fmt::format("{} {}", count, type));
  say("  " + join(counts, ", "));
  show_section("Prompts", digest.prompts);
  show_section("Commands", digest.commands);
  show_section("Files", digest.files);
  show_section("Failures", digest.failures);
  say("");
}

void show_activity(const ActivityReply& reply) {
  const std::vector<InstanceActivity>& digests = reply.instances;
  if (digests.empty()) say("No activity.");
  const bool many_hosts = std::ranges::any_of(
      digests, [&](const InstanceActivity& digest) { return digest.host != digests[0].host; });
  for (const InstanceActivity& digest : digests) show_digest(digest, many_hosts);
  if (reply.truncated)
    say("Only the most recently active conversations are shown; narrow the window for the rest.");
  say("Each list has the latest few; `rollcall log` has the rest. Both leave out imported work "
      "unless you name a conversation. " +
          reply.note,
      Style::kFaint);
}

Result<int> activity(Invocation& invocation) {
  const std::optional<std::string> from = invocation.take<ActivitySource>().from;
  if (!from)
    return call_and_show(invocation, "get_activity", showing<ActivityReply>(show_activity));
  const ExportFolder folder = TRY(ExportFolder::open(*from));
  const auto filters = invocation.peek<ActivityFilters>();
  invocation.args["exclude_imported"] = !filters.instance_id;
  Activity digests(filters.file, [&](const InstanceId& id) { return folder.project_of(id); });
  TRY(digests.read([&](const Activity::Visit& visit) {
    return folder.query(invocation.args, [&](std::string_view, const EventLine& event) {
      visit(event);
      return true;
    });
  }));
  if (invocation.json) {
    print_json(encode(digests.reply()));
  } else {
    show_activity(digests.reply());
  }
  return 0;
}

}  // namespace

Command define_activity() {
  Command command =
      command_for("get_activity", "activity", "Sum up what was done, or who touched a file",
                  "  rollcall activity 8f4a2b --since 2h\n  rollcall activity --file src/login.ts");
  command.with(from_option()).run = activity;
  return command;
}

}  // namespace rollcall
