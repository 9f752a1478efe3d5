#include "net/transcripts/planner.h"

#include "core/base/text.h"
#include "core/events/words.h"
#include "core/os/workplace.h"
#include "net/transcripts/matching.h"
#include "net/transcripts/recorded_calls.h"
#include "net/transcripts/usage_events.h"

namespace rollcall {
namespace {

using Entry = Transcript::Entry;
using Request = Transcript::Request;

// After this long, a turn that nothing ends is taken to be over.
constexpr std::chrono::minutes kTurnGoesOn(10);
constexpr std::chrono::seconds kHookOnItsWay(5);
// Matching and drafting a piece takes a few times as much.
constexpr size_t kBytesInPiece = 8 * limits::kMiB;

bool ends_turn(const Entry& entry) {
  return std::holds_alternative<events::TurnEnded>(entry.event);
}

bool has_words(const events::Body& event) {
  return !without_words(events::type_of(event), events::render(event)).words.empty();
}

// A call may have been held back, or be a question. The importer finds the others' seqs.
void drop_decisions_without_calls(std::vector<Draft>& drafts) {
  const auto lacks_seq = [](const Draft& draft) {
    const auto* decided = std::get_if<events::Decided>(&draft.body);
    return decided && decided->call_seq == Seq{};
  };
  if (std::ranges::none_of(drafts, lacks_seq)) return;
  std::set<std::string> started;
  for (const Draft& draft : drafts) {
    if (const auto* call = std::get_if<events::ToolStarted>(&draft.body))
      started.insert(call->call_id);
  }
  std::erase_if(drafts, [&](const Draft& draft) {
    return lacks_seq(draft) &&
           !started.contains(std::get<events::Decided>(draft.body).call.call_id);
  });
}

// As it changes when any of the conversation does.
Result<FileStamp> stamp_of_source(const TranscriptFormat& format, const TranscriptSource& source) {
  if (format.schemas.empty()) {
    const std::optional<FileStamp> stamp = stamp_of(source.file);
    if (!stamp) return invalid("It is not a file that can be opened");
    return *stamp;
  }
  const std::vector<StoredSession> stored = TRY(conversation_in(format, source));
  FileStamp stamp;
  for (const StoredSession& session : stored)
    stamp.modified = std::max(stamp.modified, session.changed);
  return stamp;
}

}  // namespace

// The work on one conversation, with its sub-agents.
class ImportPlanner::ConversationPlanner {
 public:
  ConversationPlanner(ImportPlanner& planner, const history::IndexReader& index_reader,
                      TranscriptFollower::Piece& piece, ImportPlan& plan)
      : planner_(planner), index_reader_(index_reader), piece_(piece), plan_(plan) {}

  // False if the conversation is not to be imported, or not now.
  bool may_begin() {
    if (own_.folders.empty() && !setting_.config.exclusion.empty()) {
      if (own_.last_time() == Timestamp()) return false;
      ++plan_.skipped;
      plan_.unreadable.push_back(
          {file(), "It does not name its folder, which may be an excluded one"});
      reading_.is_settled = false;
      return false;
    }
    if (is_excluded(place_of(own_, 0).cwd)) return false;
    if (must_wait()) {
      plan_.put_off = true;
      reading_.is_settled = false;
      return false;
    }
    reading_.was_known = !subjects_.empty();
    return true;
  }

  void run() {
    for (auto& [transcript, is_its_end] : piece_.parts) {
      if (is_its_end) settle(transcript);
      for (Entry& entry : transcript.entries)
        entry.time = std::min(entry.time, setting_.latest_date);
      drop_inherited(transcript);
      matcher_.add(transcript.entries);
    }
    read_recorded();
    for (TranscriptFollower::Piece::Part& part : piece_.parts) add_part(part.transcript);
  }

 private:
  struct Place {
    Path cwd;
    Workplace workplace;
  };

  const Path& file() const { return reading_.follower.source().file; }

  const Place& place_of(const Transcript& transcript, size_t folder) {
    const std::string cwd = transcript.folders.empty() ? "" : transcript.folders[folder];
    const auto [known, is_new] = places_.try_emplace(cwd, Place{cwd, {"project"}});
    if (is_new && !cwd.empty()) known->second.workplace = workplace_of(cwd);
    return known->second;
  }

  bool is_excluded(const Path& path) const {
    return is_excluded_on_disk(setting_.config.exclusion, path);
  }

  std::vector<history::Subject> subjects_of(const std::string& session) const {
    return session.empty() ? std::vector<history::Subject>()
                           : index_reader_.of_session(setting_.harness.name, session);
  }

