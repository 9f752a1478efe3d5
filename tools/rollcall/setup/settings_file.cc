#include "tools/rollcall/setup/settings_file.h"

#include <algorithm>

#include <boost/algorithm/string/replace.hpp>
#include <sys/stat.h>
#include <unistd.h>

#include "core/base/text.h"

namespace rollcall {
namespace {

namespace fs = std::filesystem;

// Even if the link's target does not exist yet.
Path link_target(Path path) {
  std::error_code not_a_link;
  for (int hops = 0; hops < 40 && fs::is_symlink(path, not_a_link); ++hops)
    path = path.parent_path() / fs::read_symlink(path);
  return path;
}

bool uses_crlf(std::string_view text) {
  const size_t newline = text.find('\n');
  return newline != std::string_view::npos && newline > 0 && text[newline - 1] == '\r';
}

std::string where_it_breaks(std::string_view json) {
  try {
    std::ignore = Json::parse(json);
  } catch (const Json::parse_error& error) {
    return fmt::format(" at line {}", 1 + std::ranges::count(json.substr(0, error.byte - 1), '\n'));
  } catch (const Json::out_of_range&) {  // NOLINT(bugprone-empty-catch): it gives no position.
  }
  return {};
}

}  // namespace

Result<SettingsFile> SettingsFile::read(const Path& path) {
  SettingsFile file;
  file.path_ = path;
  Result<std::string> content = read_file(path);
  if (!content)
    return content.error().code == Code::kNotFound ? Result<SettingsFile>(file) : content.error();
  file.original_ = std::move(content).value();
  file.text_ = skip_bom(*file.original_);
  if (!is_utf8(file.text_)) return invalid("it is not saved as UTF-8");
  if (uses_crlf(file.text_)) boost::replace_all(file.text_, "\r\n", "\n");
  return file;
}

Result<Json> SettingsFile::json() const {
  if (trim(text_).empty()) return Json::object();
  Result<Json> settings = parse_json(text_, 1000);
  if (!settings && Json::accept(text_, true) && !Json::accept(text_))
    return invalid("it has comments, which rewriting would lose");
  if (!settings)
    return invalid("it cannot be read{}. {}", where_it_breaks(text_), settings.error().message);
  if (!settings.value().is_object()) return invalid("it is not a JSON object");
  if (mend_surrogates(text_) != text_) return invalid("it has text that rewriting would change");
  return settings;
}

Json SettingsFile::meaning() const {
  if (Result<Json> settings = json()) return std::move(settings).value();
  const auto is_shallow = [](int depth, Json::parse_event_t, Json&) { return depth < 100; };
  Json settings =
      Json::parse(text_, is_shallow, /*allow_exceptions=*/false, /*ignore_comments=*/true);
  return settings.is_object() ? settings : Json();
}

std::string SettingsFile::format(const Json& settings) const {
  const std::string_view body = trim(text_);
  const size_t first_key = body.find('"');
  const std::string ending = text_.ends_with('\n') || body.empty() ? "\n" : "";
  if (first_key == std::string_view::npos) return settings.dump(2) + ending;
  const size_t newline = body.rfind('\n', first_key);
  if (newline == std::string_view::npos) return settings.dump() + ending;
  const std::string_view indent = body.substr(newline + 1, first_key - newline - 1);
  return settings.dump(static_cast<int>(indent.size()), indent.starts_with('\t') ? '\t' : ' ') +
         ending;
}

Status SettingsFile::keep_backup() const {
  return exists() ? write_file(backup_path(), *original_) : ok();
}

Status SettingsFile::check_writable() const {
  struct stat facts{};
  if (stat(path_.c_str(), &facts) != 0) return ok();
  if ((facts.st_mode & S_IWUSR) == 0) return invalid("it is read-only");
  if (facts.st_nlink > 1) return invalid("it has hard links, which replacing it would break");
  return ok();
}

Status SettingsFile::write(std::string_view text, bool is_for_everyone) const {
  const std::string before = original_.value_or("");
  std::string content(text);
  if (uses_crlf(before)) boost::replace_all(content, "\n", "\r\n");
  content.insert(0, before, 0, before.size() - skip_bom(before).size());
  // Mixed line ends cannot be made again, so going back to the backup's text takes its very bytes.
  if (const Result<SettingsFile> saved = backup();
      saved && saved.value().exists() && saved.value().text_ == text) {
    content = *saved.value().original_;
  }

  const Path target = link_target(path_);
  struct stat facts{};
  if (stat(target.c_str(), &facts) != 0) {
    std::error_code reported_by_the_write;
    const mode_t former = umask(0);
    umask(is_for_everyone ? 022 : former);
    fs::create_directories(target.parent_path(), reported_by_the_write);
    umask(former);
    return write_file(target, content, fs::perms(is_for_everyone ? 0644 : 0600));
  }

  // A running harness rewrites its settings often.
  if (TRY(read_file(target)) != before)
    return invalid("it changed while it was being edited; try again");
  TRY(write_file(target, content, fs::perms(facts.st_mode & 07777)));
  if (chown(target.c_str(), facts.st_uid, facts.st_gid) != 0)
    return system_failure("keep the file's owner");
  return ok();
}

Status SettingsFile::remove() const {
  if (unlink(link_target(path_).c_str()) != 0) return system_failure("remove " + path_.string());
  return ok();
}

}  // namespace rollcall
