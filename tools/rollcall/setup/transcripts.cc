#include "tools/rollcall/setup/transcripts.h"

#include <fcntl.h>
#include <sys/stat.h>

namespace rollcall {

std::vector<TranscriptFile> transcripts_of(const Harness& harness, const Path& user_home) {
  namespace fs = std::filesystem;
  constexpr int kDeepest = 3;
  constexpr auto kOptions = fs::directory_options::skip_permission_denied |
                            fs::directory_options::follow_directory_symlink;
  const TranscriptFormat& format = harness.transcripts;
  std::vector<TranscriptFile> files;
  if (!format.reader) return files;
  for (const Path& folder :
       format.folders(fs::absolute(harness.files(user_home, variable).account()), user_home)) {
    std::error_code error;
    for (fs::recursive_directory_iterator entry(folder, kOptions, error), end;
         !error && entry != end; entry.increment(error)) {
      if (entry.depth() == kDeepest) entry.disable_recursion_pending();
      struct statx facts{};
      if (!format.is_transcript(entry->path().lexically_relative(folder)) ||
          statx(AT_FDCWD, entry->path().c_str(), 0, STATX_TYPE | STATX_SIZE | STATX_BTIME,
                &facts) != 0 ||
          !S_ISREG(facts.stx_mode))
        continue;
      files.push_back({entry->path(), facts.stx_size,
                       facts.stx_btime.tv_sec * 1'000'000'000 + facts.stx_btime.tv_nsec});
    }
  }
  std::ranges::sort(files, {},
                    [](const TranscriptFile& file) { return std::tie(file.born_ns, file.path); });
  return files;
}

}  // namespace rollcall
