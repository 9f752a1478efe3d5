#include "tools/rollcall/setup/setup.h"

#include <algorithm>

#include <unistd.h>

#include "core/base/text.h"
#include "core/os/spawn.h"
#include "tools/rollcall/setup/managed_toml.h"
#include "tools/rollcall/setup/obstacles.h"
#include "tools/rollcall/setup/settings_edits.h"
#include "tools/rollcall/setup/settings_file.h"

namespace rollcall {
namespace {

size_t mentions_of_rollcall(const Json& settings) {
  const std::string text = dump(settings);
  size_t count = 0;
  for (size_t from = 0; (from = text.find("rollcall", from)) != std::string::npos; ++from) ++count;
  return count;
}

// One settings file, and what is to become of it.
class FileChange {
 public:
  FileChange(Path path, Installation installation)
      : path_(std::move(path)), installation_(std::move(installation)) {}

  // What happened, or would.
  Result<FileResult> apply(bool removing, bool dry_run) {
    const SettingsFile file = TRY(SettingsFile::read(path_));
    if (!removing && is_merged(file)) return FileResult::kUnchanged;
    const std::string clean = TRY(without_ours(file));
    std::optional<std::string> wanted = removing ? clean : TRY(with_ours(file));
    if (wanted == file.text()) return FileResult::kUnchanged;
    if (removing) wanted = as_first_found(file, clean);
    TRY(file.check_writable());
    if (dry_run) {
      difference_ = compare(file, wanted.value_or(""));
    } else {
      if (!removing && !is_plugin() && clean == file.text()) TRY(file.keep_backup());
      TRY(wanted ? file.write(*wanted, installation_.managed) : file.remove());
      if (removing) remove_quietly(file.backup_path());
    }
    return wanted ? FileResult::kChanged : FileResult::kRemoved;
  }

  const std::string& difference() const { return difference_; }

  // For the user to merge by hand.
  std::string snippet() const { return with_ours(SettingsFile()).value(); }

 private:
  bool is_toml() const { return path_.extension() == ".toml"; }

  bool is_plugin() const { return !installation_.script.empty(); }

  // Which may be by hand, in a file that could not be rewritten.
  bool is_merged(const SettingsFile& file) const {
    const Json before = file.meaning();
    Json after = before;
    return !is_toml() && !is_plugin() && before.is_object() && add_entries(after, installation_) &&
           after == before;
  }

  Result<std::string> with_ours(const SettingsFile& file) const {
    if (is_plugin() && !TRY(without_ours(file)).empty())
      return invalid("it is not one that setup wrote");
    if (is_plugin()) return plugin_for(installation_);
    if (is_toml() && installation_.managed) return add_toml_hooks(file.text(), installation_);
    if (is_toml()) return add_toml_entry(file.text(), installation_);
    const Json before = TRY(file.json());
    Json after = before;
    TRY(add_entries(after, installation_));
    return after == before ? file.text() : file.format(after);
  }

  Result<std::string> without_ours(const SettingsFile& file) const {
    if (file.text().find("rollcall") == std::string::npos) return file.text();
    if (is_plugin()) return is_our_plugin(file.text(), installation_.harness) ? "" : file.text();
    if (is_toml() && installation_.managed) return remove_toml_hooks(file.text(), installation_);
    if (is_toml()) return remove_toml_entry(file.text());
    const Json before = TRY(file.json());
    Json after = before;
    remove_entries(after, installation_);
    // Empty lists go too, which is no reason to touch a file that has nothing of ours.
    return mentions_of_rollcall(after) == mentions_of_rollcall(before) ? file.text()
                                                                       : file.format(after);
  }

