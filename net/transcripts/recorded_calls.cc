#include "net/transcripts/recorded_calls.h"

#include <filesystem>

namespace rollcall {
namespace {

// A hook comes before the record of its call's end, but its clock may be coarser.
constexpr Duration kHookAfterRecord(1000);

size_t hash_of_work(const events::Work& work) {
  const std::filesystem::path file = work.files.empty() ? "" : work.files[0].path;
  return std::hash<std::string>()(
      fmt::format("{} {} {}", work.tool, file.filename().string(), work.command));
}

}  // namespace

void RecordedCalls::note(const Event& event) {
  if (event.is<events::Heartbeat>()) return;
  const CallChanges changes = histories_[std::string(event.instance_id)].follow(event);
  const auto change = [&](Seq seq, bool Call::* flag) {
    if (const auto call = calls_.find(seq); call != calls_.end()) call->second.*flag = true;
  };
  if (const auto* started = event.as<events::ToolStarted>()) {
    calls_[event.seq] = {InstanceId(event.instance_id), event.seq, started->tool, started->call_id};
    by_likeness_.emplace(std::pair(hash_of_work(*started), event.moment()), event.seq);
    if (!started->call_id.empty()) by_id_[started->call_id] = event.seq;
  } else if (const auto* end = event.as<events::ToolFinished>()) {
    change(changes.finished, &Call::has_ended);
    if (end->ok) change(changes.finished, &Call::has_outcome);
  } else if (const auto* decided = event.as<events::Decided>()) {
    change(decided->call_seq, &Call::is_decided);
  } else if (const auto* outcome = event.as<events::Outcome>()) {
    change(outcome->call_seq, &Call::has_outcome);
  } else if (event.as<events::Stop>() || event.is<events::Resumed>()) {
    for (const Seq seq : changes.abandoned) change(seq, &Call::is_cut_off);
  }
}

RecordedCalls::Call* RecordedCalls::find(const events::Work& told, Timestamp time) {
  if (const auto known = by_id_.find(told.call_id); known != by_id_.end())
    return &calls_.at(known->second);
  // Where either lacks an id: the last one like it that had begun by then.
  const size_t likeness = hash_of_work(told);
  const auto first = by_likeness_.lower_bound({likeness, Timestamp::min()});
  for (const Duration slack : {Duration(0), kHookAfterRecord}) {
    const auto next = by_likeness_.upper_bound({likeness, time + slack});
    if (next == first) continue;
    Call& call = calls_.at(std::prev(next)->second);
    if (told.call_id.empty()) return &call;
    if (call.is_claimed || !call.call_id.empty()) continue;
    call.is_claimed = true;
    by_id_[told.call_id] = call.seq;
    return &call;
  }
  return nullptr;
}

void RecordedCalls::keep_latest(size_t count) {
  if (calls_.size() < 2 * count) return;
  while (calls_.size() > count) calls_.erase(calls_.begin());
  const auto is_forgotten = [&](const auto& entry) { return !calls_.contains(entry.second); };
  std::erase_if(by_id_, is_forgotten);
  std::erase_if(by_likeness_, is_forgotten);
}

}  // namespace rollcall
