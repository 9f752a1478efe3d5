#include "core/harness/transcript.h"

#include <re2/re2.h>

#include "core/base/text.h"
#include "core/base/time_input.h"
#include "core/pricing/prices.h"

namespace rollcall {
namespace {

// Well past where a text is cut in the end, so that a secret across that cut is still found.
constexpr size_t kLooseChars = 32 * limits::kKiB;
// Prompts and replies keep both of their ends, so they are read whole up to here.
constexpr size_t kLongestProseChars = limits::kMiB;
constexpr size_t kFoldersKept = 1000;
constexpr size_t kRequestsLookedBack = 50;
constexpr size_t kEntriesLeft = 20;
constexpr size_t kMostRequestsLeft = 10'000;

template <class Item>
std::vector<Item> split_off(std::vector<Item>& items, size_t kept) {
  const auto first = items.begin() + static_cast<ptrdiff_t>(kept);
  std::vector<Item> rest(std::make_move_iterator(first), std::make_move_iterator(items.end()));
  items.erase(first, items.end());
  return rest;
}

void cut_loosely(std::string& text) {
  if (text.size() > kLooseChars) text = shorten(text, kLooseChars);
}

bool may_be_untold(const events::Body& event) {
  if (const auto* started = events::as<events::ToolStarted>(event)) return started->observed;
  return events::as<events::Said>(event) || events::as<events::Answered>(event) ||
         events::as<events::Decided>(event) || events::as<events::ToolFinished>(event);
}

std::string prose_of(std::string_view text) {
  if (text.size() <= kLongestProseChars) return std::string(text);
  return shorten(text, kLongestProseChars).append(kRestUnread);
}

}  // namespace

events::Tokens tokens_with_cache(int64_t input, int64_t read, int64_t written, int64_t output) {
  read = std::min(read, input);
  written = std::min(written, input - read);
  return {input - read - written, read, written, output};
}

Timestamp Transcript::last_time() const {
  Timestamp last;
  for (const Entry& entry : entries) last = std::max(last, entry.time);
  for (const Request& request : requests) last = std::max(last, request.time);
  return last;
}

size_t Transcript::held_bytes() const {
  size_t bytes = entries.size() * sizeof(Entry) + requests.size() * sizeof(Request);
  for (const Entry& entry : entries) {
    if (const auto* work = events::as<events::Work>(entry.event)) bytes += work->command.size();
    if (const auto* call = events::as<events::ToolStarted>(entry.event))
      bytes += call->arguments.size() + call->url.size() + call->query.size();
    if (const auto* end = events::as<events::TurnEnded>(entry.event)) bytes += end->reply.size();
    if (const auto* said = events::as<events::Said>(entry.event)) bytes += said->text.size();
    if (const auto* asked = events::as<events::Prompt>(entry.event); asked && asked->prompt)
      bytes += asked->prompt->size();
  }
  return bytes;
}

Transcript TranscriptReader::take_first(size_t entries, size_t requests) {
  std::vector<Transcript::Entry> later_entries = split_off(transcript.entries, entries);
  std::vector<Transcript::Request> later_requests = split_off(transcript.requests, requests);
  std::vector<Transcript::Entry> first_entries = std::exchange(transcript.entries, {});
  std::vector<Transcript::Request> first_requests = std::exchange(transcript.requests, {});
  Transcript taken = transcript;
  taken.entries = std::move(first_entries);
  taken.requests = std::move(first_requests);
  transcript.entries = std::move(later_entries);
  transcript.requests = std::move(later_requests);
  for (Transcript::Request& request : transcript.requests)
    request.entries_before -= std::min(request.entries_before, entries);
  entries_taken_ += entries;
  return taken;
}

Transcript TranscriptReader::take_beginning() {
  const std::vector<Transcript::Entry>& entries = transcript.entries;
  const size_t most = entries.size() - std::min(entries.size(), kEntriesLeft);
  size_t count = most;
  while (count > most / 2 && !events::as<events::TurnEnded>(entries[count - 1].event)) --count;
  if (count == most / 2) count = most;
  // A decision goes with the start of its call.
  for (size_t i = count; i < entries.size(); ++i) {
    const auto* decided = events::as<events::Decided>(entries[i].event);
    for (size_t j = count; decided && j > 0 && j + kEntriesLeft > count; --j) {
      const auto* call = events::as<events::ToolStarted>(entries[j - 1].event);
      if (call && call->call_id == decided->call.call_id) count = j - 1;
    }
  }

  const std::vector<Transcript::Request>& requests = transcript.requests;
  size_t made = 0;
  while (made < requests.size() && requests[made].entries_before < count) ++made;
  // Requests that come with no entries must not pile up either.
  if (requests.size() - made > kMostRequestsLeft) made = requests.size() - kMostRequestsLeft;
  Transcript taken = take_first(count, made);
  taken.presumed_end.reset();
  return taken;
}

Transcript TranscriptReader::take_rest() {
  Transcript taken = take_first(transcript.entries.size(), transcript.requests.size());
  transcript.presumed_end.reset();
  return taken;
}

bool TranscriptReader::read(std::string_view record) {
  JsonView row = JsonView::parse(record);
  if (row.is_null()) row = JsonView::parse(mend_surrogates(record));
  return read_row(row);
}

bool TranscriptReader::note_time(JsonView time) {
  std::optional<Timestamp> read = read_time(time.or_empty());
  if (!read && time.or_empty().starts_with("20")) {
    if (const Result<Timestamp> loose = parse_time(time.or_empty(), {}, "UTC"))
      read = loose.value();
  }
  if (read) note_time(*read);
  return read.has_value();
}

void TranscriptReader::note_time(Timestamp time) {
  time_ = time;
  transcript.begun = std::min(transcript.begun, time);
}

void TranscriptReader::note_folder(std::string_view folder) {
  std::vector<std::string>& folders = transcript.folders;
  if (!folder.starts_with('/') || folder.size() > 4096 || folders.size() == kFoldersKept) return;
  folder_ = static_cast<size_t>(std::ranges::find(folders, folder) - folders.begin());
  if (folder_ == folders.size()) folders.emplace_back(folder);
}

void TranscriptReader::note_title(std::string_view title, bool by_person) {
  if (trim(title).empty() || (transcript.named && !by_person)) return;
  transcript.title = shorten(title, kLooseChars);
  transcript.named = by_person;
}

void TranscriptReader::add(events::Body event) {
  const bool bounds_turn =
      events::as<events::Prompt>(event) || events::as<events::TurnEnded>(event);

  if (keeps == Keeps::kAll || (keeps == Keeps::kTurns && bounds_turn) ||
      (keeps == Keeps::kWords && may_be_untold(event)))
    transcript.entries.push_back({time_, std::move(event), folder_});
  if (transcript.presumed_end) transcript.presumed_end->time = time_;
}

void TranscriptReader::add_prompt(std::string_view text, bool mid_turn) {
  if (trim(text).empty()) return;

  if (keeps == Keeps::kNone || (keeps == Keeps::kTurns && mid_turn)) return;
  if (!mid_turn && transcript.presumed_end) {
    if (keeps != Keeps::kWords) transcript.entries.push_back(*transcript.presumed_end);
    transcript.presumed_end.reset();
    open_calls_.clear();
  }
  events::Body prompt = hooks::prompt(text).event;
  std::optional<std::string>& words = std::get<events::Prompt>(prompt).prompt;
  words = keeps == Keeps::kAll ? std::optional(prose_of(text)) : std::nullopt;
  add(std::move(prompt));
}

void TranscriptReader::note_reply(std::string_view text) {
  std::optional<Transcript::Entry>& end = transcript.presumed_end;
  if (!end) end = {time_, events::TurnEnded(), folder_};
  end->time = time_;
  if (!reads_work() || trim(text).empty()) return;
  std::string reply = prose_of(text);
  // Codex repeats it.
  if (reply == std::get<events::TurnEnded>(end->event).reply) return;
  add_reply_as_said();
  std::get<events::TurnEnded>(end->event).reply = std::move(reply);
  replied_at_ = time_;
}

void TranscriptReader::add_reply_as_said() {
  const std::string& reply = std::get<events::TurnEnded>(transcript.presumed_end->event).reply;
  if (reply.empty() || !replied_at_) return;
  const Timestamp now = std::exchange(time_, *replied_at_);
  replied_at_.reset();
  add(events::Said{{}, reply});
  time_ = now;
  transcript.presumed_end->time = now;
}

void TranscriptReader::note_call_ahead() {
  note_reply({});
  add_reply_as_said();
}

void TranscriptReader::start_call(std::string_view id, std::string_view tool, Json input,
                                  std::optional<std::string_view> server) {
  if (!reads_work() || open_calls_.contains(id)) return;
  note_call_ahead();
  Json payload = {{"tool_name", tool}, {"tool_use_id", id}};
  payload["tool_input"] = std::move(input);
  if (server) payload["mcp_server"] = {{"name", *server}};
  events::Body started = hooks::tool_started(payload).event;
  auto finished = std::get<events::ToolFinished>(hooks::tool_finished(payload, {}).event);
  cut_loosely(finished.command);
  if (auto* work = std::get_if<events::ToolStarted>(&started)) {
    work->command = finished.command;
    work->mode = seen.mode;
    work->bypass = seen.bypass;
  }
  open_calls_.emplace(id, std::move(finished));
  add(std::move(started));
}

events::ToolFinished* TranscriptReader::finish_call(std::string_view id, std::optional<bool> ok,
                                                    std::string_view output) {
  const auto open = open_calls_.find(id);
  if (open == open_calls_.end()) return nullptr;
  events::ToolFinished call = std::move(open_calls_.extract(open).mapped());
  call.ok = ok;
  if (ok == false) call.plan.clear();
  if (std::string answer = hooks::answer_in(call.tool, output); !answer.empty() && ok != false) {
    cut_loosely(answer);
    add(events::Answered{{}, std::move(answer)});
  }
  if (keeps == Keeps::kAll) add_commits(call, output);
  add(std::move(call));
  return &std::get<events::ToolFinished>(transcript.entries.back().event);
}

void TranscriptReader::add_remote_call(std::string_view id, std::string_view tool, Json input) {
  if (!reads_work()) return;
  note_call_ahead();
  Json payload = {{"tool_name", tool}, {"tool_use_id", id}};
  payload["tool_input"] = std::move(input);
  auto started = std::get<events::ToolStarted>(hooks::tool_started(payload).event);
  started.observed = true;
  started.mode = seen.mode;
  started.bypass = seen.bypass;
  events::ToolFinished finished{started};
  finished.ok = true;
  add(std::move(started));
  add(std::move(finished));
}

void TranscriptReader::add_decision(std::string_view id, events::Decided decided) {
  const auto open = open_calls_.find(id);
  if (open == open_calls_.end()) return;
  decided.call = open->second;
  add(std::move(decided));
}

void TranscriptReader::deny_call(std::string_view id, std::optional<bool> by_person) {
  add_decision(id, {.allowed = false, .by_person = by_person});
  if (events::ToolFinished* call = finish_call(id, false, {})) call->denied = true;
}

// By what git prints of each: "[main (root-commit) e664f36] Limit retries".
void TranscriptReader::add_commits(const events::Work& call, std::string_view output) {
  static const RE2 commits(R"(\bgit\b[^|;&\n]*\b(commit|cherry-pick|revert)\b)");
  static const RE2 made(
      R"((?m)^(?:Output: )?\[(\S+)(?: [^\]\n]*)? ([0-9a-f]{7,64})\] ([^\r\n]{0,1000}))");
  if (!RE2::PartialMatch(call.command, commits)) return;
  re2::StringPiece rest(output.data(), output.size());
  events::Committed commit;
  commit.call_id = call.call_id;
  commit.rewritten = call.command.find("cherry-pick") != std::string::npos;
  while (RE2::FindAndConsume(&rest, made, &commit.branch, &commit.commit, &commit.subject)) {
    if (commit.branch == "detached") commit.branch.clear();
    add(commit);
  }
}

void TranscriptReader::end_turn(std::string outcome, std::string_view failure) {
  std::vector<Transcript::Entry>& entries = transcript.entries;
  note_reply({});
  // Hooks may not tell a sub-agent's last words.
  if (outcome != "completed" || (keeps == Keeps::kWords && !transcript.agent_id.empty()))
    add_reply_as_said();
  // One answer may be several records, each of which says that it is the end.
  auto* ended = entries.empty() ? nullptr : std::get_if<events::TurnEnded>(&entries.back().event);
  auto end = std::get<events::TurnEnded>(std::exchange(transcript.presumed_end, {})->event);
  end.outcome = std::move(outcome);
  end.failure = shorten(failure, kLooseChars);
  if (!ended) return add(std::move(end));
  if (end.reply.empty() && end.failure.empty()) return;
  if (end.reply.empty()) end.reply = ended->reply;
  *ended = std::move(end);
  entries.back().time = time_;
}

void TranscriptReader::add_request(Transcript::Request request) {
  if (request.id.empty() || request.tokens.total() == 0) return;
  request.time = time_;
  request.rate.prompt_over = size_class_of((request.tokens.total() - request.tokens.output) /
                                           std::max<int64_t>(request.calls, 1));
  request.entries_before = transcript.entries.size();
  std::vector<Transcript::Request>& all = transcript.requests;
  if (keeps == Keeps::kTurns && !all.empty() && all.back().entries_before == request.entries_before)
    return;
  for (size_t i = all.size(); i > 0 && i + kRequestsLookedBack > all.size(); --i) {
    if (all[i - 1].id != request.id) continue;
    if (request.tokens.total() <= all[i - 1].tokens.total()) return;
    all[i - 1].tokens = request.tokens;
    all[i - 1].rate.prompt_over = request.rate.prompt_over;
    return;
  }
  all.push_back(std::move(request));
}

}  // namespace rollcall