  // What a file says, less what setup may have added besides its own entries.
  nlohmann::json gist(const std::string& text) const {
    if (is_toml()) return trim(text);
    Json settings = without(parse_stored(text), {});
    remove_entries(settings, installation_);
    if (installation_.harness.flat_hooks && at(settings, "version") == 1) settings.erase("version");
    const ManagedFiles& managed = installation_.harness.managed;
    if (installation_.managed && flag_at(at(settings, managed.switch_table), managed.switch_key)) {
      settings[managed.switch_table].erase(managed.switch_key);
      if (at(settings, managed.switch_table).empty()) settings.erase(managed.switch_table);
    }
    return settings;
  }

  // If nothing else has changed since setup, the very bytes that it found, or no file if it made
  // this one.
  std::optional<std::string> as_first_found(const SettingsFile& file,
                                            const std::string& clean) const {
    if (is_plugin()) return std::nullopt;
    const Result<SettingsFile> backup = file.backup();
    if (!backup || gist(backup.value().text()) != gist(clean)) return clean;
    return backup.value().exists() ? std::optional(backup.value().text()) : std::nullopt;
  }

  std::string compare(const SettingsFile& file, const std::string& wanted) const {
    const Words diff = {"diff",
                        "--unified=1",
                        "--strip-trailing-cr",
                        "--label",
                        path_,
                        "--label",
                        path_,
                        file.exists() ? path_ : "/dev/null",
                        "-"};
    const Result<Finished> ran = run_command(diff, std::chrono::seconds(10), wanted);
    return ran ? ran.value().output : snippet();
  }

