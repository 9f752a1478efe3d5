#include "tools/rollcall/setup/setup.h"

#include <algorithm>

#include "core/base/text.h"
#include "core/os/spawn.h"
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

  // What happened, or would: "changed", "unchanged" or "removed".
  Result<std::string> apply(bool removing, bool dry_run) {
    const SettingsFile file = TRY(SettingsFile::read(path_));
    if (!removing && is_merged(file)) return "unchanged";
    const std::string clean = TRY(without_ours(file));
    std::optional<std::string> wanted = removing ? clean : TRY(with_ours(file));
    if (wanted == file.text()) return "unchanged";
    if (removing) wanted = as_first_found(file, clean);
    TRY(file.check_writable());
    if (dry_run) {
      difference_ = compare(file, wanted.value_or(""));
    } else {
      if (!removing && clean == file.text()) TRY(file.keep_backup());
      TRY(wanted ? file.write(*wanted) : file.remove());
      if (removing) remove_quietly(file.backup_path());
    }
    return wanted ? "changed" : "removed";
  }

  const std::string& difference() const { return difference_; }

  // For the user to merge by hand.
  std::string snippet() const { return with_ours(SettingsFile()).value(); }

 private:
  bool is_toml() const { return path_.extension() == ".toml"; }

  // Which may be by hand, in a file that could not be rewritten.
  bool is_merged(const SettingsFile& file) const {
    const Json before = file.meaning();
    Json after = before;
    return !is_toml() && before.is_object() && add_entries(after, installation_) && after == before;
  }

  Result<std::string> with_ours(const SettingsFile& file) const {
    if (is_toml()) return add_toml_entry(file.text(), installation_);
    const Json before = TRY(file.json());
    Json after = before;
    TRY(add_entries(after, installation_));
    return after == before ? file.text() : file.format(after);
  }

  Result<std::string> without_ours(const SettingsFile& file) const {
    if (is_toml()) return remove_toml_entry(file.text());
    if (file.text().find("rollcall") == std::string::npos) return file.text();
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
    return settings;
  }

  // If nothing else has changed since setup, the very bytes that it found, or no file if it made
  // this one.
  std::optional<std::string> as_first_found(const SettingsFile& file,
                                            const std::string& clean) const {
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

bool has_hooks_off(const Harness& harness, const Path& hooks) {
  const Result<SettingsFile> file = SettingsFile::read(hooks);
  return file && harness.hooks_are_off && harness.hooks_are_off(file.value().meaning());
}

}  // namespace

bool is_installed(const Harness& harness, const Path& user_home) {
  return is_present(harness.files(user_home, variable).folder) || is_on_path(harness.program);
}

Json set_up(const Harness& harness, const Path& user_home, const Home& home, SetupMode mode) {
  const HarnessFiles files = harness.files(user_home, variable);
  Json outcome = {{"harness", harness.name}, {"title", harness.title}};
  for (const Path& path : files.hooks == files.servers ? std::vector{files.hooks}
                                                       : std::vector{files.hooks, files.servers}) {
    FileChange change(
        path, {harness, own_program(), home.root(), path == files.hooks, path == files.servers});
    const Result<std::string> result = change.apply(mode.removing, mode.dry_run);
    Json file = {{"path", path}, {"result", result ? result.value() : "left_alone"}};
    put(file, "difference", change.difference());
    if (!result) file.update({{"reason", result.error().message}, {"snippet", change.snippet()}});
    outcome["files"].push_back(std::move(file));
  }
  if (mode.removing) return outcome;
  outcome["left_to_do"] = harness.left_to_do;
  if (has_hooks_off(harness, files.hooks))
    outcome["warning"] = fmt::format(
        "{} switches all hooks off, so no prompt or command is recorded", files.hooks.string());
  return outcome;
}

}  // namespace rollcall
