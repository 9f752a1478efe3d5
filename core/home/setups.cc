#include "core/home/setups.h"

#include "core/base/crypto.h"
#include "core/base/text.h"
#include "core/home/transcript_files.h"

namespace rollcall {
namespace {

std::optional<SetupNote> read_setup_note(const Path& file) {
  auto note = decode<SetupNote>(skip_bom(read_trimmed(file)));
  if (note.harness.empty() || note.since == Timestamp()) return std::nullopt;
  return note;
}

bool is_set_up_for_everyone(const Harness& harness) {
  const std::string text = read_trimmed(
      harness.managed.settings.empty() ? harness.managed.hooks : harness.managed.settings);
  return text.find(harness.plugin.empty() ? " --managed" : harness.managed.hooks.string()) !=
         std::string::npos;
}

// Whether settings have the path as a whole word, however it is quoted.
bool mentions_path(std::string_view settings, const Path& path) {
  const std::string as_json = dump(Json(path));
  const std::string name = as_json.substr(1, as_json.size() - 2);
  return std::ranges::any_of(std::string_view(R"("' )"), [&](char end) {
    return settings.find(name + end) != std::string_view::npos;
  });
}

}  // namespace

Path Setups::file_of(const Harness& harness, const Path& user_home) const {
  const Hash folder = sha256({account_of(harness, user_home).native()});
  return home_.setups() /
         fmt::format("{}-{}.json", harness.name, to_hex(view(folder).substr(0, 4)));
}

Result<std::vector<SetupNote>> Setups::all() const {
  std::vector<SetupNote> notes;
  std::error_code absent;
  for (const auto& entry : std::filesystem::directory_iterator(home_.setups(), absent)) {
    if (entry.path().extension() != ".json") continue;
    std::optional<SetupNote> note = read_setup_note(entry.path());
    if (!note)
      return invalid("{} is damaged; delete it, and run `rollcall setup`", entry.path().string());
    notes.push_back(std::move(*note));
  }
  std::ranges::sort(notes, {}, &SetupNote::folder);
  return notes;
}

std::optional<SetupNote> Setups::find(const Harness& harness, const Path& user_home) const {
  return read_setup_note(file_of(harness, user_home));
}

Status Setups::note(const Harness& harness, const Path& user_home, Timestamp now,
                    bool managed) const {
  SetupNote note = find(harness, user_home)
                       .value_or(SetupNote{.harness = std::string(harness.name),
                                           .folder = account_of(harness, user_home),
                                           .since = now});
  for (const Path& place : transcript_places(harness, user_home)) {
    if (std::ranges::count(note.places, place.native()) == 0) note.places.push_back(place);
  }
  note.managed = managed;
  TRY(home_.prepare());
  std::error_code shown_by_the_write;
  std::filesystem::create_directory(home_.setups(), shown_by_the_write);
  return write_file(file_of(harness, user_home), encode(note) + '\n');
}

void Setups::forget(const Harness& harness, const Path& user_home) const {
  remove_quietly(file_of(harness, user_home));
}

Status Setups::note_unnoted(const Path& user_home, Timestamp now) const {
  for (const Harness& harness : harnesses()) {
    const bool is_managed = is_set_up_for_everyone(harness);
    if (!is_managed && find(harness, user_home).value_or(SetupNote()).managed)
      forget(harness, user_home);
    if (is_present(file_of(harness, user_home))) continue;
    const Path hooks = harness.files(user_home, variable).hooks;
    std::string text = harness.plugin.empty() ? read_trimmed(hooks) : "";
    for (const PluginFile& file : harness.plugin)
      text += read_trimmed(hooks.parent_path() / file.path);
    const bool is_own = mentions_path(text, home_.root());
    // Managed hooks name no home, so they report to the one that the variables lead to.
    const Result<Home> usual = Home::locate({});
    if (is_own || (is_managed && usual && usual.value().root() == home_.root()))
      TRY(note(harness, user_home, now, !is_own));
  }
  return ok();
}

}  // namespace rollcall
