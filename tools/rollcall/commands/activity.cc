#include "projections/brief/activity.h"

#include <algorithm>

#include "core/base/text.h"
#include "core/base/time_input.h"
#include "tools/rollcall/cli/export_folder.h"
#include "tools/rollcall/views/terminal.h"

namespace rollcall {
namespace {

std::string when(const Json& object, std::string_view key,
                 const std::string& format = "%m-%d %H:%M") {
  return format_local(read_time(text_at(object, key)).value_or(Timestamp()), format);
}

template <class Describe>
void show_section(std::string_view heading, const Json::array_t& items, Describe describe) {
  if (!items.empty()) say(fmt::format("  {}", heading), Style::kFaint);
  for (const Json& item : items)
    say(fmt::format("    {}  {}", when(item, "time"), shorten(describe(item), 160)));
}

void show_digest(const Json& digest, bool with_host) {
  const std::string format = "%Y-%m-%d %H:%M";
  say(fmt::format("{}  {}{}  {} to {}", text_at(digest, "instance_id"), text_at(digest, "project"),
                  with_host ? " on " + text_at(digest, "host") : "",
                  when(digest, "first_time", format), when(digest, "last_time", format)),
      Style::kBold);
  std::vector<std::string> counts;
  for (const auto& [type, count] : at(digest, "event_counts").items())
    counts.push_back(dump(count) + " " + type);
  say("  " + join(counts, ", "));
  show_section("Prompts", list_at(digest, "prompts"),
               [](const Json& item) { return text_at(item, "prompt"); });
  show_section("Commands", list_at(digest, "commands"), [](const Json& item) {
    return (flag_at(item, "denied")       ? "(denied) "
            : at(item, "ok") == false     ? "(failed) "
            : flag_at(item, "unfinished") ? "(unfinished) "
                                          : "") +
           text_at(item, "command");
  });
  show_section("Files", list_at(digest, "files"), [](const Json& item) {
    return fmt::format("{:<6} {}{}", text_at(item, "op"), text_at(item, "path"),
                       at(item, "count") == 1 ? "" : " (" + dump(at(item, "count")) + " times)");
  });
  show_section("Failures", list_at(digest, "failures"), [](const Json& item) {
    return text_at(item, "type") + " " + text_at(item, "summary");
  });
  say("");
}

void show_activity(const Json& reply) {
  const Json::array_t& digests = list_at(reply, "instances");
  if (digests.empty()) say("No activity.");
  const bool many_hosts = std::ranges::any_of(digests, [&](const Json& digest) {
    return text_at(digest, "host") != text_at(digests[0], "host");
  });
  for (const Json& digest : digests) show_digest(digest, many_hosts);
  if (flag_at(reply, "truncated"))
    say("Only the most recently active instances are shown; narrow the window for the rest.");
  say("Each list has the latest few; `rollcall log` has the rest. Both leave out imported work "
      "unless you name an instance. " +
          text_at(reply, "note"),
      Style::kFaint);
}

Result<int> activity(Invocation& invocation) {
  const Json from = invocation.take("from");
  if (from.is_null()) return call_and_show(invocation, "get_activity", show_activity);
  const ExportFolder folder = TRY(ExportFolder::open(from.get<std::string>()));
  invocation.args["exclude_imported"] = !has(invocation.args, "instance_id");
  Activity digests(text_at(invocation.args, "file"),
                   [&](const InstanceId& id) { return folder.project_of(id); });
  TRY(digests.read([&](const Activity::Visit& visit) {
    return folder.query(invocation.args, [&](std::string_view, const EventLine& event) {
      visit(event);
      return true;
    });
  }));
  invocation.json ? print_json(dump(digests.to_json())) : show_activity(digests.to_json());
  return 0;
}

}  // namespace

Command define_activity() {
  Command command =
      command_for("get_activity", "activity", "Sum up what agents did, or who touched a file",
                  "  rollcall activity 8f4a2b --since 2h\n  rollcall activity --file src/login.ts");
  command.with(from_option()).run = activity;
  return command;
}

}  // namespace rollcall