  bool is_known(const std::string& session) const {
    return planner_.planned_.contains({session, ""}) || !subjects_of(session).empty();
  }

  bool must_wait() const {
    if (planner_.planned_.contains({own_.session_id, own_.agent_id})) return true;
    const bool is_helper = !own_.agent_id.empty() || own_.is_overhead;
    const std::string& needed = is_helper ? own_.session_id : own_.forked_from;
    return !needed.empty() && !setting_.request.last_try && !is_known(needed);
  }

  // Ends a turn that is long over, and leaves for later what hooks may be about to tell.
  void settle(Transcript& transcript) {
    std::vector<Entry>& entries = transcript.entries;
    const bool is_quiet = setting_.now - transcript.last_time() > kTurnGoesOn;
    const bool is_open = !entries.empty() && !ends_turn(entries.back());
    const bool is_hooked = setting_.hooked.contains(own_.session_id);
    if (is_quiet && !is_hooked && transcript.presumed_end)
      entries.push_back(*transcript.presumed_end);
    if (is_open && !is_quiet) reading_.is_settled = false;
    const size_t size = entries.size();
    while (is_hooked && !entries.empty() &&
           (!ends_turn(entries.back()) ||
            std::chrono::abs(setting_.now - entries.back().time) < kHookOnItsWay))
      entries.pop_back();
    if (entries.size() < size) reading_.is_settled = false;
    std::erase_if(transcript.requests, [&](const Request& request) {
      return is_open && transcript.is_unfinished(request) &&
             std::chrono::abs(setting_.now - request.time) < std::chrono::minutes(1);
    });
  }

  // A copy begins with its origin's turns. If that is nowhere to be had, they are its own.
  void drop_inherited(Transcript& transcript) {
    const bool has_origin = !own_.forked_from.empty() && is_known(own_.forked_from);
    std::optional<size_t> copied;
    std::erase_if(transcript.requests, [&](const Request& request) {
      const int64_t digest = digest_of(request);
      const std::optional<int64_t> maker = index_reader_.maker_of(digest);
      const auto [planned, is_new] = planner_.makers_.try_emplace(digest, own_.session_id);
      const bool is_foreign =
          maker ? std::ranges::count(subjects_, *maker, &history::Subject::conversation) == 0
                : planned->second != own_.session_id;
      if (is_foreign || (request.inherited && has_origin)) copied = request.entries_before;
      if (is_foreign && maker) origin_ = index_reader_.subject(*maker);
      if (is_foreign && !maker && own_.forked_from.empty()) own_.forked_from = planned->second;
      if (maker && !is_foreign) counted_[digest] = {&transcript, request.tokens};
      return maker || !is_new;
    });
    if (!copied || *copied >= transcript.entries.size()) return;
    const auto first = transcript.entries.begin();
    const auto end = std::ranges::find_if(first + static_cast<ptrdiff_t>(*copied),
                                          transcript.entries.end(), ends_turn);
    const auto count = static_cast<size_t>(end - first) + (end == transcript.entries.end() ? 0 : 1);
    transcript.entries.erase(first, first + static_cast<ptrdiff_t>(count));
    for (Request& request : transcript.requests)
      request.entries_before -= std::min(request.entries_before, count);
  }

  void read_recorded() {
    for (const history::Subject& one : subjects_of(own_.forked_from)) {
      if (one.agent_id.empty()) origin_ = one;
    }
    Timestamp earliest = Timestamp::max();
    Timestamp latest;
    std::set<std::string> agents;
    for (const TranscriptFollower::Piece::Part& part : piece_.parts) {
      agents.insert(part.transcript.agent_id);
      for (const Entry& entry : part.transcript.entries) earliest = std::min(earliest, entry.time);
      latest = std::max(latest, part.transcript.last_time());
    }
    reading_.recorded.begin_piece(earliest, latest, piece_.is_last);
    for (const history::Subject& subject : subjects_) {
      if (!agents.contains(subject.agent_id)) continue;
      or_give_up(reading_.recorded.offer(
          subject.id, [&](const Event& event) { note_title(event, reading_.titles[subject.id]); },
          [&](const Event& event) {
            if (const auto* usage = event.as<events::Usage>())
              add_shortfall(*usage, event.moment());
            recorded_calls_.note(event);
            return matcher_.claim(event);
          }));
    }
    // The log does not keep what an erasure sought, and that may be in what it lacks.
    if (reading_.was_known && !setting_.request.words_again)
      held_back_until_ = index_reader_.last_erasure_by_hand().value_or(held_back_until_);
  }

