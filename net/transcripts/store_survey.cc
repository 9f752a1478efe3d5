#include "net/transcripts/store_survey.h"

#include <set>

#include <spdlog/spdlog.h>

#include "core/base/text.h"

namespace rollcall {
namespace {

constexpr std::chrono::seconds kHookMayStillCome(5);
// A verdict on a file that changed more lately than this is not kept, since its hooks may be late.
constexpr std::chrono::minutes kVerdictSettles(1);
constexpr std::chrono::minutes kWaitForTheIndex(1);

}  // namespace

Status StoreSurvey::read_index(const Index::Use& use) const {
  return ledger_.index().read(head_, deadline_in(kWaitForTheIndex), use);
}

Result<SurveyFindings> StoreSurvey::run(Seq head, Timestamp now) {
  const std::vector<SetupNote> setups = TRY(Setups(home_).all());
  SurveyFindings findings;
  if (setups.empty()) return findings;
  if (!is_loaded_) load();
  head_ = head;
  now_ = now;
  still_good_.clear();
  for (const SetupNote& setup : setups) TRY(survey(setup, findings));
  is_saved_ &= verdicts_.size() == still_good_.size();
  verdicts_ = std::exchange(still_good_, {});
  TRY(read_index([&](const history::IndexReader& index_reader) {
    findings.logged = index_reader.unrecorded_gaps();
  }));
  return findings;
}

Status StoreSurvey::survey(const SetupNote& setup, SurveyFindings& findings) {
  const Harness* harness = find_harness(setup.harness);
  if (!harness) return ok();  // A later release set it up.
  api::HarnessCheck check{setup.harness, setup.folder, setup.since};
  std::map<int64_t, std::set<MissedTurn>> missed;  // By session, which may be in several files.
  for (const Candidate& candidate : candidates(*harness, setup, check)) {
    const TranscriptVerdict verdict = TRY(verdict_on(*harness, setup, candidate, check));
    if (!verdict.version.empty()) check.version = verdict.version;
    for (const MissedTurn& turn : verdict.missed) {
      missed[verdict.session].insert(turn);
      check.last_unrecorded = std::max(check.last_unrecorded.value_or(turn.first), turn.first);
    }
  }
  check.unrecorded = missed.size();
  TRY(read_index([&](const history::IndexReader& index_reader) {
    check.last_heard = index_reader.last_hook_of(check.harness);
    check.imported = std::ranges::count_if(missed, [&](const auto& session) {
      return std::ranges::all_of(session.second,
                                 std::bind_front(is_imported, std::cref(index_reader)));
    });
  }));
  for (const auto& [session, turns] : missed)
    findings.unrecorded.push_back({setup.harness, {turns.begin(), turns.end()}});
  std::ranges::sort(check.unreadable);
  check.unreadable.erase(std::ranges::unique(check.unreadable).begin(), check.unreadable.end());
  findings.checks.push_back(std::move(check));
  return ok();
}

// Those that have changed since the setup or, if none has, the latest. The latest comes last.
std::vector<StoreSurvey::Candidate> StoreSurvey::candidates(const Harness& harness,
                                                            const SetupNote& setup,
                                                            api::HarnessCheck& check) const {
  const TranscriptFormat& format = harness.transcripts;
  TranscriptListing listing = list_transcripts(format, {setup.places.begin(), setup.places.end()});
  check.unreadable = std::move(listing.unlisted);
  // One in an old form may be from a harness that is still that old.
  for (Unreadable& old : listing.old_forms) {
    const std::optional<FileStamp> stamp = stamp_of(old.path);
    if (listing.files.empty() && (!stamp || stamp->modified > setup.since))
      check.unreadable.push_back(std::move(old));
  }
  std::vector<Candidate> all;
  for (const TranscriptFile& file : listing.files) {
    if (format.schemas.empty()) {
      all.push_back({{file.path}, file.stamp});
    } else if (const auto sessions = sessions_in(format, file.path)) {
      for (const StoredSession& session : sessions.value())
        all.push_back({{file.path, session.id}, {.modified = session.changed}});
    } else {
      check.unreadable.push_back({file.path, sessions.error().message});
    }
  }
  const auto modified = [](const Candidate& one) { return one.stamp.modified; };
  std::ranges::stable_sort(all, {}, modified);
  // Files' times are coarse.
  const auto first =
      std::ranges::lower_bound(all, setup.since - std::chrono::seconds(2), {}, modified);
  if (!all.empty()) all.erase(all.begin(), std::min(first, std::prev(all.end())));
  return all;
}

Result<TranscriptVerdict> StoreSurvey::verdict_on(const Harness& harness, const SetupNote& setup,
                                                  const Candidate& candidate,
                                                  api::HarnessCheck& check) {
  const int64_t stamp = stamp_of_reading(candidate.source, candidate.stamp, config_.exclusion,
                                         setup.since.time_since_epoch().count());
  if (const auto known = verdicts_.find(stamp); known != verdicts_.end())
    return still_good_[stamp] = known->second;
  if (ledger_.is_closing()) return stopping();
  TranscriptFollower follower(harness, candidate.source, TranscriptReader::Keeps::kTurns);
  SharedRecords none;
  const TranscriptFollower::Piece whole = follower.read_piece(none);
  const TranscriptFollower::Trouble& trouble = whole.trouble;
  const Transcript& transcript = whole.parts[0].transcript;
  std::ranges::copy(trouble.unreadable, std::back_inserter(check.unreadable));
  TranscriptVerdict verdict{.stamp = stamp, .version = shorten(transcript.version, 50)};
  if (transcript.last_time() > setup.since) {
    TRY(read_index([&](const history::IndexReader& index_reader) {
      verdict.missed = find_missed_turns({harness, ledger_, config_.exclusion, setup.since},
                                         index_reader, transcript);
    }));
  }
  const size_t too_recent = std::erase_if(verdict.missed, [&](const MissedTurn& turn) {
    return now_ - turn.first < kHookMayStillCome;
  });
  if (!verdict.missed.empty()) verdict.session = history::hash_of(transcript.session_id);
  if (too_recent == 0 && trouble.unreadable.empty() &&
      now_ - candidate.stamp.modified > kVerdictSettles) {
    still_good_[stamp] = verdicts_[stamp] = verdict;
    is_saved_ = false;
  }
  return verdict;
}

void StoreSurvey::load() {
  is_loaded_ = true;
  for (const std::string& line : split(read_trimmed(home_.surveyed()), '\n')) {
    const auto verdict = decode<TranscriptVerdict>(line);
    verdicts_[verdict.stamp] = verdict;
  }
}

void StoreSurvey::save() {
  if (is_saved_) return;
  std::string lines;
  for (const auto& [stamp, verdict] : verdicts_) lines += encode(verdict) + '\n';
  const Status written = write_file(home_.surveyed(), lines);
  is_saved_ = written.has_value();
  if (!written)
    spdlog::warn("The next start will read the transcripts again. {}", written.error().message);
}

}  // namespace rollcall
