#include "net/transcripts/importer.h"

#include "net/transcripts/planner.h"
#include "net/transcripts/running.h"

namespace rollcall {
namespace {

constexpr size_t kPlannedAtOnce = 4000;  // Events.
constexpr size_t kImportsWaiting = 8;
constexpr std::chrono::seconds kIndexPatience(3);

std::set<std::string> hooked_sessions(const Registry& registry) {
  std::set<std::string> sessions;
  for (const Instance& instance : registry.unsettled()) {
    if (instance.profile->hooked && !instance.closed() && instance.alive() != false &&
        (instance.alive() || instance.status == InstanceStatus::kActive))
      sessions.insert(instance.profile->harness.session_id);
  }
  return sessions;
}

// Reads on the worker and commits on the state's thread, in turns.
class Import : public std::enable_shared_from_this<Import> {
 public:
  Import(WritePath& writes, HistoryQueries& history, SerialJobs& jobs, const Harness& harness,
         api::ImportRequest request, Respond respond)
      : writes_(writes),
        history_(history),
        jobs_(jobs),
        harness_(harness),
        request_(std::move(request)),
        respond_(std::move(respond)) {}

  void start() {
    head_ = writes_.committer.last_queued();
    const std::optional<Duration> kept_for = writes_.config.keep_words_for;
    const Timestamp wordless_until =
        kept_for ? writes_.committer.words_are_kept_from(*kept_for) : Timestamp::min();
    planner_.emplace(
        ImportPlanner::Setting{harness_, writes_.ledger, writes_.config, writes_.gate, request_,
                               writes_.committer.now(), writes_.committer.latest_believable_date(),
                               wordless_until, hooked_sessions(writes_.committer.ahead())});
    after_sync({}, &Import::list_sources);
  }

 private:
  struct Pending {
    size_t source;
    ImportPlan plan;
  };

  void after_sync(std::vector<Draft> drafts, void (Import::*next)()) {
    writes_.append(std::move(drafts), [self = shared_from_this(), next](const Result<Seq>& synced) {
      if (!synced) return self->end(synced.error());
      (*self.*next)();
    });
  }

  void on_worker(std::function<Status()> job, void (Import::*next)()) {
    jobs_.worker.run(std::move(job), [self = shared_from_this(), next](const Status& done) {
      if (!done) return self->end(done.error());
      (*self.*next)();
    });
  }

  void list_sources() {
    on_worker(
        [this] {
          for (const std::string& file : request_.files) list_sources_in(file);
          return ok();
        },
        &Import::read_next);
  }

  void list_sources_in(const Path& file) {
    if (harness_.transcripts.schemas.empty()) return sources_.push_back({file});
    const Result<std::vector<StoredSession>> sessions = sessions_in(harness_.transcripts, file);
    if (!sessions) return reply_.skip({file, sessions.error().message});
    for (const StoredSession& session : sessions.value()) sources_.push_back({file, session.id});
  }

  void note_outcome(const TranscriptSource& source, const ImportPlan& plan) {
    if (plan.put_off && plan.has_more) {
      planner_->leave_source();
      ++next_source_;
    }
    if (plan.put_off) return reply_.put_off.push_back(source.file);
    reply_.skipped += plan.skipped;
    if (plan.holds_words_back) held_back_.insert(pending_.front().source);
    if (plan.stamp) stamps_.push_back(*plan.stamp);
    for (const Unreadable& one : plan.unreadable) {
      if (reply_.unreadable.empty() || reply_.unreadable.back() != one)
        reply_.unreadable.push_back(one);
    }
  }

  void read_next() {
    if (next_source_ == sources_.size()) return look_for_running();
    if (planner_->is_amid_source()) head_ = writes_.committer.last_queued();
    on_worker([this] { return plan_some(); }, &Import::commit_next);
  }

  Status plan_some() {
    // The planner has taken note of a plan that it never gave, so it cannot go on.
    bool begun = false;
    return writes_.ledger.index().read(
        head_, deadline_in(kIndexPatience), [&](const history::IndexReader& index_reader) {
          if (begun)
            or_give_up(fail(Code::kUnavailable, "The history index was damaged; try again")
                           .with("transient", true));
          begun = true;
          for (size_t events = 0; events < kPlannedAtOnce && next_source_ < sources_.size();
               ++next_source_) {
            pending_.push_back(
                {next_source_, planner_->plan(index_reader, sources_[next_source_])});
            for (const ImportedPart& part : pending_.back().plan.parts)
              events += part.drafts.size();
            if (planner_->is_amid_source()) break;
          }
        });
  }

  // Takes the next part's drafts, or leaves its file for another time.
  void decide_next() {
    ImportPlan& plan = pending_.front().plan;
    if (plan.put_off || next_part_ == plan.parts.size()) {
      note_outcome(sources_[pending_.front().source], plan);
      next_part_ = 0;
      return pending_.pop_front();
    }
    ImportedPart& part = plan.parts[next_part_++];
    if (!part.is_overhead && counted_.insert(part.facts.harness.session_id).second)
      ++reply_.conversations;
    // A dry run has not registered it, and must not count that twice.
    if (request_.dry_run && part.is_continued) {
      reply_.events += part.drafts.size();
      return;
    }
    Result<Decision> decision =
        decide_import(writes_.committer.ahead(), std::move(part), writes_.queue.world());
    plan.put_off = !decision;
    if (!decision) return;
    reply_.events += decision.value().drafts.size();
    if (!request_.dry_run) std::ranges::move(decision.value().drafts, std::back_inserter(drafts_));
  }