  void note_title(const Event& event, StoredTitle& stored) const {
    if (const auto* news = event.as<events::News>(); news && news->title.made)
      stored.is_imported = event.imported() && !news->named.value;
    const auto* asked = event.as<events::Prompt>();
    const std::string_view mark = setting_.harness.transcripts.attachment_mark;
    if (asked && asked->prompt && !stored.first_prompt_has_attachment)
      stored.first_prompt_has_attachment =
          !mark.empty() && asked->prompt->find(mark) != std::string::npos;
  }

  // A request may have been counted while its answer was still being written.
  void add_shortfall(const events::Usage& usage, Timestamp time) {
    events::Tokens whole;
    Transcript* transcript = nullptr;
    for (const int64_t digest : usage.requests) {
      const auto request = counted_.find(digest);
      if (request == counted_.end()) return;
      transcript = request->second.first;
      whole += request->second.second;
    }
    if (!transcript || whole.total() <= usage.total()) return;
    Request rest{fmt::format("rest of {}", usage.requests[0]), time, usage, whole.beyond(usage)};
    rest.is_aside = true;
    if (!index_reader_.maker_of(digest_of(rest)))
      transcript->requests.insert(transcript->requests.begin(), std::move(rest));
  }

  std::string fit(const std::string& text, size_t max_chars) const {
    return setting_.gate.pass_text(text, max_chars);
  }

  std::string fit_title(const std::string& text) const {
    // A copy has its origin's title.
    return origin_ && origin_->has_erased ? "" : setting_.gate.pass_title(text);
  }

  Facts facts_of(const Transcript& transcript, Timestamp begun) {
    const Place& place = place_of(transcript, 0);
    const bool keeps_words = begun >= std::max(wordless_until_, held_back_until_);
    Facts facts{
        .project = shorten(fit(place_of(own_, 0).workplace.project, 200), limits::kProjectChars),
        .type = "PS",
        .harness = {std::string(setting_.harness.name), own_.session_id, fit(place.cwd, 4096),
                    fit(file(), 4096)},
        .agent_id = transcript.agent_id};
    // The repository is as it is today, and the branch as it was then.
    const GitFacts& now = place.workplace.git;
    const GitFacts git{
        fit(now.repo, 4096), keeps_words ? fit(now.remote, 1024) : "", fit(now.worktree, 4096),
        keeps_words && transcript.branch != "HEAD" ? fit(transcript.branch, 256) : ""};
    if (git != GitFacts()) facts.git = git;
    facts.seat.one_shot = own_.is_one_shot;
    if (keeps_words && !transcript.agent_type.empty())
      facts.tags = {fit(transcript.agent_type, 50)};
    const auto last = std::ranges::find(transcript.requests.rbegin(), transcript.requests.rend(),
                                        false, &Request::is_aside);
    if (last != transcript.requests.rend()) facts.model = fit(last->rate.model, 100);
    for (const history::Subject& one : subjects_) {
      if (one.agent_id.empty() && !facts.agent_id.empty()) facts.parent_id = one.id;
    }
    if (origin_ && facts.agent_id.empty()) facts.previous_id = origin_->id;
    if (keeps_words) facts.title = fit_title(transcript.title);
    facts.named = transcript.named && !facts.title.empty();
    return facts;
  }

  // What the entry adds to a call that the log has. If it is a decision, it gets that call's seq.
  void add_news_of_call(Entry& entry, const EventOrigin& origin, std::vector<Draft>& drafts) {
    auto* decided = std::get_if<events::Decided>(&entry.event);
    const auto* end = std::get_if<events::ToolFinished>(&entry.event);
    if (!decided && !(end && end->ok && matcher_.is_recorded(entry))) return;
    Draft told{{}, decided ? events::ToolFinished{decided->call} : *end};
    setting_.gate.pass_found(told, origin);
    RecordedCalls::Call* call =
        recorded_calls_.find(std::get<events::ToolFinished>(told.body), entry.time);
    if (call && decided) {
      decided->call_seq = call->seq;
      if (!call->is_decided) drafts.push_back({{}, *decided, entry.time});
      call->is_decided = true;
    } else if (call && call->has_ended && !call->has_outcome) {
      drafts.push_back({{}, events::Outcome{{}, call->seq, *end->ok}, entry.time});
      call->has_outcome = true;
    }
  }

