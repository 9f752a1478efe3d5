#include "projections/brief/activity.h"

#include <algorithm>
#include <ranges>

#include "core/base/text.h"
#include "projections/brief/narration.h"

namespace rollcall {
namespace {

constexpr size_t kInstancesKept = 500;
constexpr size_t kTypesCounted = 50;
constexpr size_t kFilesKept = 100;
constexpr size_t kPromptsKept = 5;
constexpr size_t kCommandsKept = 20;
constexpr size_t kFailuresKept = 10;
constexpr size_t kTextChars = 300;

template <class Entry>
Entry& keep(std::vector<Entry>& latest, size_t most, const Event& event) {
  if (latest.size() == most) latest.erase(latest.begin());
  return latest.emplace_back(Entry{event.seq, event.moment()});
}

// Pointers to a map's entries, the most recent first.
template <class Map, class SeqOf>
auto by_recency(const Map& map, SeqOf seq_of) {
  std::vector<const typename Map::value_type*> entries;
  entries.reserve(map.size());
  for (const auto& entry : map) entries.push_back(&entry);
  std::ranges::stable_sort(entries, std::greater(),
                           [&](const auto* entry) { return std::invoke(seq_of, entry->second); });
  return entries;
}

// Once a map has twice the entries that are wanted, drops the older half. True if it did.
template <class Map, class SeqOf>
bool thin_out(Map& map, size_t wanted, SeqOf seq_of) {
  if (map.size() < 2 * wanted) return false;
  for (const auto entries = by_recency(map, seq_of);
       const auto* entry : std::span(entries).subspan(wanted)) {
    map.erase(map.find(entry->first));
  }
  return true;
}

}  // namespace

CallChanges Digest::add(const Event& event, std::string_view only_file) {
  const Timestamp time = event.imported() ? event.moment() : event.time;
  first_time_ = last_seq_ == Seq{} ? time : std::min(first_time_, time);
  last_time_ = std::max(last_time_, time);
  last_seq_ = event.seq;
  const bool counted = event_counts_.size() < kTypesCounted || event_counts_.contains(event.type);
  ++event_counts_[std::string(counted ? event.type : "other")];

  if (const auto* asked = event.as<events::Prompt>(); asked && asked->prompt && !asked->automatic)
    keep(prompts_, kPromptsKept, event).prompt = shorten(*asked->prompt, kTextChars);
  if (const auto* change = event.as<events::Effect>()) add_files(event, change->files, only_file);
  CallChanges changes = calls_.follow(event);
  if (const auto* work = event.as<events::Work>())
    add_work(event, *work, changes.finished, only_file);
  if (const auto* outcome = event.as<events::Outcome>()) add_outcome(event, *outcome);
  return changes;
}

void Digest::add_outcome(const Event& event, const events::Outcome& outcome) {
  const auto command = std::ranges::find(commands_, outcome.call_seq, &CommandEntry::seq);
  if (command == commands_.end()) return;
  command->ok = outcome.ok;
  if (outcome.ok) return;
  FailureEntry& failure = keep(failures_, kFailuresKept, event);
  failure.summary = "FAILED " + command->command;
  failure.type = event.type;
}

void Digest::add_work(const Event& event, const events::Work& work, Seq finished,
                      std::string_view only_file) {
  if ((work.ok == false && !work.denied && work.amends == Seq{}) ||
      event.type.ends_with("_failed")) {
    FailureEntry& failure = keep(failures_, kFailuresKept, event);
    failure.summary = shorten(narrate(event, false), kTextChars);
    failure.type = event.type;
  }
  if (!work.command.empty()) add_command(event, work, finished);
  if (!event.is<events::ToolStarted>() && work.ok != false) add_files(event, work.files, only_file);
}

// A command's start and its end are one entry, which has `ok` once it has ended.
void Digest::add_command(const Event& event, const events::Work& work, Seq finished) {
  const auto started = std::ranges::find(commands_, finished, &CommandEntry::seq);
  CommandEntry& entry =
      started != commands_.end() ? *started : keep(commands_, kCommandsKept, event);
  entry.command = shorten(work.command, kTextChars);
  entry.unfinished = event.is<events::ToolStarted>();
  if (work.ok) entry.ok = work.ok;
  entry.denied = work.denied;
}

void Digest::add_files(const Event& event, std::span<const events::File> files,
                       std::string_view only_file) {
  for (const events::File& file : files) {
    if (file.path.empty() || (!only_file.empty() && !same_file(file.path, only_file))) continue;
    const std::string path = shorten(file.path, kTextChars);
    FileEntry& touch = files_[path];
    const std::string op = file.op.empty() ? "touch" : shorten(file.op, 20);
    touch = {path, op == "read" && touch.count > 0 ? touch.op : op, touch.count + 1, event.seq,
             event.moment()};
    files_dropped_ |= thin_out(files_, kFilesKept, &FileEntry::seq);
  }
}

std::vector<FileEntry> Digest::files() const {
  std::vector<FileEntry> files;
  for (const auto* entry : by_recency(files_, &FileEntry::seq)) files.push_back(entry->second);
  return files;
}

InstanceActivity Digest::summary(InstanceId instance_id, std::string project) const {
  return {.instance_id = std::move(instance_id),
          .project = std::move(project),
          .first_time = first_time_,
          .last_time = last_time_,
          .event_counts = event_counts_,
          .prompts = prompts_,
          .commands = commands_,
          .files = files(),
          .failures = failures_,
          .files_truncated = files_dropped_};
}

void Activity::add(const EventLine& event) {
  if (event.instance_id.empty() || event.type == events::Heartbeat::kType ||
      event.type == events::Archived::kType)
    return;
  if (!truncated_) last_seqs_[std::string(event.instance_id)] = event.seq;
  if (last_seqs_.size() < 2 * kInstancesKept && last_seqs_.contains(event.instance_id))
    digests_[std::string(event.instance_id)].add(Event(event), only_file_);
}

Status Activity::read(const std::function<Status(const Visit&)>& scan) {
  const Visit visit = std::bind_front(&Activity::add, this);
  TRY(scan(visit));
  truncated_ = thin_out(last_seqs_, kInstancesKept, std::identity());
  if (!truncated_) return ok();
  digests_.clear();
  return scan(visit);
}

ActivityReply Activity::reply() const {
  ActivityReply reply{.note = "Edits made by shell commands are seen only in git worktrees.",
                      .truncated = truncated_};
  for (const auto* entry : by_recency(digests_, &Digest::last_seq)) {
    const InstanceId id(entry->first);
    reply.instances.push_back(entry->second.summary(id, project_of_(id)));
  }
  return reply;
}

}  // namespace rollcall