  Status check_room() const {
    constexpr uint64_t kBytesPerEvent = 2000;
    return writes_.ledger.log().check_room(
        "The import has stopped, and can be run again. It",
        std::min(drafts_.size(), kImportedAtOnce) * kBytesPerEvent);
  }

  // Gives each decision before `end` the seq that its call has, or is about to get.
  void name_decided_calls(const std::deque<Draft>::iterator& end) {
    Seq seq = writes_.committer.last_queued();
    for (Draft& draft : std::ranges::subrange(drafts_.begin(), end)) {
      seq = seq.next();
      if (const auto* call = std::get_if<events::ToolStarted>(&draft.body))
        open_calls_[call->call_id] = seq;
      auto* decided = std::get_if<events::Decided>(&draft.body);
      if (decided && decided->call_seq == Seq{})
        decided->call_seq = open_calls_[decided->call.call_id];
      if (const auto* call = std::get_if<events::ToolFinished>(&draft.body))
        open_calls_.erase(call->call_id);
    }
  }

  // Each part is queued before the next is decided, and each sync takes a bounded number.
  void commit_next() {
    for (size_t queued = 0;
         queued < kImportedAtOnce && !failure_ && (!drafts_.empty() || !pending_.empty());) {
      if (drafts_.empty()) decide_next();
      const auto end = drafts_.begin() + std::min<ptrdiff_t>(std::ssize(drafts_), kImportedAtOnce);
      if (end == drafts_.begin()) continue;
      if (const Status room = check_room(); !room) {
        failure_ = room.error();
        break;
      }
      queued += static_cast<size_t>(end - drafts_.begin());
      name_decided_calls(end);
      writes_.append({std::make_move_iterator(drafts_.begin()), std::make_move_iterator(end)},
                     [self = shared_from_this()](const Result<Seq>& synced) {
                       if (!synced) self->failure_ = synced.error();
                     });
      drafts_.erase(drafts_.begin(), end);
    }
    after_sync({}, &Import::go_on);
  }

  void go_on() {
    if (failure_) return end(*failure_);
    history_.tick();
    if (drafts_.empty() && pending_.empty()) {
      read_next();
    } else {
      commit_next();
    }
  }

  void look_for_running() {
    if (request_.dry_run) return answer();
    on_worker(
        [this, registry = writes_.committer.ahead(),
         head = writes_.ledger.state().last]() -> Status {
          std::vector<Instance> known;
          if (!request_.account.empty()) {
            for (const Instance& instance : registry.all()) {
              if (instance.profile->harness.name == harness_.name) known.push_back(instance);
            }
          }
          if (!known.empty())
            running_ = find_running(harness_, request_.account, known, writes_.gate.redactor());
          // So that the first query need not wait. These only save time, so they may fail.
          Index& index = writes_.ledger.index();
          std::ignore =
              index.read(head, deadline_in(kIndexPatience), [](const history::IndexReader&) {});
          if (stamps_.empty()) return ok();
          std::ignore = index.write([&](const history::IndexReader& index_reader) {
            for (const int64_t stamp : stamps_) index_reader.note_read(stamp);
          });
          return ok();
        },
        &Import::note_running);
  }

  void note_running() {
    std::vector<Draft> drafts;
    for (const auto& [id, candidate] : running_) {
      const Instance* instance = writes_.committer.ahead().find(id);
      if (instance && instance->imported_at && instance->closed())
        drafts.push_back(found_running(*instance, candidate, writes_.committer.now()));
    }
    reply_.events += reply_.running = drafts.size();
    after_sync(std::move(drafts), &Import::answer);
  }

  void answer() {
    reply_.held_back = held_back_.size();
    end(encode(reply_));
  }

  void end(Result<std::string> outcome) {
    respond_(std::move(outcome));
    jobs_.end();
  }

  WritePath& writes_;
  HistoryQueries& history_;
  SerialJobs& jobs_;
  const Harness& harness_;
  const api::ImportRequest request_;
  const Respond respond_;
  Seq head_;
  std::optional<ImportPlanner> planner_;
  std::vector<TranscriptSource> sources_;
  size_t next_source_ = 0;
  std::deque<Pending> pending_;
  size_t next_part_ = 0;
  std::deque<Draft> drafts_;
  std::map<std::string, Seq> open_calls_;  // By id.
  std::optional<Error> failure_;
  std::vector<int64_t> stamps_;
  std::set<std::string> counted_;
  std::set<size_t> held_back_;  // Sources.
  std::map<InstanceId, TerminalCandidate> running_;
  api::ImportReply reply_;
};

}  // namespace

void provide_import(Routes& routes, WritePath& writes, SpoolDrain& spool, HistoryQueries& history,
                    SerialJobs& jobs) {
  const auto handle = [&writes, &spool, &history, &jobs](const api::ImportRequest& request,
                                                         const Call& call) -> Status {
    const Harness* harness = harness_meant_by(request.harness);
    if (!harness || !harness->transcripts.reader)
      return invalid("'harness' must be one whose transcripts can be read")
          .with("field", "harness");
    if (!std::ranges::all_of(request.files, [](const Path& file) { return file.is_absolute(); }))
      return invalid("'files' must be absolute paths").with("field", "files");
    if (jobs.size() > kImportsWaiting)
      return fail(Code::kOverloaded, "Other imports are under way; try again shortly")
          .with("transient", true);
    TRY(spool.take_in());
    const auto import =
        std::make_shared<Import>(writes, history, jobs, *harness, request, call.respond);
    writes.queue.after_sync(
        [&jobs, import](const Result<Seq>&) { jobs.take([import] { import->start(); }); });
    return ok();
  };
  routes.provide(api::import_transcripts(), handle);
}

}  // namespace rollcall