  void add_part(Transcript& transcript) {
    std::vector<Entry>& entries = transcript.entries;
    if (transcript.is_overhead) entries.clear();
    const history::Subject* known = nullptr;
    for (const history::Subject& one : subjects_) {
      if (one.agent_id == transcript.agent_id) known = &one;
    }
    ImportedPart part{known ? known->id : InstanceId()};
    part.ended = std::min(transcript.last_time(), setting_.latest_date);
    part.begun = entries.empty() ? part.ended : entries[0].time;
    if (entries.empty() && transcript.requests.empty()) return;
    part.is_overhead = own_.is_overhead;
    const std::optional<Draft> new_title =
        known && !transcript.is_overhead ? retitle(transcript, *known, part) : std::nullopt;
    part.facts = facts_of(transcript, part.begun);
    if (transcript.agent_id.empty()) part.forked_from = own_.forked_from;

    std::vector<size_t> turns = {0};  // How many have ended before each entry.
    for (const Entry& entry : entries) turns.push_back(turns.back() + (ends_turn(entry) ? 1 : 0));
    part.drafts = usage_drafts(
        transcript.requests,
        [&](const Request& request) {
          return turns[std::min(request.entries_before, entries.size())];
        },
        setting_.gate, setting_.latest_date);
    const Path root = known ? Path(known->root())
                      : part.facts.git && !part.facts.git->worktree.empty()
                          ? Path(part.facts.git->worktree)
                          : place_of(transcript, 0).cwd;
    for (Entry& entry : entries) {
      const Place& place = place_of(transcript, entry.folder);
      if (entry.folder > 0 && is_excluded(place.cwd)) continue;
      if (known) add_news_of_call(entry, {place.cwd, root}, part.drafts);
      const auto* decided = events::as<events::Decided>(entry.event);
      const bool is_done = decided ? decided->call_seq != Seq{} : matcher_.is_recorded(entry);
      const std::optional<Seq> bare = matcher_.recorded_bare(entry);
      if (is_done && !bare) continue;
      Draft draft{{}, std::move(entry.event), entry.time};
      const bool keeps_words = entry.time >= wordless_until_;
      setting_.gate.pass_found(draft, {place.cwd, root, {}, keeps_words, keeps_words});
      if (is_emptied(draft)) continue;
      if (bare) {
        auto& end = std::get<events::ToolFinished>(draft.body);
        if (end.command.empty() && end.files.empty()) continue;
        end.amends = *bare;
      }
      if (entry.time < held_back_until_ && has_words(draft.body)) {
        plan_.holds_words_back = true;
        continue;
      }
      part.drafts.push_back(std::move(draft));
    }
    drop_decisions_without_calls(part.drafts);
    std::ranges::stable_sort(part.drafts, {}, [](const Draft& draft) {
      return std::pair(draft.occurred_at, std::holds_alternative<events::Usage>(draft.body));
    });
    if (new_title) part.drafts.push_back(*new_title);
    // An earlier release did not note that.
    if (known && own_.is_one_shot && !known->one_shot && !known->hooked &&
        reading_.is_at_first_piece) {
      const Facts one_shot{.seat = {.one_shot = true}};
      part.drafts.push_back({{}, changes_between<events::Linked>({}, one_shot), part.ended});
    }
    const bool is_new = planner_.planned_.emplace(own_.session_id, transcript.agent_id).second;
    part.is_continued = !is_new && !reading_.is_at_first_piece;
    // The harness's own requests are its conversation's.
    const auto whole =
        std::ranges::find(plan_.parts, transcript.agent_id,
                          [](const ImportedPart& one) { return one.facts.agent_id; });
    if (whole != plan_.parts.end()) {
      std::ranges::move(part.drafts, std::back_inserter(whole->drafts));
    } else if (!part.drafts.empty()) {
      plan_.parts.push_back(std::move(part));
    }
  }

  // The title that a known instance should have instead of its own, if any. An empty one leaves it
  // to go by its first prompt.
  std::optional<std::string> better_title(const Transcript& transcript,
                                          const history::Subject& known) {
    const StoredTitle& stored = reading_.titles[known.id];
    if (!known.given_title.empty() && !stored.is_imported && !transcript.named) return std::nullopt;
    if (std::string title = fit_title(transcript.title); !title.empty()) return title;
    if (stored.first_prompt_has_attachment == true) {
      for (const Entry& entry : transcript.entries) {
        if (const auto* asked = events::as<events::Prompt>(entry.event))
          return fit_title(asked->prompt.value_or(""));
      }
    }
    return transcript.holds_other_titles ? std::optional<std::string>("") : std::nullopt;
  }

