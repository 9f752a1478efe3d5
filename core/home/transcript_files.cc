#include "core/home/transcript_files.h"

#include <fcntl.h>
#include <sys/stat.h>

#include "core/os/clock.h"

namespace rollcall {
namespace {

void add_transcript(const Path& file, TranscriptListing& listing) {
  struct statx facts{};
  if (statx(AT_FDCWD, file.c_str(), 0, STATX_BASIC_STATS | STATX_BTIME, &facts) != 0) {
    if (errno == EACCES) listing.unlisted.push_back({file, system_failure("open it").message});
    return;
  }
  if (!S_ISREG(facts.stx_mode)) return;
  const Timestamp modified = time_of({facts.stx_mtime.tv_sec, facts.stx_mtime.tv_nsec});
  listing.files.push_back({file,
                           {facts.stx_ino, static_cast<int64_t>(facts.stx_size), modified},
                           facts.stx_btime.tv_sec * 1'000'000'000 + facts.stx_btime.tv_nsec});
}

void list_folder(const TranscriptFormat& format, const Path& folder, const Path& relative,
                 int depth, TranscriptListing& listing) {
  std::error_code error;
  for (std::filesystem::directory_iterator entry(folder, error), end; !error && entry != end;
       entry.increment(error)) {
    const Path name = relative / entry->path().filename();
    const std::string_view old_form = format.old_form ? format.old_form(name) : "";
    std::error_code broken_link;
    if (!old_form.empty()) {
      listing.old_forms.push_back(
          {entry->path(), fmt::format("This release does not understand {}", old_form)});
    } else if (format.is_transcript(name)) {
      add_transcript(entry->path(), listing);
    } else if (depth < format.depth && entry->is_directory(broken_link)) {
      list_folder(format, entry->path(), name, depth + 1, listing);
    }
  }
  if (error && error != std::errc::no_such_file_or_directory && error != std::errc::not_a_directory)
    listing.unlisted.push_back({folder, "Cannot list it: " + error.message()});
}

}  // namespace

Path account_of(const Harness& harness, const Path& user_home) {
  std::error_code no_present_folder;
  const Path account =
      std::filesystem::absolute(harness.files(user_home, variable).account(), no_present_folder);
  return (account / "").lexically_normal().parent_path();
}

std::vector<Path> transcript_places(const Harness& harness, const Path& user_home) {
  if (!harness.transcripts.reader) return {};
  return harness.transcripts.places(account_of(harness, user_home), user_home, variable);
}

TranscriptListing list_transcripts(const TranscriptFormat& format,
                                   const std::vector<Path>& places) {
  TranscriptListing listing;
  for (const Path& place : places) {
    if (stamp_of(place)) {
      add_transcript(place, listing);
    } else {
      list_folder(format, place, {}, 1, listing);
    }
  }
  std::vector<TranscriptFile>& files = listing.files;
  std::ranges::sort(files, {},
                    [](const TranscriptFile& file) { return std::tie(file.born_ns, file.path); });
  files.erase(std::ranges::unique(files, {}, &TranscriptFile::path).begin(), files.end());
  return listing;
}

}  // namespace rollcall
