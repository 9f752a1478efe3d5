#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "eventlog/log.h"

namespace rollcall {

// Saved folds of one log, a file each. They are only ever a shortcut: one that is damaged, of
// another fold version or of another history is passed over. For any thread.
class Snapshots {
 public:
  struct Snapshot {
    Seq last;
    std::string content;
  };

  // Deletes the drafts that a crash has left in the folder.
  Snapshots(std::filesystem::path folder, const Log& log, int fold_version);

  Status save(Seq last, std::string_view content) const;
  // Where each ends, usable or not.
  std::vector<Seq> newest_first() const;
  std::optional<std::string> read(Seq last) const;
  std::optional<Snapshot> newest(Seq at_most = Range().last) const;
  // Deletes all but the newest few.
  void keep_only(size_t count) const;
  // Deletes for good those that end in this range. None may be being saved.
  Status discard(Seq first, Seq last = Range().last) const;

 private:
  std::filesystem::path path_of(Seq last) const;
  Result<std::string> binding(Seq last) const;

  const std::filesystem::path folder_;
  const Log& log_;
  const int fold_version_;
};

}  // namespace rollcall