  // While hooks report, the daemon follows the title itself.
  std::optional<Draft> retitle(const Transcript& transcript, const history::Subject& known,
                               const ImportedPart& part) {
    if (known.has_erased || part.begun < wordless_until_) return std::nullopt;
    const std::optional<std::string> title = better_title(transcript, known);
    if (!title || title == known.given_title ||
        (setting_.hooked.contains(own_.session_id) && !transcript.title.empty()))
      return std::nullopt;
    if (!title->empty() && part.begun < held_back_until_) {
      plan_.holds_words_back = true;
      return std::nullopt;
    }
    events::Linked linked;
    linked.title.set(*title);
    if (transcript.named) linked.named.set(true);
    return Draft{{}, linked, part.ended};
  }

  ImportPlanner& planner_;
  const Setting& setting_ = planner_.setting_;
  const history::IndexReader& index_reader_;
  Reading& reading_ = *planner_.reading_;
  TranscriptFollower::Piece& piece_;
  ImportPlan& plan_;
  Transcript& own_ = piece_.parts[0].transcript;
  const std::vector<history::Subject> subjects_ = subjects_of(own_.session_id);
  std::optional<history::Subject> origin_;
  std::map<std::string, Place> places_;
  Matcher matcher_;
  RecordedCalls recorded_calls_;
  std::map<int64_t, std::pair<Transcript*, events::Tokens>> counted_;  // Requests in the log.
  const Timestamp wordless_until_ = setting_.wordless_until;
  Timestamp held_back_until_ = Timestamp::min();
};

ImportPlan ImportPlanner::plan(const history::IndexReader& index_reader,
                               const TranscriptSource& source) {
  if (reading_) {
    makers_.clear();  // The index has them by now.
  } else {
    const Result<FileStamp> known = stamp_of_source(setting_.harness.transcripts, source);
    if (!known) return {.skipped = 1, .unreadable = {{source.file, known.error().message}}};
    const int64_t stamp = stamp_of_reading(source, known.value(), setting_.config.exclusion,
                                           setting_.request.words_again ? 1 : 0);
    if (known.value().modified < setting_.request.since || index_reader.has_read(stamp)) return {};
    reading_.emplace(Reading{{setting_.harness, source, TranscriptReader::Keeps::kAll},
                             RecordedEvents(setting_.ledger),
                             stamp});
  }
  ImportPlan plan = plan_piece(index_reader);
  reading_->is_at_first_piece = false;
  if (plan.has_more) return plan;
  if (reading_->is_settled) plan.stamp = reading_->stamp;
  reading_.reset();
  return plan;
}

bool ImportPlanner::has_storable_ids(const TranscriptFollower::Piece& piece) const {
  const auto is_name = [&](const std::string& id) {
    return id.size() <= 200 && setting_.gate.redactor().redact(id) == id;
  };
  const std::string& session_id = piece.parts[0].transcript.session_id;
  return !session_id.empty() && is_name(session_id) &&
         std::ranges::all_of(piece.parts, [&](const TranscriptFollower::Piece::Part& part) {
           return is_name(part.transcript.agent_id);
         });
}

ImportPlan ImportPlanner::plan_piece(const history::IndexReader& index_reader) {
  TranscriptFollower::Piece piece = reading_->follower.read_piece(shared_records_, kBytesInPiece);
  ImportPlan plan{.skipped = piece.trouble.skipped, .unreadable = piece.trouble.unreadable};
  reading_->is_settled &= plan.unreadable.empty();
  const bool is_first = reading_->is_at_first_piece;
  const Timestamp last_time = piece.parts[0].transcript.last_time();
  // A long one goes by its file's time alone, since its end has not been read yet.
  if (is_first && piece.is_last && last_time < setting_.request.since) {
    reading_->is_settled = false;
    return plan;
  }
  std::ranges::copy(piece.trouble.in_part, std::back_inserter(plan.unreadable));
  if (!has_storable_ids(piece)) {
    if (is_first && last_time == Timestamp()) return plan;
    ++plan.skipped;
    plan.unreadable.push_back(
        {reading_->follower.source().file, "It has no session id that can be stored"});
    reading_->is_settled = false;
    return plan;
  }
  ConversationPlanner conversation(*this, index_reader, piece, plan);
  if (is_first && !conversation.may_begin()) return plan;
  conversation.run();
  plan.has_more = !piece.is_last;
  return plan;
}

}  // namespace rollcall
