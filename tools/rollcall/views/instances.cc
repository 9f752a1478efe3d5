#include "tools/rollcall/views/instances.h"

#include <algorithm>

#include "core/base/text.h"
#include "core/base/time_input.h"
#include "core/events/seat.h"
#include "tools/rollcall/views/terminal.h"

namespace rollcall {
namespace {

// `status` says only whether it reports. One that is known to be alive is not stale to a person.
std::string shown_status(const Json& instance) {
  if (is_loss(enum_named<Ending>(text_at(instance, "ending")).value_or(Ending::kUnknown)))
    return "lost";
  return flag_at(instance, "alive") ? "active" : text_at(instance, "status");
}

Cell status_cell(const Json& instance, bool with_close_reason) {
  const std::string status = shown_status(instance);
  std::string reason = text_at(instance, "ending");
  if (reason.empty() && status == "stale") reason = text_at(instance, "stale_reason");
  if (with_close_reason && status == "closed" && has(instance, "close_reason"))
    reason += (reason.empty() ? "" : ", ") + text_at(instance, "close_reason");
  std::string text = reason.empty() ? status : fmt::format("{} ({})", status, reason);
  if (flag_at(instance, "conflict")) return {text + " CONFLICT", Style::kBad};
  return {text, status == "active"   ? Style::kGood
                : status == "closed" ? Style::kFaint
                                     : Style::kBad};
}

Cell state_cell(const Json& instance) {
  const std::string& state = text_at(instance, "state");
  return {state == "unknown" || at(instance, "alive") == false ? "-" : state,
          waits_for_a_person(instance) ? Style::kAttention : Style::kPlain};
}

std::string age_of(const Json& instance) {
  return format_age(std::chrono::seconds(integer_at(instance, "age_seconds").value_or(0))) + " ago";
}

std::string launch_of(const Json& instance) {
  const HarnessLaunch launch = json_as<HarnessLaunch>(at(instance, "launch"));
  std::vector<std::string> words;
  for (const auto& [name, value] : launch.env) words.push_back(name + '=' + shell_quote(value));
  for (const std::string& word : launch.args) words.push_back(shell_quote(word));
  return join(words, " ");
}

std::string terminal_of(const Json& instance) {
  const Terminal terminal =
      json_as<std::optional<Terminal>>(at(instance, "terminal")).value_or(Terminal());
  if (!terminal.tmux || terminal.tmux->session.empty()) return terminal.tty;
  return fmt::format("{}, tmux {}:{} ({}), pane {}", terminal.tty, terminal.tmux->session,
                     terminal.tmux->window.value_or(0), terminal.tmux->window_name,
                     terminal.tmux->pane);
}

std::string local_time(const Json& instance, std::string_view key) {
  const std::optional<Timestamp> time = read_time(text_at(instance, key));
  return time ? format_local(*time, "%Y-%m-%d %H:%M:%S %Z") : "";
}

}  // namespace

bool waits_for_a_person(const Json& instance) {
  return text_at(instance, "state") == "waiting" && text_at(instance, "status") != "closed" &&
         at(instance, "alive") != false;
}

std::string instance_table(const Json::array_t& instances) {
  const bool many_hosts = std::ranges::any_of(instances, [&](const Json& instance) {
    return text_at(instance, "host") != text_at(instances[0], "host");
  });
  Table table({"INSTANCE", "PROJECT", "HOST", "STATUS", "STATE", "CONTEXT", "SEEN", "HARNESS",
               "BRANCH", "EPIC"});
  for (const Json& instance : instances) {
    const int64_t percent = integer_at(instance, "context_percent").value_or(0);
    table.add({text_at(instance, "instance_id"),
               shorten(text_at(instance, "project"), 24),
               many_hosts ? shorten(text_at(instance, "host"), 24) : "",
               status_cell(instance, false),
               state_cell(instance),
               {fmt::format("{}%", percent), percent >= 80 ? Style::kAttention : Style::kPlain},
               age_of(instance),
               shorten(text_at(at(instance, "harness"), "name"), 12),
               shorten(text_at(at(instance, "git"), "branch"), 24),
               shorten(text_at(instance, "current_epic"), 40)});
  }
  return table.render();
}

std::string instance_counts(const Json& reply) {
  std::map<std::string, int64_t> counts;
  for (const std::string status : {"active", "stale", "closed"})
    counts[status] = integer_at(reply, status + "_count").value_or(0);
  for (const Json& instance : list_at(reply, "instances")) {
    --counts[text_at(instance, "status")];
    ++counts[shown_status(instance)];
  }
  std::string text = fmt::format("{} active, {} stale, {} closed", counts["active"],
                                 counts["stale"], counts["closed"]);
  if (counts["lost"] > 0)
    text += ", " + styled(fmt::format("{} lost", counts["lost"]), Style::kBad);
  if (const auto waiting = std::ranges::count_if(list_at(reply, "instances"), waits_for_a_person))
    text += ", " + styled(fmt::format("{} waiting for you", waiting), Style::kAttention);
  return text;
}

std::string instance_list(const Json& reply) {
  const Json::array_t& instances = list_at(reply, "instances");
  if (instances.empty()) return "No instances.\n";
  std::string text = instance_table(instances) + '\n' + instance_counts(reply);
  if (std::ranges::any_of(instances, [](const Json& one) { return shown_status(one) == "lost"; }))
    text += "\n`rollcall resume --all --tmux` brings the lost back.";
  if (has(reply, "next_cursor")) {
    text += fmt::format("\nShowing {} of {}. For more, raise --limit or add --cursor {}",
                        instances.size(), dump(at(reply, "total_count")),
                        printable(text_at(reply, "next_cursor")));
  }
  return text + '\n';
}

std::string instance_sheet(const Json& instance) {
  Table sheet;
  const auto row = [&](const char* label, Cell value) {
    if (!value.text.empty()) sheet.add({{label, Style::kFaint}, std::move(value)});
  };
  const Json& harness = at(instance, "harness");
  const Json& git = at(instance, "git");
  row("Instance",
      {text_at(instance, "instance_id") + (flag_at(instance, "archived") ? " (archived)" : ""),
       Style::kBold});
  row("Project", fmt::format("{} ({})", text_at(instance, "project"), text_at(instance, "type")));
  row("Status", status_cell(instance, true));
  row("State", state_cell(instance));
  row("Context", dump(at(instance, "context_percent")) + "%");
  row("Epic", text_at(instance, "current_epic"));
  row("Created", local_time(instance, "created_at"));
  row("Last seen",
      fmt::format("{} ({})", local_time(instance, "last_heartbeat"), age_of(instance)));
  row("Closed", local_time(instance, "closed_at"));
  row("Parent", text_at(instance, "parent_id"));
  row("Previous", text_at(instance, "previous_id"));
  row("Tags", join(at(instance, "tags").get<std::vector<std::string>>(), ", "));
  row("Identity", text_at(instance, "identity"));
  row("Host", text_at(instance, "host"));
  if (has(instance, "process")) {
    const char* life = !has(instance, "alive")      ? ""
                       : flag_at(instance, "alive") ? " (alive)"
                                                    : " (gone)";
    row("Process", dump(at(at(instance, "process"), "pid")) + life);
  }
  row("Harness", text_at(harness, "name"));
  row("Session", text_at(harness, "session_id"));
  row("Folder", text_at(harness, "cwd"));
  row("Launched with", launch_of(instance));
  row("Terminal", terminal_of(instance));
  row("Transcript", text_at(harness, "transcript_path"));
  row("Worktree", text_at(git, "worktree"));
  row("Branch",
      std::string(trim(text_at(git, "branch") + " " + text_at(git, "commit").substr(0, 7))));
  row("Remote", text_at(git, "remote"));
  row("Address", flag_at(instance, "unroutable") ? "none, so it cannot be woken"
                                                 : text_at(instance, "address_type"));
  if (has(instance, "initial_context")) row("Context given", dump(at(instance, "initial_context")));
  return sheet.render();
}

}  // namespace rollcall
