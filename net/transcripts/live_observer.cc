#include "net/transcripts/live_observer.h"

#include "core/base/text.h"
#include "core/os/processes.h"
#include "core/os/tmux.h"
#include "net/observers/approved_command.h"
#include "projections/registry/writes/observation.h"

namespace rollcall {
namespace {

constexpr Duration kPace(900);
// A harness writes some things just after its last hook.
constexpr std::chrono::seconds kLookAfterNews(5);
// A hook for the same thing may be on its way, and says more.
constexpr Duration kHookLead(700);
constexpr std::chrono::seconds kUsageInALongTurn(5);
constexpr std::chrono::minutes kLookBackAtStart(10);

TranscriptSource source_of(const Instance& instance) {
  return {instance.profile->harness.transcript_path, instance.profile->harness.session_id};
}

bool is_busy(const Instance* instance) {
  return instance->shown_as() == ShownAs::kWaiting || instance->shown_as() == ShownAs::kWorking;
}

bool is_present_agent(const Instance& instance) {
  return instance.profile->hooked && (is_busy(&instance) || instance.shown_as() == ShownAs::kIdle);
}

// A database is too costly to look at each second, and its harness's plugin tells all but tokens.
bool is_for_usage_alone(const Harness& harness) { return !harness.transcripts.schemas.empty(); }

// Whether it has waited for its model for a while, which is when an error may be on its screen.
bool waits_for_its_model(const Instance& instance, Timestamp now) {
  return instance.state == InstanceState::kWorking && !instance.present_call() &&
         instance.last_progress < now - kHookLead;
}

std::string failure_in_pane(const Harness& harness, const TmuxPane& pane) {
  const Result<std::string> screen = run_tmux(pane.socket, {"capture-pane", "-p", "-t", pane.pane});
  return screen ? harness.failure_on_screen(mend_utf8(screen.value())) : "";
}

}  // namespace

LiveTranscriptObserver::LiveTranscriptObserver(Of whose, WritePath& writes, UsageRecorder& usage,
                                               const Dependencies& dependencies,
                                               Measurements& measured)
    : whose_(whose),
      writes_(writes),
      usage_(usage),
      clock_(dependencies.clock),
      measured_(measured),
      worker_("conversations", Worker::Priority::kLow, dependencies.post) {
  writes.committer.listeners.emplace_back([this](const Event& event) { note(event); });
  if (const Result<std::string> line = writes.ledger.log().read(writes.ledger.log().last_erasure()))
    erased_at_ = EventLine::parse(line.value()).value_or(EventLine()).date();
  // The last daemon may have ended before it looked.
  const State& state = writes.ledger.state();
  const Timestamp lately = state.last_time - kLookBackAtStart;
  const auto is_recent = [&](const InstanceSummary& one) { return one.last_progress > lately; };
  for (const Instance& instance : state.registry.unsettled_and(is_recent)) {
    const bool is_due = is_present_agent(instance) || instance.last_progress > lately;
    if (Watch* known = is_due ? watch(instance) : nullptr)
      known->calls.recall(writes.ledger, instance.id);
  }
}

void LiveTranscriptObserver::note(const Event& event) {
  if (event.is<events::LogErased>()) erased_at_ = event.date();
  if (event.imported() || event.observed() || event.as<events::Finding>()) {
    const auto watched = last_watches_.find(event.instance_id);
    if (watched != last_watches_.end()) watched->second.second->calls.note(event);
    return;
  }
  const Instance* instance = writes_.ledger.state().registry.find(event.instance_id);
  Watch* known = instance ? watch(*instance) : nullptr;
  if (!known || event.is<events::Heartbeat>()) return;
  if (known->follower) known->calls.note(event);
  known->look_until = clock_.steady() + kLookAfterNews;
  if (event.is<events::TurnEnded, events::Closed, events::Stale, events::Compacted>()) {
    known->usage_due = clock_.steady();
    known->has_ended_turn = true;
  }
}

// Null if it is not to be looked at.
LiveTranscriptObserver::Watch* LiveTranscriptObserver::watch(const Instance& instance) {
  const Facts& facts = *instance.profile;
  if (!facts.hooked || static_cast<bool>(facts.sandbox) != (whose_ == Of::kSandboxes))
    return nullptr;
  if (const auto last = last_watches_.find(instance.id.text());
      last != last_watches_.end() && last->second.first == instance.profile) {
    last->second.second->is_wanted = true;
    return last->second.second;
  }
  const Harness* harness = find_harness(facts.harness.name);
  // It may have been on the roll before its folder was excluded.
  if (!harness || writes_.gate.excludes(facts.harness, facts.git.value_or(GitFacts())))
    return nullptr;
  const auto [entry, is_new] = watches_.try_emplace(source_of(instance));
  Watch& found = entry->second;
  if (is_new) {
    found.harness = harness;
    found.usage_due = clock_.steady() + kUsageInALongTurn;
    if (harness->transcripts.reader && facts.harness.transcript_path.starts_with('/') &&
        !facts.sandbox)
      found.follower = std::make_shared<TranscriptFollower>(*harness, entry->first,
                                                            is_for_usage_alone(*harness)
                                                                ? TranscriptReader::Keeps::kNone
                                                                : TranscriptReader::Keeps::kWords);
  }
  if (facts.sandbox) follow_in_sandbox(instance, found);
  found.instances.insert(instance.id);
  found.words.follow(instance);
  found.is_wanted = true;
  last_watches_[instance.id.text()] = {instance.profile, &found};
  return &found;
}

// SQLite opens paths for itself, so no database of a sandbox's is read.
void LiveTranscriptObserver::follow_in_sandbox(const Instance& instance, Watch& watch) {
  const Process& process = instance.profile->process;
  const TranscriptFormat& format = watch.harness->transcripts;
  const TranscriptSource source = source_of(instance);
  if (!format.reader || is_for_usage_alone(*watch.harness) || source.file.empty() ||
      liveness_of(watch.process) == Liveness::kRunning ||
      liveness_of(process) != Liveness::kRunning)
    return;
  watch.process = process;
  watch.names.emplace(process.pid, writes_.config.exclusion);
  const Path folder =
      format.account_of ? format.account_of(source.file) : source.file.parent_path();
  watch.follower = std::make_shared<TranscriptFollower>(
      *watch.harness, source, TranscriptReader::Keeps::kWords, FileView(process, folder));
  // At once, since a short run may be over before the next look.
  worker_.submit([follower = watch.follower] { follower->attach(); });
}

std::vector<const Instance*> LiveTranscriptObserver::observable(const TranscriptSource& source,
                                                                const Watch& watch) const {
  std::vector<const Instance*> present;
  for (const InstanceId& id : watch.instances) {
    const Instance* instance = writes_.committer.ahead().find(id);
    if (instance && is_present_agent(*instance) &&
        instance->profile->harness.session_id == source.session_id &&
        instance->profile->harness.transcript_path == source.file.native())
      present.push_back(instance);
  }
  return present;
}

std::optional<LiveTranscriptObserver::Look> LiveTranscriptObserver::plan_look(
    const TranscriptSource& source, Watch& watch) {
  const Monotonic now = clock_.steady();
  const std::vector<const Instance*> present = observable(source, watch);
  const bool is_at_work = std::ranges::any_of(present, is_busy);
  if (!is_at_work && !watch.is_wanted && now > watch.look_until) return std::nullopt;
  watch.is_wanted = false;
  Look next{.source = source,
            .follower = watch.follower,
            .harness = watch.harness,
            .begun = clock_.wall()};
  next.takes_usage = now >= watch.usage_due;
  if (next.takes_usage || !is_at_work) watch.usage_due = now + kUsageInALongTurn;
  if (is_for_usage_alone(*watch.harness) && is_at_work && !next.takes_usage) next.follower.reset();
  if (is_for_usage_alone(*watch.harness) && next.follower && watch.has_ended_turn) {
    watch.has_ended_turn = false;
    next.whole =
        std::make_shared<TranscriptFollower>(*watch.harness, source, TranscriptReader::Keeps::kAll);
  }
  for (const Instance* instance : present) {
    const Profile& profile = *instance->profile;
    if (profile.agent_id.empty()) next.pid = profile.process.pid;
    // A sandbox's pane may show what the host printed there before.
    if (watch.harness->failure_on_screen && !profile.sandbox && profile.agent_id.empty() &&
        profile.terminal && waits_for_its_model(*instance, next.begun))
      next.pane = profile.terminal->tmux;
    const OpenCall* call = instance->present_call();
    if (!call || !call->asking) continue;
    const Instance* parent =
        profile.agent_id.empty() ? nullptr : writes_.committer.ahead().find(profile.parent_id);
    next.asking.push_back({instance->id, call->command,
                           (parent ? parent : instance)->profile->process, instance->state_since});
  }
  return next;
}

void LiveTranscriptObserver::tick() {
  usage_.tick();
  findings_.tick();
  // What it found now would be refused, and some of that is news only once.
  if (is_looking_ || clock_.steady() < next_look_ || !writes_.committer.admits()) return;
  next_look_ = clock_.steady() + kPace;
  look();
}

void LiveTranscriptObserver::look() {
  std::vector<Look> looks;
  for (auto entry = watches_.begin(); entry != watches_.end();) {
    std::optional<Look> next = plan_look(entry->first, entry->second);
    const bool is_over = !next && observable(entry->first, entry->second).empty();
    if (next) looks.push_back(std::move(*next));
    if (is_over) {
      for (const InstanceId& id : entry->second.instances) last_watches_.erase(id.text());
    }
    entry = is_over ? watches_.erase(entry) : std::next(entry);
  }
  if (looks.empty()) return;
  const auto read = [looks]() mutable -> Result<std::vector<Look>> {
    for (Look& one : looks) {
      for (Asking& asking : one.asking)
        asking.is_running = is_command_running(asking.command, asking.runner, asking.since);
      if (one.pane) one.failure_on_screen = failure_in_pane(*one.harness, *one.pane);
      if (one.whole) one.whole->read_on(0);
      if (!one.follower) continue;
      const TranscriptFollower::Trouble trouble = one.follower->read_on(one.pid);
      one.skipped = trouble.skipped - trouble.unreadable.size();  // `doctor` names those itself.
    }
    return std::move(looks);
  };
  const auto record = [this](const Result<std::vector<Look>>& looked) {
    is_looking_ = false;
    if (!looked) return;
    bool is_behind = false;
    for (const Look& one : looked.value()) {
      measured_.unread_records += one.skipped;
      Watch& known = watches_.at(one.source);
      if (one.follower) record_entries(one, known);
      // What it has read so far is not the latest.
      if (one.follower && one.follower->is_behind()) {
        known.is_wanted = is_behind = true;
        continue;
      }
      record_states(one, known);
      if (!one.follower) continue;
      record_usage(one, known);
      record_limits(one, known);
    }
    usage_.tick();
    if (is_behind && !writes_.ledger.is_closing()) look();
  };
  is_looking_ = true;
  worker_.run(read, record);
}

// Each is found anew, since what is recorded of a parent may close its sub-agents.
void LiveTranscriptObserver::record_states(const Look& look, Watch& watch) {
  std::vector<InstanceId> ids;
  for (const Instance* instance : observable(look.source, watch)) ids.push_back(instance->id);
  for (const InstanceId& id : ids) {
    const Instance* instance = writes_.committer.ahead().find(id);
    if (instance && is_present_agent(*instance)) record_state(look, *instance, watch);
  }
}

void LiveTranscriptObserver::record_state(const Look& look, const Instance& instance,
                                          Watch& watch) {
  TranscriptFollower::Member* member = look.follower && !is_for_usage_alone(*watch.harness)
                                           ? look.follower->member_of(instance.profile->agent_id)
                                           : nullptr;
  Observation seen;
  if (member) {
    Observation& noted = member->reader->seen;
    if (const Duration age = clock_.wall() - noted.state_at;
        age >= Duration(0) && age < kHookLead) {
      watch.is_wanted = true;
      return;
    }
    seen = noted;

    noted.stopped_agents.clear();
    noted.context_percent.reset();
    seen.title = writes_.gate.pass_title(member->transcript().title);
    seen.named = member->transcript().named && !seen.title.empty();
    seen.model =
        one_line(writes_.gate.pass_text(seen.model, limits::kLineChars), limits::kLineChars);
  }
  if (!look.failure_on_screen.empty() && instance.profile->agent_id.empty())
    seen.note_failure(look.begun, look.failure_on_screen);
  seen.failure = writes_.gate.pass_text(seen.failure, limits::kFailureChars);
  for (const Asking& asking : look.asking) {
    if (asking.instance == instance.id && asking.is_running) seen.running_command = asking.command;
  }
  Decision decision;
  add_observation(decision, writes_.committer.ahead(), instance, seen);
  if (!decision.drafts.empty()) writes_.append(std::move(decision.drafts));
}

void LiveTranscriptObserver::record_entries(const Look& look, Watch& watch) {
  Timestamp earliest = erased_at_;
  if (const std::optional<Duration> kept_for = writes_.config.keep_words_for)
    earliest = std::max(earliest, writes_.committer.words_are_kept_from(*kept_for));
  TranscriptFollower& follower = look.whole ? *look.whole : *look.follower;
  // The readers go on from the folders as they were.
  std::vector<std::vector<std::string>> inner_folders;
  for (size_t i = 0; watch.names && i < follower.members.size(); ++i) {
    inner_folders.push_back(follower.members[i].transcript().folders);
    watch.names->translate(follower.members[i].transcript());
  }
  std::vector<Draft> drafts = watch.calls.take(follower, watch.harness->name, writes_, earliest);
  std::ranges::move(watch.words.take(follower, watch.harness->name, writes_, earliest),
                    std::back_inserter(drafts));
  for (size_t i = 0; i < inner_folders.size(); ++i)
    follower.members[i].transcript().folders = std::move(inner_folders[i]);
  findings_.add(std::move(drafts));
  watch.is_wanted |= watch.calls.is_waiting();
}

void LiveTranscriptObserver::record_limits(const Look& look, const Watch& watch) {
  const Registry& registry = writes_.committer.ahead();
  const Instance* teller = registry.find(*watch.instances.begin());
  events::Limits told = std::exchange(look.follower->members[0].reader->seen.limits, {});
  if (!teller) return;
  Decision decision;
  add_limits(decision, registry, teller->id, teller->profile->harness, std::move(told),
             writes_.committer.now());
  if (!decision.drafts.empty()) writes_.append(std::move(decision.drafts));
}

void LiveTranscriptObserver::record_usage(const Look& look, const Watch& watch) {
  const Registry& registry = writes_.committer.ahead();
  for (const TranscriptFollower::Member& member : look.follower->members) {
    Transcript& transcript = member.transcript();
    if (transcript.requests.empty()) continue;
    const std::string_view harness = watch.harness->name;
    // A sandbox's file could name any conversation.
    const std::string& session_id =
        whose_ == Of::kHost ? transcript.session_id : look.source.session_id;
    const Instance* maker = registry.of_session(harness, session_id, transcript.agent_id);
    if (!maker) maker = registry.of_session(harness, session_id);
    if (!maker) maker = registry.find(*watch.instances.begin());
    if (!maker || (is_busy(maker) && !look.takes_usage)) continue;
    std::vector<Transcript::Request> finished;
    for (Transcript::Request& request : std::exchange(transcript.requests, {})) {
      const bool may_grow = is_busy(maker) && transcript.is_unfinished(request);
      (may_grow ? transcript.requests : finished).push_back(std::move(request));
    }
    usage_.record(maker->id, std::move(finished));
  }
}

}  // namespace rollcall
