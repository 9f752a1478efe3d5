#include "net/observers/change_attribution.h"

#include <algorithm>

namespace rollcall {
namespace {

constexpr size_t kRunsKept = 256;
constexpr size_t kFilesOfACommand = 1000;
// An approval is seen, and a hook comes, up to this long after the fact.
constexpr Duration kSeenLate(2000);

bool may_change_files(const events::Work& work) {
  return !work.command.empty() || std::ranges::any_of(work.files, [](const events::File& file) {
    return file.op != "read";
  });
}

}  // namespace

void ChangeAttribution::note(const Event& event) {
  const InstanceId id(event.instance_id);
  WorkState& work = work_of_[id];
  const CallChanges changes = work.follow(event);
  if (work.calls.empty()) work_of_.erase(id);
  if (const auto* started = event.as<events::ToolStarted>()) begin(event, *started);

  const Timestamp time = event.moment();
  for (Run& run : runs_) {
    if (run.stage != Run::Stage::kOpen) continue;
    if (run.seq == changes.asked) run.asking = true;
    if (run.asking && std::ranges::count(changes.allowed, run.seq) > 0) {
      run.asking = false;
      run.from = std::max(run.from, time - kSeenLate);
    }
    if (run.seq == changes.finished) finish(run, event);
    // A command that is interrupted has no end of its own.
    if (std::ranges::count(changes.abandoned, run.seq) > 0) end(run, time);
  }
  if (event.is<events::TurnEnded, events::Closed, events::Archived>()) work_of_.erase(id);
}

void ChangeAttribution::begin(const Event& event, const events::Work& work) {
  if (!may_change_files(work)) return;
  if (runs_.size() == kRunsKept) {
    const auto done = std::ranges::find(runs_, Run::Stage::kDone, &Run::stage);
    runs_.erase(done == runs_.end() ? runs_.begin() : done);
  }
  runs_.push_back({InstanceId(event.instance_id), event.seq, work, event.moment()});
}

void ChangeAttribution::finish(Run& run, const Event& event) {
  const events::Work& work = *event.as<events::ToolFinished>();
  if (work.duration_ms)
    run.from = std::max(run.from, event.moment() - Duration(*work.duration_ms) - kSeenLate);
  run.asking = work.denied;
  end(run, event.moment());
}

void ChangeAttribution::end(Run& run, Timestamp time) {
  run.to = time;
  run.stage = run.work.command.empty() || run.asking ? Run::Stage::kDone : Run::Stage::kDue;
}

bool ChangeAttribution::is_idle() const {
  return std::ranges::all_of(runs_, [](const Run& run) { return run.stage == Run::Stage::kDone; });
}

std::optional<Timestamp> ChangeAttribution::due_since() const {
  std::optional<Timestamp> since;
  for (const Run& run : runs_) {
    if (run.stage == Run::Stage::kDue) since = std::min(since.value_or(run.from), run.from);
  }
  return since ? std::optional(*since - grain_of_file_times()) : std::nullopt;
}

void ChangeAttribution::begin_look() {
  for (Run& run : runs_) {
    if (run.stage == Run::Stage::kDue) run.stage = Run::Stage::kLooking;
  }
}

bool ChangeAttribution::ran_command(Timestamp from, Timestamp to) const {
  return std::ranges::any_of(runs_, [&](const Run& run) {
    return !run.work.command.empty() && !run.asking && run.spans(from, to);
  });
}

bool ChangeAttribution::used_tool_on(std::string_view path, Timestamp time) const {
  return std::ranges::any_of(runs_, [&](const Run& run) {
    return run.work.command.empty() && run.spans(time, time) &&
           std::ranges::count(run.work.files, path, &events::File::path) > 0;
  });
}

// Empty unless one of them is being looked for.
std::vector<const ChangeAttribution::Run*> ChangeAttribution::makers(Timestamp from, Timestamp to,
                                                                     std::string_view path) const {
  std::vector<const Run*> found;
  for (const Duration slack : {Duration(0), grain_of_file_times()}) {
    const bool is_explained = !found.empty();
    for (const Run& run : runs_) {
      if (run.from - slack > to || run.to < from) continue;
      if (run.work.command.empty() &&
          std::ranges::count(run.work.files, path, &events::File::path) > 0)
        return {};
      if (!run.work.command.empty() && !run.asking && !is_explained) found.push_back(&run);
    }
  }
  return std::ranges::count(found, Run::Stage::kLooking, &Run::stage) > 0
             ? found
             : std::vector<const Run*>();
}

std::vector<Draft> ChangeAttribution::attribute(const WorktreeLook& look) {
  std::vector<Draft> drafts;
  const auto is_uncertain = [](const std::vector<const Run*>& runs) {
    return std::ranges::count(runs, runs[0]->id, &Run::id) < std::ssize(runs);
  };
  const auto is_news = [&](const std::string& what, Timestamp time) {
    return std::exchange(told_[what], time) != time;
  };
  using Content = WorktreeLook::Content;
  std::map<std::tuple<const Run*, bool, Content>, Draft> changed;
  const auto change_of = [&](const Run& run, bool is_contested, Content content,
                             Timestamp time) -> events::FilesChanged& {
    events::FilesChanged first;
    first.call_id = run.work.call_id;
    first.old_content = content == Content::kOld;
    first.rewritten = content == Content::kCarriedOver;
    first.uncertain = is_contested || first.old_content;
    Draft& draft =
        changed.try_emplace({&run, is_contested, content}, Draft{run.id, first}).first->second;
    draft.occurred_at = std::max({draft.occurred_at.value_or(time), time, run.from});
    return std::get<events::FilesChanged>(draft.body);
  };
  for (const auto& [file, time, content, is_contested] : look.changes) {
    const std::vector<const Run*> runs = makers(time, time, file.path);
    if (runs.empty() || !is_news(file.path, time)) continue;
    for (const Run* run : runs) {
      events::FilesChanged& change =
          change_of(*run, is_contested || is_uncertain(runs), content, time);
      if (change.files.size() < kFilesOfACommand) {
        change.files.push_back(file);
      } else {
        change.partial = true;
      }
    }
  }
  for (const Run& run : runs_) {
    if ((!look.partial && !look.history_unread) || run.stage != Run::Stage::kLooking ||
        !told_partial_.insert(run.id).second)
      continue;
    events::FilesChanged& change = change_of(run, false, Content::kNew, run.to);
    change.partial |= look.partial;
    change.history_unread = look.history_unread;
  }
  drafts.reserve(changed.size());
  for (auto& [key, draft] : changed) drafts.push_back(std::move(draft));
  for (const WorktreeLook::Commit& commit : look.commits) {
    const std::vector<const Run*> runs = makers(commit.from, commit.to, {});
    if (runs.empty() || !is_news("/" + commit.event.commit, commit.from)) continue;
    std::set<InstanceId> named;
    for (const Run* run : runs) {
      events::Committed event = commit.event;
      event.call_id = run->work.call_id;
      event.uncertain = commit.is_contested || is_uncertain(runs);
      if (named.insert(run->id).second)
        drafts.push_back({run->id, std::move(event), std::max(commit.from, run->from)});
    }
  }
  Timestamp oldest = Timestamp::max();
  for (Run& run : runs_) {
    if (run.stage == Run::Stage::kLooking) run.stage = Run::Stage::kDone;
    if (run.stage != Run::Stage::kDone) oldest = std::min(oldest, run.from);
  }
  std::erase_if(told_, [&](const auto& entry) { return entry.second + kSeenLate < oldest; });
  return drafts;
}

}  // namespace rollcall
