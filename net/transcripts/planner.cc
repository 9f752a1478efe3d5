#include "net/transcripts/planner.h"

#include "core/base/text.h"
#include "core/os/workplace.h"
#include "net/api/scrub.h"
#include "net/api/trim.h"
#include "net/transcripts/matching.h"

namespace rollcall {
namespace {

using Entry = Transcript::Entry;
using Request = Transcript::Request;

// After this long, a turn that nothing ends is taken to be over.
constexpr std::chrono::minutes kTurnGoesOn(10);
constexpr std::chrono::seconds kHookOnItsWay(5);

Timestamp last_time_of(const Transcript& transcript) {
  return std::max(transcript.entries.empty() ? Timestamp() : transcript.entries.back().time,
                  transcript.requests.empty() ? Timestamp() : transcript.requests.back().time);
}

bool ends_turn(const Entry& entry) {
  return std::holds_alternative<events::TurnEnded>(entry.event);
}

}  // namespace

// The work on one family.
class ImportPlanner::Draftsman {
 public:
  Draftsman(ImportPlanner& planner, const history::Archive& archive, Family& family,
            ImportPlan& plan)
      : planner_(planner), archive_(archive), family_(family), plan_(plan) {}

  // False if it held back what may still change.
  bool run() {
    const Exclusion& exclusion = setting_.config.exclusion;
    if (own_.folders.empty() && !exclusion.empty()) ++plan_.skipped;
    if ((own_.folders.empty() && !exclusion.empty()) || is_excluded(place_of(own_, 0).cwd))
      return true;
    if (must_wait()) {
      plan_.put_off = true;
      return false;
    }
    for (const Family::Member& member : family_.members) {
      settle(member.transcript());
      drop_inherited(member.transcript());
      matcher_.add(member.transcript().entries);
    }
    read_recorded();
    for (const Family::Member& member : family_.members) add_part(member.transcript());
    return is_settled_;
  }

 private:
  struct Place {
    Path cwd;
    Workplace workplace;
  };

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
                           : archive_.of_session(setting_.harness.name, session);
  }

  bool is_known(const std::string& session) const {
    return planner_.planned_.contains({session, ""}) || !subjects_of(session).empty();
  }

  bool must_wait() const {
    if (planner_.planned_.contains({own_.session_id, own_.agent_id})) return true;
    const std::string& needed = own_.agent_id.empty() ? own_.forked_from : own_.session_id;
    return !needed.empty() && !setting_.request.last_try && !is_known(needed);
  }

  // Ends a turn that is long over, and leaves for later what hooks may be about to tell.
  void settle(Transcript& transcript) {
    std::vector<Entry>& entries = transcript.entries;
    const bool is_quiet = setting_.now - last_time_of(transcript) > kTurnGoesOn;
    const bool is_open = !entries.empty() && !ends_turn(entries.back());
    const bool is_hooked = setting_.hooked.contains(own_.session_id);
    if (is_quiet && !is_hooked && transcript.presumed_end)
      entries.push_back(*transcript.presumed_end);
    if (is_open && !is_quiet) is_settled_ = false;
    const size_t size = entries.size();
    while (is_hooked && !entries.empty() &&
           (!ends_turn(entries.back()) ||
            std::chrono::abs(setting_.now - entries.back().time) < kHookOnItsWay))
      entries.pop_back();
    if (entries.size() < size) is_settled_ = false;
    // An answer's count may grow while it is being written.
    if (is_open && !transcript.requests.empty() &&
        std::chrono::abs(setting_.now - transcript.requests.back().time) < std::chrono::minutes(1))
      transcript.requests.pop_back();
    for (Entry& entry : entries) entry.time = std::min(entry.time, setting_.now);
  }