  const Path path_;
  const Installation installation_;
  std::string difference_;
};

// A file that setup changes. `script` is its whole text, if it is one of a plugin's.
struct Target {
  Path path;
  std::string_view script;
};

// A running harness may load a plugin's scripts as they appear, and none may miss what it imports.
std::vector<Target> targets_of(const Harness& harness, const HarnessFiles& files, bool removing) {
  std::vector<Target> targets;
  targets.reserve(harness.plugin.size() + 2);
  for (const PluginFile& file : harness.plugin)
    targets.push_back({files.hooks.parent_path() / file.path, file.text});
  if (removing) std::ranges::reverse(targets);
  if (targets.empty()) targets.push_back({files.hooks});
  if (files.servers != files.hooks) targets.push_back({files.servers});
  return targets;
}

// Those that are the plugin's own, and empty.
void remove_plugin_folders(const Harness& harness, const HarnessFiles& files) {
  for (const PluginFile& file : harness.plugin) {
    const Path folder = Path(file.path).parent_path();
    if (!folder.empty()) rmdir((files.hooks.parent_path() / folder).c_str());
  }
}

HarnessFiles managed_files_of(const Harness& harness, const Path& root) {
  const ManagedFiles& managed = harness.managed;
  const Path hooks = root / managed.hooks.relative_path();
  return {hooks.parent_path(), hooks,
          managed.settings.empty() ? hooks : root / managed.settings.relative_path()};
}

// An absolute link in an image would be followed on this machine.
bool leads_out_of(const Path& root, const Path& file) {
  std::error_code unreadable;
  const Path relative = std::filesystem::relative(file, root, unreadable);
  return unreadable || *relative.begin() == "..";
}

FileOutcome change_file(const Path& path, Installation installation, bool removing, bool dry_run) {
  FileChange change(path, std::move(installation));
  const Result<FileResult> result = change.apply(removing, dry_run);
  FileOutcome file{path, result ? result.value() : FileResult::kLeftAlone, change.difference()};
  if (!result) {
    file.reason = result.error().message;
    file.snippet = change.snippet();
    file.take_out = removing;
  }
  return file;
}

Entries entries_in(const Harness& harness, const HarnessFiles& files) {
  Entries entries;
  for (const auto& [path, script] : targets_of(harness, files, false)) {
    const Json settings = read_harness_settings(path);
    entries.bridge |= lists_our_server(settings, harness);
    const bool is_plugin = !script.empty();
    for (const std::string& program :
         is_plugin ? program_of_plugin(read_trimmed(path)) : programs_named_in(settings, harness)) {
      entries.any = true;
      entries.program = program;
      if (access(program.c_str(), X_OK) != 0) entries.missing_program = program;
    }
  }
  return entries;
}

std::optional<Obstacle> obstacle_to(const Harness& harness, const HarnessFiles& files,
                                    bool removing) {
  if (removing && has_wrapped_status_line(read_harness_settings(files.hooks))) {
    return Obstacle{
        fmt::format("The status line in {} is not as setup wrote it, and still runs rollcall",
                    files.hooks.string()),
        "Take `rollcall statusline` out of it by hand."};
  }
  return removing ? std::nullopt
                  : find_switched_off(harness, files, managed_entries_of(harness).any);
}

}  // namespace

Path stable_program() {
  const Path path = (without_links(".") / program_as_typed()).lexically_normal();
  return path.is_absolute() && path.filename() == "rollcall" && without_links(path) == own_program()
             ? path
             : own_program();
}

bool is_installed(const Harness& harness, const Path& user_home) {
  return is_present(harness.files(user_home, variable).folder) || is_on_path(harness.program);
}

SetupOutcome set_up(const Harness& harness, const Path& user_home, const Home& home,
                    SetupMode mode) {
  const HarnessFiles files = harness.files(user_home, variable);
  SetupOutcome outcome{std::string(harness.name), std::string(harness.title)};
  bool changed = false;
  const std::set<std::string_view> trusted = trusted_events(harness, files);
  for (const auto& [path, script] : targets_of(harness, files, mode.removing)) {
    const bool hooks = path == files.hooks || !script.empty();
    const bool removing = mode.removing || (mode.no_mcp && !hooks);
    FileOutcome file =
        change_file(path,
                    {harness, stable_program(), home.root(), hooks, path == files.servers,
                     mode.no_mcp && !removing, trusted, script},
                    removing, mode.dry_run);
    changed = changed || file.result != FileResult::kUnchanged;
    outcome.files.push_back(std::move(file));
  }
  if (mode.removing && !mode.dry_run) remove_plugin_folders(harness, files);
  if (!mode.removing) {
    outcome.left_to_do = harness.left_to_do;
  } else if (changed) {
    outcome.left_to_do = fmt::format(
        "Restart any {} sessions that are open. Until then they may keep rollcall's hooks and "
        "bridge, and go on being recorded.",
        harness.title);
  }
  if (const std::optional<Obstacle> obstacle = obstacle_to(harness, files, mode.removing)) {
    outcome.warning = obstacle->message;
    outcome.fix = obstacle->fix;
  }
  return outcome;
}

SetupOutcome set_up_managed(const Harness& harness, const Path& root, const Path& program,
                            SetupMode mode) {
  const HarnessFiles files = managed_files_of(harness, root);
  SetupOutcome outcome{std::string(harness.name), std::string(harness.title)};
  std::vector<Target> targets = targets_of(harness, files, mode.removing);
  // No list may name a script that is not there.
  if (mode.removing) std::ranges::rotate(targets, targets.end() - 1);
  for (const auto& [path, script] : targets) {
    if (leads_out_of(root, path)) {
      outcome.files.push_back({.path = path,
                               .result = FileResult::kLeftAlone,
                               .reason = "a link leads out of the image"});
      continue;
    }
    const Installation installation{
        .harness = harness, .program = program, .hooks = true, .script = script, .managed = true};
    outcome.files.push_back(change_file(path, installation, mode.removing, mode.dry_run));
  }
  if (mode.removing && !mode.dry_run) remove_plugin_folders(harness, files);
  if (const std::optional<Obstacle> obstacle =
          mode.removing ? std::nullopt : find_against_managed(harness, files, root)) {
    outcome.warning = obstacle->message;
    outcome.fix = obstacle->fix;
  }
  return outcome;
}

Entries entries_of(const Harness& harness, const Path& user_home) {
  return entries_in(harness, harness.files(user_home, variable));
}

Entries managed_entries_of(const Harness& harness) {
  return entries_in(harness, managed_files_of(harness, "/"));
}

}  // namespace rollcall
