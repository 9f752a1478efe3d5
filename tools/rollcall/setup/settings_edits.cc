#include "tools/rollcall/setup/settings_edits.h"

#include <algorithm>

#include "core/base/text.h"
#include "core/home/toml.h"

namespace rollcall {
namespace {

std::string command_line(const Installation& installation, std::string_view words) {
  if (installation.managed)
    return fmt::format("{} {} --managed", shell_quote(installation.program.string()), words);
  return fmt::format("{} {} --home {}", shell_quote(installation.program.string()), words,
                     shell_quote(installation.home.string()));
}

// What follows a command of ours, so that a harness whose rollcall is gone works as if it had none.
// Some take a hook's failure for a denial, and some show an error if their input is left unread.
std::string or_else(const std::string& chain = {}) {
  return " 2>/dev/null || " + (chain.empty() ? "cat >/dev/null" : "sh -c " + shell_quote(chain));
}

const std::string& command_of_handler(const Json& handler) {
  return text_at(handler, has(handler, "bash") ? "bash" : "command");
}

// Wherever rollcall was installed at the time.
bool runs_rollcall(const Json& handler, std::string_view subcommand) {
  const std::string& command = command_of_handler(handler);
  return command.find(fmt::format("rollcall {}", subcommand)) != std::string::npos ||
         command.find(fmt::format("rollcall' {}", subcommand)) != std::string::npos;
}

bool is_our_hook(const Json& handler) { return runs_rollcall(handler, "hook --h"); }

// The command's first words, as far as they are written as shell_quote writes them. Those are
// removed from `command`.
Words take_quoted_words(std::string_view& command) {
  Words words;
  while (!command.empty()) {
    std::string word;
    size_t end = 0;
    for (bool quoted = false; end < command.size() && (quoted || command[end] != ' '); ++end) {
      if (command[end] == '\'') {
        quoted = !quoted;
        continue;
      }
      if (!quoted && command.substr(end).starts_with("\\'")) ++end;
      word += command[end];
    }
    if (shell_quote(word) != command.substr(0, end)) break;
    words.push_back(std::move(word));
    command = trim(command.substr(end));
  }
  return words;
}

// If the status line is rollcall's and nothing more, the command that it chains, or empty.
std::optional<std::string> chained_in(const Json& line) {
  std::string_view rest = text_at(line, "command");
  const Words words = take_quoted_words(rest);
  if (words.size() < 2 || !words[0].ends_with("rollcall") || words[1] != "statusline")
    return std::nullopt;
  const auto flag = std::find(words.begin(), words.end() - 1, "--chain");
  std::string chain = flag == words.end() - 1 ? "" : flag[1];
  if (!rest.empty() && rest != trim(or_else(chain))) return std::nullopt;
  return chain;
}

Json server_entry(const Installation& installation) {
  if (installation.harness.server_is_one_list)
    return {{"command", {installation.program, "mcp", "--home", installation.home}}};
  return {{"command", installation.program}, {"args", {"mcp", "--home", installation.home}}};
}

Words command_of(const Json& server) {
  if (at(server, "command").is_array()) return texts_at(server, "command");
  Words words = texts_at(server, "args");
  words.insert(words.begin(), text_at(server, "command"));
  return words;
}

// Any other entry of that name was written by the user, and stays as it is.
bool is_our_server(const Json& server) {
  const Words words = command_of(server);
  return words.size() == 4 && words[1] == "mcp" && words[2] == "--home";
}

const Json& server_in(const Json& settings, const Harness& harness) {
  return at(at(settings, has(settings, "mcp_servers") ? "mcp_servers" : harness.servers_key),
            "rollcall");
}

bool is_users_bridge(const Json& server) {
  return has(server, "command") && !is_our_server(server);
}

// The member, made if it is missing.
Result<Json*> member(Json& object, const std::string& key, const Json& empty) {
  Json& value = object[key];
  if (value.is_null()) value = empty;
  if (value.type() != empty.type())
    return invalid("its '{}' is not {}", key, empty.is_array() ? "a list" : "an object");
  return &value;
}

Status add_hooks(Json& settings, const Installation& installation) {
  const Harness& harness = installation.harness;
  const std::string command =
      command_line(installation, fmt::format("hook --harness {}", harness.name));
  const ManagedFiles names = installation.managed ? harness.managed : ManagedFiles();
  const Json handler = {{"type", "command"},
                        {names.command_key, command + or_else()},
                        {names.timeout_key, harness.hook_timeout}};
  if (harness.flat_hooks) settings.emplace("version", 1);
  Json& hooks = *TRY(member(settings, "hooks", Json::object()));
  for (const std::string_view event : harness.hook_events) {
    Json& entries = *TRY(member(hooks, std::string(event), Json::array()));
    if (const std::optional<HookPlace> place = place_of_our_hook(settings, event)) {
      Json& entry = entries[place->entry];
      Json& ours = place->handler ? entry["hooks"][*place->handler] : entry;
      // To change one that a person has trusted would turn it off.
      if (command_of_handler(ours) != command || !installation.trusted_events.contains(event))
        ours[names.command_key] = command + or_else();
      ours.emplace("type", "command");  // Copilot CLI blocks the prompt at a policy that lacks it.
    } else {
      entries.push_back(harness.flat_hooks ? handler : Json{{"hooks", Json::array({handler})}});
    }
  }
  return ok();
}

Json plugin_address(const Harness& harness) { return "file://" + harness.managed.hooks.string(); }

// A switch that the administrator has set stays as it is.
Status add_managed_entries(Json& settings, const Installation& installation) {
  const Harness& harness = installation.harness;
  if (!harness.plugin.empty()) {
    Json& plugins = *TRY(member(settings, "plugin", Json::array()));
    if (std::ranges::count(plugins, plugin_address(harness)) == 0)
      plugins.push_back(plugin_address(harness));
    return ok();
  }
  if (const std::string table(harness.managed.switch_table); !table.empty())
    TRY(member(settings, table, Json::object()))->emplace(harness.managed.switch_key, true);
  return add_hooks(settings, installation);
}

Status add_status_line(Json& settings, const Installation& installation) {
  if (has_wrapped_status_line(settings)) return ok();
  // While idle the status line is the only thing that runs, which makes it a free heartbeat.
  Json& line = *TRY(member(settings, "statusLine",
                           {{"type", "command"}, {"command", ""}, {"refreshInterval", 30}}));
  const std::string own = chained_in(line).value_or(text_at(line, "command"));
  line["command"] = command_line(installation, "statusline") +
                    (own.empty() ? "" : " --chain " + shell_quote(own)) + or_else(own);
  return ok();
}

// True if that left the list empty.
bool remove_hooks_from(Json& entries) {
  if (!entries.is_array()) return false;
  for (size_t i = entries.size(); i-- > 0;) {
    const bool emptied =
        !list_at(entries[i], "hooks").empty() && remove_hooks_from(entries[i]["hooks"]);
    if (emptied || is_our_hook(entries[i])) entries.erase(i);
  }
  return entries.empty();
}

void drop_if_empty(Json& settings, const char* key) {
  if (at(settings, key).empty()) settings.erase(key);
}

void remove_server(Json& settings, const char* key) {
  if (!is_our_server(at(at(settings, key), "rollcall"))) return;
  settings[key].erase("rollcall");
  drop_if_empty(settings, key);
}

constexpr std::string_view kCommandLine = "\nconst COMMAND = ";

std::string plugin_mark(const Harness& harness) {
  return fmt::format("`rollcall setup {}` writes this file, and overwrites edits.\n", harness.name);
}

// The text without rollcall's table. With `subtables`, also without those under it.
std::string cut_table(std::string_view text, bool subtables) {
  std::string kept;
  std::string comments;  // Those at a table's end belong to what follows.
  bool inside = false;
  while (!text.empty()) {
    const std::string_view line = text.substr(0, std::min(text.find('\n'), text.size() - 1) + 1);
    text.remove_prefix(line.size());
    std::string bare(line);
    std::erase_if(bare, [](char c) {
      return std::string_view(" \t\n\"'").find(c) != std::string_view::npos;
    });
    if (bare.starts_with('[')) {
      const bool was_inside = inside;
      inside = bare.starts_with("[mcp_servers.rollcall]") ||
               (subtables && bare.starts_with("[mcp_servers.rollcall."));
      if (inside && !was_inside && comments.ends_with('\n') &&
          (comments == "\n" || comments.ends_with("\n\n")))
        comments.pop_back();
      if (!inside || !was_inside) kept += comments;
      comments.clear();
    }
    if (bare.empty() || bare.starts_with('#')) {
      comments += line;
    } else {
      if (!inside) kept += comments + std::string(line);
      comments.clear();
    }
  }
  return kept + comments;
}

// The edit is by text, so the result is read back to see that it changed nothing else.
Result<std::string> checked_toml(const Json& before, std::string edited, const Json& wanted_entry) {
  const auto others = [](Json settings) {
    settings["mcp_servers"] = without(at(settings, "mcp_servers"), {"rollcall"});
    return nlohmann::json(settings);
  };
  const Result<Json> after = parse_toml(edited);
  if (after && others(after.value()) == others(before) &&
      nlohmann::json(without(at(at(after.value(), "mcp_servers"), "rollcall"), {})) ==
          nlohmann::json(wanted_entry)) {
    return edited;
  }
  return invalid(
      "its mcp_servers cannot be edited safely; first write each as a table, [mcp_servers.NAME]");
}

Result<Json> read_toml(const std::string& text) {
  Result<Json> settings = parse_toml(text);
  return settings ? settings : invalid("it cannot be read: {}", settings.error().message);
}

}  // namespace

std::string hook_command(const Installation& installation) {
  return command_line(installation, fmt::format("hook --harness {}", installation.harness.name)) +
         or_else();
}

Status add_entries(Json& settings, const Installation& installation) {
  if (installation.managed) return add_managed_entries(settings, installation);
  if (installation.hooks) TRY(add_hooks(settings, installation));
  if (installation.hooks && installation.harness.read_status_line)
    TRY(add_status_line(settings, installation));
  const char* key = installation.harness.servers_key;
  if (installation.servers && installation.no_mcp) remove_server(settings, key);
  if (!installation.servers || installation.no_mcp) return ok();
  Json& server =
      *TRY(member(*TRY(member(settings, key, Json::object())), "rollcall", Json::object()));
  if (has(server, "url") || has(server, "httpUrl"))
    return invalid("it has a server named rollcall already, which is not the bridge");
  if (is_users_bridge(server)) return ok();
  put(server, "type", installation.harness.server_type);
  server.update(server_entry(installation));
  return ok();
}

void remove_entries(Json& settings, const Installation& installation) {
  if (installation.managed && !installation.harness.plugin.empty() &&
      at(settings, "plugin").is_array()) {
    std::erase(settings["plugin"].get_ref<Json::array_t&>(), plugin_address(installation.harness));
    drop_if_empty(settings, "plugin");
  }
  if (installation.hooks && at(settings, "hooks").is_object()) {
    Json& hooks = settings["hooks"];
    for (auto event = hooks.begin(); event != hooks.end();)
      event = remove_hooks_from(*event) ? hooks.erase(event) : std::next(event);
    drop_if_empty(settings, "hooks");
  }
  if (const auto own = chained_in(at(settings, "statusLine")); installation.hooks && own) {
    settings["statusLine"]["command"] = *own;
    if (own->empty()) settings.erase("statusLine");
  }
  if (const char* key = installation.harness.servers_key;
      installation.servers && at(settings, key).is_object()) {
    remove_server(settings, key);
    drop_if_empty(settings, key);
  }
}

std::optional<HookPlace> place_of_our_hook(const Json& settings, std::string_view event) {
  const Json::array_t& entries = list_at(at(settings, "hooks"), event);
  for (size_t entry = 0; entry < entries.size(); ++entry) {
    if (is_our_hook(entries[entry])) return HookPlace{event, entry};
    const Json::array_t& handlers = list_at(entries[entry], "hooks");
    const auto ours = std::ranges::find_if(handlers, is_our_hook);
    if (ours != handlers.end()) return HookPlace{event, entry, ours - handlers.begin()};
  }
  return std::nullopt;
}

Words programs_named_in(const Json& settings, const Harness& harness) {
  Words programs;
  const auto note = [&](const Json& handler) {
    std::string_view command = command_of_handler(handler);
    if (!is_our_hook(handler) && !runs_rollcall(handler, "statusline")) return;
    if (const Words words = take_quoted_words(command); !words.empty())
      programs.push_back(words[0]);
  };
  for (const Json& entries : at(settings, "hooks")) {
    for (const Json& entry : entries) {
      note(entry);
      std::ranges::for_each(list_at(entry, "hooks"), note);
    }
  }
  note(at(settings, "statusLine"));
  if (const Json& server = server_in(settings, harness); is_our_server(server))
    programs.push_back(command_of(server)[0]);
  std::erase_if(programs, [](const std::string& program) { return !program.starts_with('/'); });
  return programs;
}

bool lists_our_server(const Json& settings, const Harness& harness) {
  return is_our_server(server_in(settings, harness));
}

std::string plugin_for(const Installation& installation) {
  std::string text =
      fmt::format("// {}//\n{}", plugin_mark(installation.harness), installation.script);
  const size_t line = text.find(kCommandLine);
  if (line == std::string::npos) return text;
  const size_t start = line + kCommandLine.size();
  Words command = {installation.program, "hook", "--harness",
                   std::string(installation.harness.name)};
  const Words rest = installation.managed ? Words{"--managed"} : Words{"--home", installation.home};
  command.insert(command.end(), rest.begin(), rest.end());
  return text.replace(start, text.find(";\n", start) - start, encode(command));
}

bool is_our_plugin(std::string_view text, const Harness& harness) {
  return text.find(plugin_mark(harness)) != std::string_view::npos;
}

Words program_of_plugin(std::string_view text) {
  const size_t start = text.find(kCommandLine);
  if (start == std::string_view::npos) return {};
  text.remove_prefix(start + kCommandLine.size());
  const auto command = decode<Words>(text.substr(0, text.find("];") + 1));
  return command.empty() ? command : Words{command[0]};
}

bool has_wrapped_status_line(const Json& settings) {
  const Json& line = at(settings, "statusLine");
  std::string command = text_at(line, "command");
  std::erase_if(command, [](char c) { return c == '\'' || c == '"' || c == '\\'; });
  return command.find("rollcall statusline") != std::string::npos && !chained_in(line);
}

Result<std::string> add_toml_entry(const std::string& text, const Installation& installation) {
  const Json before = TRY(read_toml(text));
  const Json entry = server_entry(installation);
  Json existing = at(at(before, "mcp_servers"), "rollcall");
  if (is_users_bridge(existing) || pick(existing, {"command", "args"}) == entry) return text;
  if (has(existing, "url"))
    return invalid("it has a server named rollcall already, which is not the bridge");
  std::string edited = cut_table(text, false);
  if (!edited.empty()) edited += edited.ends_with('\n') ? "\n" : "\n\n";
  edited += "[mcp_servers.rollcall]\n";
  Json table = entry;
  table.update(without(existing, {"command", "args"}));
  for (const auto& [key, value] : table.items()) {
    if (!value.is_object())
      edited +=
          fmt::format("{} = {}\n", key, dump(value));  // JSON's strings and lists are TOML's too.
  }
  return checked_toml(before, std::move(edited), table);
}

Result<std::string> remove_toml_entry(const std::string& text) {
  const Json before = TRY(read_toml(text));
  if (!is_our_server(at(at(before, "mcp_servers"), "rollcall"))) return text;
  return checked_toml(before, cut_table(text, true), Json::object());
}

}  // namespace rollcall