  // A copy begins with its origin's turns. If that is nowhere to be had, they are its own.
  void drop_inherited(Transcript& transcript) {
    const bool has_origin = !own_.forked_from.empty() && is_known(own_.forked_from);
    std::optional<size_t> copied;
    std::erase_if(transcript.requests, [&](const Request& request) {
      const int64_t digest = digest_of(request);
      const std::optional<int64_t> maker = archive_.maker_of(digest);
      const auto [planned, is_new] = planner_.makers_.try_emplace(digest, own_.session_id);
      const bool is_foreign =
          maker ? std::ranges::count(subjects_, *maker, &history::Subject::conversation) == 0
                : planned->second != own_.session_id;
      if (is_foreign || (request.inherited && has_origin)) copied = request.entries_before;
      if (is_foreign && maker) origin_ = archive_.subject(*maker);
      if (is_foreign && !maker && own_.forked_from.empty()) own_.forked_from = planned->second;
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
    const Ledger& ledger = setting_.ledger;
    Seq erasure;
    for (const history::Subject& subject : subjects_) {
      const auto is_it = [&](const Family::Member& member) {
        return member.transcript().agent_id == subject.agent_id;
      };
      const bool is_read = std::ranges::any_of(family_.members, is_it);
      if (!is_read && !subject.has_erased) continue;
      or_give_up(ledger.for_each({.instance_id = subject.id}, [&](const EventLine& line) {
        if (line.erased) erasure = std::max(erasure, line.erased->by);
        if (is_read) matcher_.claim(Event(line));
        return true;
      }));
    }
    // What was erased may also be in what hooks did not record.
    if (erasure != Seq{}) wordless_until_ = archive_.at(erasure).event.time;
    if (const auto kept_for = setting_.config.keep_words_for)
      wordless_until_ = std::max(wordless_until_, setting_.now - *kept_for);
  }

  std::string fit(const std::string& text, size_t max_chars) {
    // A call's end repeats its start.
    if (text.size() > 20 && text == std::get<0>(last_fit_) && max_chars == std::get<1>(last_fit_))
      return std::get<2>(last_fit_);
    std::string fitted = text;
    drop_erase_request(fitted, false);
    fitted = redact_and_cut(setting_.redactor, fitted, max_chars);
    if (text.size() > 20 && max_chars > 200) last_fit_ = {text, max_chars, fitted};
    return fitted;
  }

  void trim(Entry& entry, const Place& place, const Path& root) {
    const Config& config = setting_.config;
    const bool has_words = entry.time >= wordless_until_;
    std::visit(
        [&](auto& event) {
          if constexpr (requires { event.command; }) {
            drop_erase_request(event.command, true);
            if (config.exclusion.is_named_in(event.command)) event.command = kRedacted;
          }
        },
        entry.event);
    trim_event(entry.event,
               {.fit = std::bind_front(&Draftsman::fit, this),
                .is_excluded = [&](const Path& file) { return !has_words || is_excluded(file); },
                .cwd = place.cwd,
                .root = root,
                .keeps_commands = has_words,
                .keeps_prompts = has_words && config.record_prompts,
                .keeps_replies = has_words && config.record_replies});
  }

  Facts facts_of(const Transcript& transcript, Timestamp begun) {
    const Place& place = place_of(transcript, 0);
    const bool has_words = begun >= wordless_until_;
    Facts facts{
        .project = shorten(fit(place_of(own_, 0).workplace.project, 200), limits::kProjectChars),
        .type = "PS",
        .harness = {std::string(setting_.harness.name), own_.session_id, fit(place.cwd, 4096),
                    fit(family_.source.file, 4096)},
        .agent_id = transcript.agent_id};
    // The repository is as it is today, and the branch as it was then.
    const GitFacts& now = place.workplace.git;
    const GitFacts git{fit(now.repo, 4096), has_words ? fit(now.remote, 1024) : "",
                       fit(now.worktree, 4096),
                       has_words && transcript.branch != "HEAD" ? fit(transcript.branch, 256) : ""};
    if (git != GitFacts()) facts.git = git;
    if (has_words && !transcript.agent_type.empty()) facts.tags = {fit(transcript.agent_type, 50)};
    if (!transcript.requests.empty()) facts.model = fit(transcript.requests.back().rate.model, 100);
    for (const history::Subject& one : subjects_) {
      if (one.agent_id.empty() && !facts.agent_id.empty()) facts.parent_id = one.id;
    }
    if (origin_ && facts.agent_id.empty()) facts.previous_id = origin_->id;
    // A copy has its origin's title.
    if (has_words && setting_.config.record_prompts && !(origin_ && origin_->has_erased))
      facts.title = one_line(fit(transcript.title, 2 * limits::kLineChars), limits::kLineChars);
    facts.named = transcript.named && !facts.title.empty();
    return facts;
  }

  void add_part(Transcript& transcript) {
    std::vector<Entry>& entries = transcript.entries;
    if (transcript.is_overhead) entries.clear();
    const history::Subject* known = nullptr;
    for (const history::Subject& one : subjects_) {
      if (one.agent_id == transcript.agent_id) known = &one;
    }
    ImportedPart part{known ? known->id : InstanceId()};
    part.ended = std::min(last_time_of(transcript), setting_.now);
    part.begun = entries.empty() ? part.ended : entries[0].time;
    if (entries.empty() && transcript.requests.empty()) return;
    part.facts = facts_of(transcript, part.begun);
    if (transcript.agent_id.empty()) part.forked_from = own_.forked_from;

    std::vector<size_t> turns = {0};  // How many have ended before each entry.
    for (const Entry& entry : entries) turns.push_back(turns.back() + (ends_turn(entry) ? 1 : 0));
    part.drafts = usage_drafts(
        transcript.requests,
        [&](const Request& request) {
          return turns[std::min(request.entries_before, entries.size())];
        },
        setting_.redactor, setting_.now);
    const Path root = known ? Path(known->root())
                      : part.facts.git && !part.facts.git->worktree.empty()
                          ? Path(part.facts.git->worktree)
                          : place_of(transcript, 0).cwd;
    for (Entry& entry : entries) {
      const Place& place = place_of(transcript, entry.folder);
      if (matcher_.is_recorded(entry) || (entry.folder > 0 && is_excluded(place.cwd))) continue;
      trim(entry, place, root);
      part.drafts.push_back({{}, std::move(entry.event), entry.time});
    }
    std::ranges::stable_sort(part.drafts, {}, [](const Draft& draft) {
      return std::pair(draft.occurred_at, std::holds_alternative<events::Usage>(draft.body));
    });
    if (known) add_title(part, *known);
    planner_.planned_.emplace(own_.session_id, transcript.agent_id);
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

  // While hooks report, the daemon follows the title itself.
  void add_title(ImportedPart& part, const history::Subject& known) const {
    const std::string& title = part.facts.title;
    if (title.empty() || title == known.given_title || known.has_erased ||
        setting_.hooked.contains(own_.session_id) ||
        (!known.given_title.empty() && !part.facts.named))
      return;
    events::Linked linked;
    note_changes(linked, {}, {.title = title, .named = part.facts.named});
    part.drafts.push_back({{}, linked, part.ended});
  }

  ImportPlanner& planner_;
  const Setting& setting_ = planner_.setting_;
  const history::Archive& archive_;
  Family& family_;
  ImportPlan& plan_;
  Transcript& own_ = family_.members[0].transcript();
  const std::vector<history::Subject> subjects_ = subjects_of(own_.session_id);
  std::optional<history::Subject> origin_;
  std::map<std::string, Place> places_;
  Matcher matcher_;
  Timestamp wordless_until_ = Timestamp::min();
  std::tuple<std::string, size_t, std::string> last_fit_;
  bool is_settled_ = true;
};

ImportPlan ImportPlanner::plan(const history::Archive& archive, const TranscriptSource& source) {
  Family family(setting_.harness, source);
  const std::optional<FileStamp> known = family.stamp();
  if (!known) return {.skipped = 1};
  const Timestamp since = setting_.request.since.value_or(Timestamp::min());
  const int64_t stamp = history::hash_of(fmt::format(
      "{}{} {} {} {}", source.file.string(), source.session_id, known->size,
      known->modified.time_since_epoch().count(), join(setting_.config.exclusion.folders(), "\n")));
  if (known->modified < since || archive.has_read(stamp)) return {};
  ImportPlan plan{.skipped = family.read_whole()};
  if (family.members.empty()) return plan;
  const Transcript& own = family.members[0].transcript();
  if (last_time_of(own) < since) return {};
  const auto is_name = [&](const std::string& id) {
    return id.size() <= 200 && setting_.redactor.redact(id) == id;
  };
  const auto is_unfit = [&](const Family::Member& member) {
    return !is_name(member.transcript().agent_id);
  };
  const bool is_conversation = !own.session_id.empty() && is_name(own.session_id) &&
                               std::ranges::none_of(family.members, is_unfit);
  if (!is_conversation && last_time_of(own) != Timestamp()) ++plan.skipped;
  if (!is_conversation || Draftsman(*this, archive, family, plan).run()) plan.stamp = stamp;
  return plan;
}

}  // namespace rollcall
