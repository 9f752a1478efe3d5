#include "net/transcripts/follower.h"

#include <set>

#include "core/base/text.h"
#include "net/transcripts/records.h"
#include "projections/history/index_reader.h"

namespace rollcall {
namespace {

constexpr int64_t kBytesPerLook = 8 * limits::kMiB;

std::set<Path> helpers_in(const Path& folder, std::error_code& error) {
  std::set<Path> files;
  for (std::filesystem::recursive_directory_iterator entry(folder, error), end;
       !error && entry != end; entry.increment(error)) {
    if (entry->path().filename().string().find(".jsonl") != std::string::npos)
      files.insert(entry->path());
  }
  return files;
}

// Empty if it has not changed since it had that stamp, which is brought up to date.
std::string text_if_changed(const Path& file, FileStamp& known) {
  const std::optional<FileStamp> stamp = stamp_of(file);
  if (!stamp || stamp == known || std::cmp_greater(stamp->size, kRecordBytes)) return {};
  known = *stamp;
  return std::string(skip_bom(read_trimmed(file)));
}

std::vector<std::string> shared_records_in(const TranscriptFormat& format, const Path& folder) {
  std::vector<std::string> records;
  std::error_code unlisted;
  for (const auto& entry : std::filesystem::directory_iterator(folder, unlisted)) {
    int64_t offset = 0;
    // A file that cannot be read is named when its own turn comes.
    std::ignore = read_records(entry.path(), offset, 1, [&](std::string_view record) {
      if (record.starts_with(format.shared_records)) records.emplace_back(record);
      return true;
    });
  }
  return records;
}

void note_trouble(const Path& file, const Result<uint64_t>& skipped, const Transcript& transcript,
                  TranscriptFollower::Trouble& trouble) {
  trouble.skipped += skipped ? skipped.value() : 1;
  if (!skipped) {
    trouble.unreadable.push_back({file, skipped.error().message});
  } else if (skipped.value() > 0 && transcript.session_id.empty() && transcript.agent_id.empty()) {
    trouble.unreadable.push_back(
        {file, "It is damaged, or of a version that this release does not understand"});
  } else if (skipped.value() > 0) {
    trouble.in_part.push_back(
        {file, fmt::format("Skipped {} as damaged, too large or not understood",
                           counted(skipped.value(), "record"))});
  }
}

}  // namespace

int64_t stamp_of_reading(const TranscriptSource& source, const FileStamp& stamp,
                         const Exclusion& exclusion, int64_t purpose) {
  return history::hash_of(fmt::format(
      "{} {} {}{} {} {} {}", kReadersVersion, purpose, source.file.native(), source.session_id,
      stamp.size, stamp.modified.time_since_epoch().count(), join(exclusion.folders(), "\n")));
}

TranscriptFollower::TranscriptFollower(const Harness& harness, TranscriptSource source, Keeps keeps)
    : format_(harness.transcripts), source_(std::move(source)), keeps_(keeps) {
  members.push_back(
      new_member(format_.schemas.empty() ? source_.file.string() : source_.session_id));
}

TranscriptFollower::Member TranscriptFollower::new_member(const std::string& name) const {
  Member member{name, format_.reader()};
  member.reader->keeps = keeps_;
  member.transcript().session_id = source_.session_id;
  return member;
}

TranscriptFollower::Member& TranscriptFollower::member_named(const std::string& name) {
  const auto known = std::ranges::find(members, name, &Member::name);
  return known == members.end() ? members.emplace_back(new_member(name)) : *known;
}

TranscriptFollower::Member* TranscriptFollower::member_of(std::string_view agent_id) {
  const auto found = std::ranges::find(
      members, agent_id,
      [](const Member& member) -> std::string_view { return member.transcript().agent_id; });
  return found == members.end() ? nullptr : &*found;
}

TranscriptFollower::Trouble TranscriptFollower::read_on(int64_t pid) {
  Trouble trouble = read(kBytesPerLook);
  read_process_file(pid);
  complete_helpers();
  return trouble;
}

TranscriptFollower::Trouble TranscriptFollower::read_to_end(SharedRecords& shared) {
  Trouble trouble = read(kToTheEnd);
  if (TranscriptReader& reader = *members[0].reader;
      keeps_ == Keeps::kAll && reader.wants_shared_records()) {
    const Path folder = source_.file.parent_path();
    if (!shared.contains(folder)) shared[folder] = shared_records_in(format_, folder);
    for (const std::string& record : shared[folder]) reader.read(record);
  }
  for (const Member& member : members) member.reader->finish();
  complete_helpers();
  return trouble;
}

TranscriptFollower::Trouble TranscriptFollower::read(int64_t most) {
  Trouble trouble;
  is_behind_ = false;
  std::erase_if(members, [&](const Member& member) {
    return member.name.empty() && &member != members.data();
  });
  if (format_.schemas.empty()) {
    read_files(most, trouble);
  } else {
    read_database(trouble);
  }
  return trouble;
}

void TranscriptFollower::read_files(int64_t most, Trouble& trouble) {
  read_file(members[0], most, trouble);
  if (!format_.helpers || own().session_id.empty() || keeps_ == Keeps::kTurns) return;
  const Path folder = format_.helpers(source_.file, own().session_id);
  std::error_code error;
  for (const Path& helper : helpers_in(folder, error))
    read_file(member_named(helper), most, trouble);
  if (error == std::errc::permission_denied)
    note_trouble(folder, invalid("Cannot list it: {}", error.message()), own(), trouble);
}

void TranscriptFollower::read_file(Member& member, int64_t most, Trouble& trouble) {
  const Path file = member.name;
  if (const std::optional<FileStamp> stamp = stamp_of(file)) {
    const bool is_replaced = stamp->inode != member.stamp.inode || stamp->size < member.offset ||
                             (is_read_whole(file) && stamp != member.stamp);
    if (is_replaced && member.offset > 0) member = new_member(file);
    member.stamp = *stamp;
  }
  if (member.offset < member.stamp.size) {
    const int64_t start = member.offset;
    const Result<uint64_t> skipped = read_records(
        file, member.offset, most, std::bind_front(&TranscriptReader::read, member.reader.get()));
    note_trouble(file, skipped, member.transcript(), trouble);
    is_behind_ |= member.offset - start >= most;
  }
  if (const std::string side = text_if_changed(format_.side_file(file), member.side_stamp);
      !side.empty())
    member.reader->read_side_file(side);
}

// A transcript is OWN/projects/FOLDER/NAME.
void TranscriptFollower::read_process_file(int64_t pid) {
  if (!format_.process_file) return;
  const Path own_folder = source_.file.parent_path().parent_path().parent_path();
  const std::string text = text_if_changed(format_.process_file(own_folder, pid), process_stamp_);
  if (!text.empty()) members[0].reader->read_process_file(text);
}

// A hook names the usual file, and cannot know that its build of the harness has another.
Result<std::vector<StoredSession>> TranscriptFollower::find_in_database() {
  Result<std::vector<StoredSession>> found = conversation_in(format_, source_);
  if (found && !found.value().empty()) return found;
  for (const TranscriptFile& other :
       list_transcripts(format_, {source_.file.parent_path()}).files) {
    Result<std::vector<StoredSession>> there =
        conversation_in(format_, {other.path, source_.session_id});
    if (!there || there.value().empty()) continue;
    source_.file = other.path;
    return there;
  }
  return found;
}

void TranscriptFollower::read_database(Trouble& trouble) {
  const Result<std::vector<StoredSession>> found = find_in_database();
  if (!found) return note_trouble(source_.file, found.error(), own(), trouble);
  for (const StoredSession& session : found.value()) {
    if (keeps_ == Keeps::kTurns && session.id != source_.session_id) continue;
    Member& member = member_named(session.id);
    const Result<uint64_t> skipped = read_rows(*session.schema, {source_.file, session.id},
                                               member.row_offsets[session.schema], *member.reader);
    note_trouble(source_.file, skipped, own(), trouble);
  }
}

// With what only their parent's file says.
void TranscriptFollower::complete_helpers() {
  for (const Transcript::Request& request : own().requests) {
    if (!request.is_aside && (models_.empty() || models_.rbegin()->second != request.rate.model))
      models_[request.time] = request.rate.model;
  }
  for (const auto& inner : members[0].reader->inner) members.push_back({{}, inner});
  for (const Member& member : members) {
    Transcript& helper = member.transcript();
    if (helper.is_overhead) helper.agent_id.clear();
    if (&helper == &own()) continue;
    helper.session_id = own().session_id;
    if (helper.folders.empty()) helper.folders = own().folders;
    for (Transcript::Request& request : helper.requests) {
      if (!request.rate.model.empty() || models_.empty()) continue;
      const auto next = models_.upper_bound(request.time);
      request.rate.model = (next == models_.begin() ? next : std::prev(next))->second;
    }
  }
}

}  // namespace rollcall
