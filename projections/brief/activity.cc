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

void keep(std::deque<Json>& latest, size_t most, const EventLine& event, const Json& data,
          const char* key, std::string_view text) {
  latest.push_back({{"seq", event.seq.value},
                    {"time", format_time(moment_of(event, data))},
                    {key, shorten(text, kTextChars)}});
  if (latest.size() > most) latest.pop_front();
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

Timestamp moment_of(const EventLine& event, const Json& data) {
  return flag_at(data, "spooled") ? read_time(text_at(data, "occurred_at")).value_or(event.time)
                                  : event.time;
}

void Digest::add(const EventLine& event, const Json& data, std::string_view only_file) {
  if (last_seq_ == Seq{}) first_time_ = event.time;
  last_time_ = event.time;
  last_seq_ = event.seq;
  const bool counted = event_counts_.size() < kTypesCounted || event_counts_.contains(event.type);
  ++event_counts_[std::string(counted ? event.type : "other")];

  if (event.type == events::kPrompt && has(data, "prompt") && !flag_at(data, "automatic")) {
    keep(prompts_, kPromptsKept, event, data, "prompt", text_at(data, "prompt"));
  }
  const bool failed = at(data, "ok") == false;
  if (failed || (event.type.ends_with("_failed") && event.type != events::kWakeFailed)) {
    keep(failures_, kFailuresKept, event, data, "summary",
         narrate(event.type, without(data, {"ok"})));
    failures_.back()["type"] = event.type;
  }
  if (!text_at(data, "command").empty() && event.type != events::kInputRequested)
    add_command(event, data);
  if (event.type != events::kToolStarted && !failed) add_files(event, data, only_file);
}

// A command's start and its end are one entry, which has `ok` once it has ended.
void Digest::add_command(const EventLine& event, const Json& data) {
  const std::string command = shorten(text_at(data, "command"), kTextChars);
  auto started = std::ranges::find_if(commands_.rbegin(), commands_.rend(), [&](const Json& entry) {
    return flag_at(entry, "unfinished") && text_at(entry, "command") == command;
  });
  if (event.type != events::kToolFinished || started == commands_.rend()) {
    keep(commands_, kCommandsKept, event, data, "command", command);
    started = commands_.rbegin();
  }
  started->erase("unfinished");
  if (event.type == events::kToolStarted) (*started)["unfinished"] = true;
  if (at(data, "ok").is_boolean()) (*started)["ok"] = at(data, "ok");
}

void Digest::add_files(const EventLine& event, const Json& data, std::string_view only_file) {
  for (const Json& file : list_at(data, "files")) {
    const std::string path = file.is_string() ? file.get<std::string>() : text_at(file, "path");
    if (path.empty() || (!only_file.empty() && !same_file(path, only_file))) continue;
    Touch& touch = files_[shorten(path, kTextChars)];
    const std::string op = has(file, "op") ? shorten(text_at(file, "op"), 20) : "touch";
    touch = {op == "read" && touch.count > 0 ? touch.op : op, touch.count + 1, event.seq,
             moment_of(event, data)};
    files_dropped_ |= thin_out(files_, kFilesKept, &Touch::seq);
  }
}

Json Digest::to_json() const {
  Json files = Json::array();
  for (const auto* entry : by_recency(files_, &Touch::seq)) {
    const Touch& touch = entry->second;
    files.push_back({{"path", entry->first},
                     {"op", touch.op},
                     {"count", touch.count},
                     {"seq", touch.seq.value},
                     {"time", format_time(touch.time)}});
  }
  Json counts = Json::object();
  for (const auto& [type, count] : event_counts_) counts[type] = count;
  Json digest = {{"first_time", format_time(first_time_)},
                 {"last_time", format_time(last_time_)},
                 {"event_counts", counts},
                 {"prompts", prompts_},
                 {"commands", commands_},
                 {"files", files},
                 {"failures", failures_}};
  if (files_dropped_) digest["files_truncated"] = true;
  return digest;
}

void Activity::add(const EventLine& event) {
  if (event.instance_id.empty() || event.type == events::kHeartbeat) return;
  digests_[std::string(event.instance_id)].add(event, parse_stored(event.data), only_file_);
  truncated_ |= thin_out(digests_, kInstancesKept, &Digest::last_seq);
}

Json Activity::to_json() const {
  Json instances = Json::array();
  for (const auto* entry : by_recency(digests_, &Digest::last_seq)) {
    Json item = {{"instance_id", entry->first}, {"project", project_of_(InstanceId(entry->first))}};
    item.update(entry->second.to_json());
    instances.push_back(std::move(item));
  }
  Json reply = {{"instances", std::move(instances)},
                {"note",
                 "Files are those of the agents' own file tools. Edits made by shell commands are "
                 "not seen."}};
  if (truncated_) reply["truncated"] = true;
  return reply;
}

}  // namespace rollcall
