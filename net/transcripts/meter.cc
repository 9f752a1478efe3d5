#include "net/transcripts/meter.h"

namespace rollcall {
namespace {

// A harness writes some records just after its last hook.
constexpr int kLooksAtAnEnd = 3;
constexpr std::chrono::seconds kBetweenLooks(2);
constexpr std::chrono::minutes kDuringATurn(5);
constexpr std::chrono::hours kFollowedFor(12);

TranscriptSource source_of(const HarnessFacts& facts) {
  return {facts.transcript_path, facts.session_id};
}

}  // namespace

Meter::Meter(Writer& writer, const Surroundings& surroundings, Measurements& measured)
    : writer_(writer), clock_(surroundings.clock), measured_(measured), shifts(surroundings.post) {
  writer.committer.listeners.emplace_back([this](const Event& event) { note(event); });
  // The last daemon may have ended before it looked.
  const State& state = writer.ledger.state();
  for (const Instance& instance : state.registry.all()) {
    if (instance.last_progress > state.last_time - 2 * kDuringATurn)
      schedule(instance, Timestamp::max(), 1);
  }
}

void Meter::note(const Event& event) {
  const bool ends = event.is<events::TurnEnded, events::Closed, events::Stale, events::Compacted>();
  if (event.imported() || !(ends || event.is<events::ToolFinished, events::Prompt>())) return;
  const Instance* instance = writer_.ledger.state().registry.find(event.instance_id);
  if (!instance) return;
  const TranscriptSource source = source_of(instance->profile->harness);
  if (ends) return schedule(*instance, Timestamp::max(), kLooksAtAnEnd);
  if (const auto due = due_.find(source); due != due_.end()) {
    if (event.is<events::Prompt>()) due->second.until = event.moment();
    return;
  }
  schedule(*instance, event.moment() + kDuringATurn - std::chrono::minutes(1), 1);
  if (const auto due = due_.find(source); due != due_.end()) due->second.time += kDuringATurn;
}

void Meter::schedule(const Instance& instance, Timestamp until, int looks) {
  const Facts& facts = *instance.profile;
  const Harness* harness = find_harness(facts.harness.name);
  if (!facts.hooked || !harness || !harness->transcripts.reader ||
      !facts.harness.transcript_path.starts_with('/') ||
      writer_.config.exclusion.covers(facts.harness.cwd, facts.git.value_or(GitFacts())))
    return;
  due_[source_of(facts.harness)] = {harness, instance.id, until, clock_.steady(), looks};
}

void Meter::tick() {
  if (looking_) return;
  const Monotonic now = clock_.steady();
  std::map<TranscriptSource, Due> ready;
  for (auto& [source, due] : due_) {
    if (due.time > now) continue;
    ready[source] = due;
    due.time = now + kBetweenLooks;
    --due.looks_left;
  }
  std::erase_if(due_, [](const auto& entry) { return entry.second.looks_left == 0; });
  if (ready.empty()) return;
  looking_ = true;
  const auto then = [this, ready](Result<std::vector<Reading>> readings) {
    measured_.unread_records += std::exchange(unread_, 0);
    if (readings) return record(std::move(readings).value());
    for (auto [source, due] : ready) {
      due.time = clock_.steady() + kBetweenLooks;
      due_.emplace(source, due);
    }
    followed_.clear();
    looking_ = false;
    shifts.end();
  };
  shifts.take([=, this] {
    shifts.worker.run([=, this, head = writer_.ledger.state().last,
                       time = writer_.committer.now()] { return read(ready, head, time, now); },
                      then);
  });
}

Result<std::vector<Meter::Reading>> Meter::read(const std::map<TranscriptSource, Due>& due,
                                                Seq head, Timestamp now, Monotonic steady) {
  std::erase_if(followed_,
                [&](const auto& entry) { return steady - entry.second.used > kFollowedFor; });
  std::vector<Reading> readings;
  std::set<int64_t> counted;
  for (const auto& [source, look] : due) {
    Followed& followed = followed_[source];
    if (!followed.family) followed.family = std::make_unique<Family>(*look.harness, source);
    followed.used = steady;
    unread_ += followed.family->read_on();
    for (const Family::Member& member : followed.family->members) {
      Transcript& transcript = member.transcript();
      std::vector<Transcript::Request> done;
      std::erase_if(transcript.requests,
                    [&, until = look.until](const Transcript::Request& request) {
                      if (request.time > until) return false;
                      if (!request.inherited && counted.insert(digest_of(request)).second)
                        done.push_back(request);
                      return true;
                    });
      if (done.empty()) continue;
      std::vector<Transcript::Request> fresh;
      TRY(writer_.ledger.index().read(head, deadline_in(kBetweenLooks),
                                      [&](const history::Archive& archive) {
                                        fresh = done;
                                        std::erase_if(fresh, [&](const auto& request) {
                                          return archive.maker_of(digest_of(request)).has_value();
                                        });
                                      }));
      readings.push_back(
          {transcript.session_id, transcript.agent_id, look.id,
           usage_drafts(fresh, [](const auto&) { return 0; }, writer_.redactor, now)});
    }
  }
  std::erase_if(followed_, [](const auto& entry) { return entry.second.family->members.empty(); });
  return readings;
}

void Meter::record(std::vector<Reading> readings) {
  const Registry& registry = writer_.committer.ahead();
  std::vector<Draft> drafts;
  for (Reading& reading : readings) {
    const Instance* asker = registry.find(reading.otherwise);
    if (!asker) continue;
    const std::string& harness = asker->profile->harness.name;
    const Instance* maker = registry.of_session(harness, reading.session_id, reading.agent_id);
    if (!maker) maker = registry.of_session(harness, reading.session_id);
    for (Draft& draft : reading.drafts)
      drafts.emplace_back(std::move(draft)).instance_id = (maker ? maker : asker)->id;
  }
  writer_.committer.commit({std::move(drafts)}, [this](const Result<Seq>& synced) {
    if (!synced) followed_.clear();  // So that the next look reads them again.
    looking_ = false;
    shifts.end();
  });
}

}  // namespace rollcall
