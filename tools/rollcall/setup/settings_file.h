// Somebody else's settings file, to be changed as little as possible.
#pragma once

#include <optional>
#include <string>

#include "core/json/json.h"
#include "core/os/files.h"

namespace rollcall {

class SettingsFile {
 public:
  // A file that does not exist reads as empty.
  static Result<SettingsFile> read(const Path& path);

  bool exists() const { return original_.has_value(); }
  // Without a byte-order mark, and with plain newlines.
  const std::string& text() const { return text_; }
  // An object, or an error if writing it back would lose something.
  Result<Json> json() const;
  // What it says, comments or not. Null if it cannot be read.
  Json meaning() const;
  // In this file's own indentation.
  std::string format(const Json& settings) const;

  // The file as it was before rollcall first changed it, if it was there then.
  Result<SettingsFile> backup() const { return read(backup_path()); }
  Path backup_path() const { return Path(path_).concat(".rollcall-backup"); }
  Status keep_backup() const;

  Status check_writable() const;

  // Through any symbolic link, keeping the mode, the owner, the line ends and a byte-order mark.
  // A new file is for its owner alone, unless everyone is to read it.
  Status write(std::string_view text, bool is_for_everyone) const;
  Status remove() const;

 private:
  Path path_;
  std::optional<std::string> original_;
  std::string text_;
};

}  // namespace rollcall
