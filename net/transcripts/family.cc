#include "net/transcripts/family.h"

#include <ranges>
#include <set>

#include "core/base/text.h"
#include "core/pricing/prices.h"
#include "projections/history/archive.h"

namespace rollcall {
namespace {

constexpr size_t kRequestsInOneEvent = 1000;

std::set<Path> helpers_in(const Path& folder) {
  std::set<Path> files;
  std::error_code error;
  for (std::filesystem::recursive_directory_iterator entry(folder, error), end;
       !error && entry != end; entry.increment(error)) {
    if (entry->path().filename().string().find(".jsonl") != std::string::npos)
      files.insert(entry->path());
  }
  return files;
}

}  // namespace

std::optional<FileStamp> Family::stamp() const {
  if (!format_.database.family) return stamp_of(source.file);
  const auto family = family_in(format_, source);
  if (family.empty()) return std::nullopt;
  return std::ranges::max(std::views::values(family), {}, &FileStamp::modified);
}

uint64_t Family::read(bool whole) {
  const uint64_t skipped = format_.database.family ? read_database(whole) : read_files(whole);
  if (members.empty()) return skipped + (whole ? 1 : 0);
  for (const Transcript::Request& request : members[0].transcript().requests) {
    if (models_.empty() || models_.rbegin()->second != request.rate.model)
      models_[request.time] = request.rate.model;
  }
  std::erase_if(members, [](const Member& member) { return member.name.empty(); });
  for (const auto& inner : members[0].reader->inner) members.push_back({{}, inner});
  for (const Member& member : std::span(members).subspan(1)) complete(member.transcript());
  return skipped;
}

Family::Member& Family::member_named(const std::string& name) {
  const auto known = std::ranges::find(members, name, &Member::name);
  return known == members.end() ? members.emplace_back(Member{name, format_.reader()}) : *known;
}

uint64_t Family::read_database(bool whole) {
  uint64_t skipped = 0;
  for (const auto& [id, stamp] : family_in(format_, source)) {
    Member& member = member_named(id);
    member.reader->wants_entries = whole;
    skipped += read_rows(format_, {source.file, id}, member.offset, *member.reader);
    if (whole) member.reader->finish();
  }
  return skipped;
}

uint64_t Family::read_files(bool whole) {
  uint64_t skipped = read_file(source.file, whole);
  if (members.empty() || !format_.helpers || members[0].transcript().session_id.empty())
    return skipped;
  for (const Path& helper :
       helpers_in(format_.helpers(source.file, members[0].transcript().session_id)))
    skipped += read_file(helper, whole);
  return skipped;
}

uint64_t Family::read_file(const Path& file, bool whole) {
  const std::optional<FileStamp> stamp = stamp_of(file);
  if (!stamp) return 0;
  Member& member = member_named(file);
  if (stamp->inode != member.inode || stamp->size < member.offset)
    member = {file, format_.reader(), stamp->inode};
  if (stamp->size == member.offset) return 0;
  TranscriptReader& reader = *member.reader;
  reader.wants_entries = whole;
  const uint64_t skipped = read_records(file, member.offset, whole || file.extension() == ".json",
                                        std::bind_front(&TranscriptReader::read, &reader));
  if (!whole) return skipped;
  const Path side = format_.side_file(file);
  if (const auto known = stamp_of(side); known && std::cmp_less_equal(known->size, kRecordBytes))
    reader.read_side_file(read_trimmed(side));
  reader.finish();
  return skipped;
}

// With what only its parent's file says.
void Family::complete(Transcript& helper) {
  const Transcript& own = members[0].transcript();
  helper.session_id = own.session_id;
  if (helper.folders.empty()) helper.folders = own.folders;
  if (helper.is_overhead) helper.agent_id.clear();
  for (Transcript::Request& request : helper.requests) {
    if (!request.rate.model.empty() || models_.empty()) continue;
    const auto next = models_.upper_bound(request.time);
    request.rate.model = (next == models_.begin() ? next : std::prev(next))->second;
  }
}

int64_t digest_of(const Transcript::Request& request) {
  uint64_t digest = 0;
  for (const Hash hash = sha256({request.id}); const unsigned char byte : view(hash).substr(0, 7))
    digest = digest << 8 | byte;
  return static_cast<int64_t>(digest >> 3);
}

std::vector<Draft> usage_drafts(std::span<const Transcript::Request> requests,
                                const std::function<size_t(const Transcript::Request&)>& turn_of,
                                const Redactor& redactor, Timestamp now) {
  std::vector<Draft> drafts;
  std::map<std::tuple<size_t, Timestamp, events::Rate>, size_t> places;
  const auto usage_at = [&](size_t place) -> events::Usage& {
    return std::get<events::Usage>(drafts[place].body);
  };
  for (const Transcript::Request& request : requests) {
    events::Rate rate = request.rate;
    rate.prompt_over = size_class_of(request.tokens);
    const Timestamp time = std::min(request.time, now);
    const auto [entry, is_new] =
        places.try_emplace({turn_of(request), history::quarter_of(time), rate});
    if (is_new || usage_at(entry->second).requests.size() == kRequestsInOneEvent) {
      entry->second = drafts.size();
      rate.model = rate.model.empty() ? "unknown" : one_line(redactor.redact(rate.model, 200), 100);
      drafts.push_back({{}, events::Usage{{}, rate}});
    }
    drafts[entry->second].occurred_at = time;
    usage_at(entry->second) += request.tokens;
    usage_at(entry->second).requests.push_back(digest_of(request));
  }
  return drafts;
}

}  // namespace rollcall
