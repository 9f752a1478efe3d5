// All that is known of a harness. Each is described in its own folder, with no I/O. To add one,
// define NAME_harness() in NAME/harness.cc, and list it in harnesses().
#pragma once

#include <filesystem>
#include <functional>
#include <span>

#include "core/harness/hook_call.h"
#include "core/harness/settings.h"
#include "core/harness/transcript.h"

namespace rollcall {

// An entry of an allow-list: a flag or a variable.
struct Setting {
  enum class Takes {
    kNothing,
    kName,   // One word without spaces, such as a model.
    kPath,   // Of a file or folder that exists.
    kPaths,  // Several of those, with commas.
    kOther,  // Whatever `accepts` does.
  };

  std::vector<std::string_view> names;
  Takes takes = Takes::kNothing;
  bool many = false;  // It takes every word up to the next flag.
  bool (*accepts)(std::string_view value) = nullptr;
  std::vector<std::string_view> not_after;  // Subcommands whose flag of this name is not repeated.
};

// What an MCP call's _meta says of who makes it.
struct CallOrigin {
  std::string_view harness;  // These two are set if one bridge serves many conversations.
  std::string session_id;
  std::string agent_id;
  std::optional<std::string> workspace;
  std::string call_id;
};

struct PluginFile {
  std::string_view path;  // From the folder of `files.hooks`.
  std::string_view text;
};

struct StatusLine {
  HarnessFacts conversation;
  std::optional<int> context_percent;
  events::Limits limits;
};

struct Harness {
  std::string_view name;
  std::string_view title;

  // How it is started and resumed.
  std::string_view program;
  std::string_view resume_word;  // Followed by a session id.
  std::string_view prompt_flag;  // What comes before a first prompt, if anything.
  std::vector<Setting> flags;
  std::vector<Setting> variables;
  // Flags, or flags and their values, with which it no longer asks before it acts.
  std::vector<std::string_view> bypasses;
  // Reasons for a conversation's end that only a person can have caused.
  std::vector<std::string_view> quit_reasons;
  // Whether it ends by itself once it has answered. `words` is its whole command line.
  bool (*is_one_shot)(std::span<const std::string> words, bool has_terminal) = nullptr;
  // Whether it could resume from a transcript that has only this.
  bool (*holds_conversation)(std::string_view transcript) = nullptr;

  // For one whose terminals are clients of a server, which runs the hooks of them all.
  bool has_clients = false;
  std::vector<std::string_view> folder_flags;
  std::optional<Timestamp> (*birth_of)(std::string_view session_id) = nullptr;
  // A turn goes on while its terminal shows another conversation, and perhaps after it has gone.
  bool works_off_screen = false;
  // Started with this word, it is a server, whose bridges each serve many conversations.
  std::string_view server_word;

  // What it sends to hooks, the status line and the bridge. `read_hook`, `context_output`, `files`
  // and `is_one_shot` are needed; any other function may be left out.
  bool shares_process = false;  // One process, and one bridge, serve all its conversations.
  // It runs threads for itself that have no transcript, and managed hooks hear of those.
  bool has_hidden_threads = false;
  // Its sub-agents' calls may come under a session of their own, which nothing else names.
  bool hides_parents = false;
  std::vector<HarnessTool> tools;
  std::string_view question_tool;
  // If its hooks name an MCP tool SERVER-TOOL or the like, and say no more: what stands between.
  char server_separator = 0;
  // Nothing if there is nothing to report.
  std::optional<HookCall> (*read_hook)(const Json& payload) = nullptr;
  // What the hook prints to put `text` before the model.
  Json (*context_output)(const Json& payload, const std::string& text) = nullptr;
  StatusLine (*read_status_line)(const Json& payload) = nullptr;
  void (*read_meta)(const Json& meta, CallOrigin& origin) = nullptr;
  const char* pid_variable = nullptr;
  const char* marker_variable = nullptr;  // It sets this for the programs that it starts.
  bool marker_is_session_id = false;

  // What it writes for itself.
  bool hooks_lack_reply = false;  // The hook then takes it from the last records.
  bool hooks_join_texts = false;  // Their reply is all that was said in the turn.
  // If its hooks give only a coarse permission mode: what the records that have the true one hold.
  std::string_view mode_mark;
  TranscriptFormat transcripts;
  // For a dialog about an error, of which nothing but its screen tells. Empty if there is none.
  std::string (*failure_on_screen)(std::string_view screen) = nullptr;

  // Its settings.
  HarnessFiles (*files)(const std::filesystem::path& user_home, Variables variable) = nullptr;
  ManagedFiles managed;
  // For one with no hooks: the scripts that setup writes, each after those that it imports. One is
  // `files.hooks`, and one has a line for setup to complete that starts with "const COMMAND = ".
  std::vector<PluginFile> plugin;
  std::vector<std::string_view> hook_events;
  int hook_timeout = 5;     // In the harness's own unit.
  bool flat_hooks = false;  // Handlers stand directly under their event, not in groups.
  const char* servers_key = "mcpServers";
  std::string_view server_type;     // Of the bridge's entry, if that needs one.
  bool server_is_one_list = false;  // Its `command` has the arguments too.
  std::optional<Obstacle> (*find_obstacle)(const SettingsView& around) = nullptr;
  // For one that runs a hook only once a person has trusted it, and skips it if it changes.
  bool (*trusts_hook)(const SettingsView& around, const HookPlace& place) = nullptr;
  std::string_view left_to_do;
};

std::span<const Harness> harnesses();
// By its exact name. Null if there is none.
const Harness* find_harness(std::string_view name);
// By name, title or program, in any letter case.
const Harness* harness_meant_by(std::string_view typed);
// The one whose bridge this is. `client_name` is in lower case.
const Harness* harness_of_client(std::string_view client_name, Variables variable);
CallOrigin origin_of_call(const Json& meta);

std::vector<std::string> harness_names();
// Such as "claude, codex or gemini".
std::string harness_choices();

}  // namespace rollcall
