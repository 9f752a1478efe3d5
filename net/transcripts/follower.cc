#include "net/transcripts/follower.h"

#include <set>

#include "core/base/text.h"
#include "core/os/sandbox.h"
#include "net/transcripts/records.h"
#include "projections/history/index_reader.h"

namespace rollcall {
namespace {

constexpr int64_t kBytesPerLook = 8 * limits::kMiB;

std::set<Path> helpers_in(FileView& view, const Path& folder, std::error_code& error) {
  constexpr size_t kMostEntriesInSandbox = 2000;
  const FileView::Held held = view.hold(folder);
  size_t left = view.is_of_sandbox() ? kMostEntriesInSandbox : SIZE_MAX;
  std::set<Path> files;
  for (std::filesystem::recursive_directory_iterator entry(held.path, error), end;
       !error && entry != end && left-- > 0; entry.increment(error)) {
    if (entry->path().filename().string().find(".jsonl") != std::string::npos)
      files.insert(folder / entry->path().lexically_relative(held.path));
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

// Whether what was read of it is no longer its beginning.
bool is_replaced(const TranscriptFollower::Member& member, const FileStamp& now) {
  return member.offset > 0 && (now.inode != member.stamp.inode || now.size < member.offset ||
                               (is_read_whole(member.name) && now != member.stamp));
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

TranscriptFollower::TranscriptFollower(const Harness& harness, TranscriptSource source, Keeps keeps,
                                       FileView files)
    : format_(harness.transcripts),
      source_(std::move(source)),
      keeps_(keeps),
      files_(std::move(files)) {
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
  Trouble trouble;
  is_behind_ = false;
  drop_inner_members();
  if (format_.schemas.empty()) {
    read_file(members[0], kBytesPerLook, trouble);
    for (const Path& helper : helper_files(trouble))
      read_file(member_named(helper), kBytesPerLook, trouble);
  } else {
    read_database(trouble);
  }
  read_process_file(pid);
  complete_helpers();
  return trouble;
}

TranscriptFollower::Piece TranscriptFollower::read_piece(SharedRecords& shared,
                                                         size_t most_held_bytes) {
  Piece piece;
  drop_inner_members();
  if (format_.schemas.empty()) {
    read_files_once(shared, most_held_bytes, piece.trouble);
  } else {
    read_database(piece.trouble);
    for (const Member& member : members) member.reader->finish();
    members_ended_ = members.size();
  }
  piece.is_last = members_ended_ == members.size();
  complete_helpers();
  for (size_t i = 0; i < members.size(); ++i) {
    TranscriptReader& reader = *members[i].reader;
    if (i > 0 && reader.transcript.held_bytes() == 0) continue;
    const bool has_ended = members[i].name.empty() ? members_ended_ > 0 : i < members_ended_;
    piece.parts.push_back({has_ended ? reader.take_rest() : reader.take_beginning(), has_ended});
  }
  has_given_piece_ = true;
  return piece;
}

// Each to its end before the next.
void TranscriptFollower::read_files_once(SharedRecords& shared, size_t most_held_bytes,
                                         Trouble& trouble) {
  do {
    Member& member = members[members_ended_];
    const FileStamp stamp = stamp_of(member.name).value_or(member.stamp);
    if (has_given_piece_ && is_replaced(member, stamp)) {
      note_trouble(member.name, invalid("It was replaced while it was read"), own(), trouble);
      members_ended_ = members.size();
      return;
    }
    if (stamp.size - member.offset > kBytesPerLook && !is_read_whole(member.name)) {
      const int64_t start = member.offset;
      read_file(member, kBytesPerLook, trouble);
      if (member.offset > start) continue;
    }
    // Only this takes a last line that has no newline.
    read_file(member, kToTheEnd, trouble);
    if (members_ended_ == 0) read_shared_records(shared);
    member.reader->finish();
    ++members_ended_;
    if (members_ended_ > 1) continue;
    for (const Path& helper : helper_files(trouble)) members.push_back(new_member(helper));
  } while (members_ended_ < members.size() && held_bytes() < most_held_bytes);
}

void TranscriptFollower::read_shared_records(SharedRecords& shared) {
  TranscriptReader& reader = *members[0].reader;
  if (keeps_ != Keeps::kAll || !reader.wants_shared_records()) return;
  const Path folder = source_.file.parent_path();
  if (!shared.contains(folder)) shared[folder] = shared_records_in(format_, folder);
  for (const std::string& record : shared[folder]) reader.read(record);
}

size_t TranscriptFollower::held_bytes() const {
  size_t bytes = 0;
  for (const Member& member : members) bytes += member.transcript().held_bytes();
  for (const auto& inner : members[0].reader->inner) bytes += inner->transcript.held_bytes();
  return bytes;
}

// `complete_helpers` puts them back, with any new ones.
void TranscriptFollower::drop_inner_members() {
  std::erase_if(members, [&](const Member& member) {
    return member.name.empty() && &member != members.data();
  });
}

std::set<Path> TranscriptFollower::helper_files(Trouble& trouble) {
  if (!format_.helpers || own().session_id.empty() || keeps_ == Keeps::kTurns) return {};
  const Path folder = format_.helpers(source_.file, own().session_id);
  std::error_code error;
  std::set<Path> files = helpers_in(files_, folder, error);
  if (error == std::errc::permission_denied)
    note_trouble(folder, invalid("Cannot list it: {}", error.message()), own(), trouble);
  return files;
}

void TranscriptFollower::read_file(Member& member, int64_t most, Trouble& trouble) {
  const Path file = member.name;
  const FileView::Held held = files_.hold(file);
  if (const std::optional<FileStamp> stamp = stamp_of(held.path)) {
    if (is_replaced(member, *stamp)) member = new_member(file);
    member.stamp = *stamp;
  }
  if (member.offset < member.stamp.size) {
    const int64_t start = member.offset;
    const Result<uint64_t> skipped =
        read_records(file, member.offset, most,
                     std::bind_front(&TranscriptReader::read, member.reader.get()), held.path);
    note_trouble(file, skipped, member.transcript(), trouble);
    is_behind_ |= member.offset - start >= most;
  }
  if (const std::string side =
          text_if_changed(files_.hold(format_.side_file(file)).path, member.side_stamp);
      !side.empty())
    member.reader->read_side_file(side);
}

void TranscriptFollower::read_process_file(int64_t pid) {
  if (!format_.process_file) return;
  const Path own_folder = format_.account_of(source_.file);
  const Path file =
      format_.process_file(own_folder, files_.is_of_sandbox() ? inner_pid_of(pid) : pid);
  const std::string text = text_if_changed(files_.hold(file).path, process_stamp_);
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
