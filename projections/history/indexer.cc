#include "projections/history/indexer.h"

#include "core/base/text.h"
#include "core/events/words.h"
#include "projections/history/passage.h"

namespace rollcall::history {
namespace {

// Raise it whenever what is written changes. An index of another version is built anew.
constexpr int64_t kIndexVersion = 6;

constexpr const char* kTables = R"(
  CREATE TABLE position (version INTEGER, fields TEXT);
  CREATE TABLE instances (number INTEGER PRIMARY KEY, id TEXT UNIQUE, worked_at INTEGER, facts TEXT);
  CREATE INDEX instances_by_time ON instances (worked_at);
  CREATE TABLE sessions (harness TEXT, session TEXT, number INTEGER,
                         PRIMARY KEY (harness, session, number)) WITHOUT ROWID;
  CREATE TABLE subagents (parent TEXT, seq INTEGER, time INTEGER, number INTEGER,
                          PRIMARY KEY (parent, seq)) WITHOUT ROWID;

  -- See term_table.h.
  CREATE TABLE terms (part INTEGER, shard INTEGER, list INTEGER, term TEXT, rows BLOB,
                      PRIMARY KEY (part, shard, list, term)) WITHOUT ROWID;
  CREATE TABLE term_parts (shard INTEGER, part INTEGER, PRIMARY KEY (shard, part)) WITHOUT ROWID;

  CREATE TABLE moments (conversation INTEGER, time INTEGER, seq INTEGER, kind INTEGER,
                        PRIMARY KEY (conversation, time, seq)) WITHOUT ROWID;
  CREATE INDEX moments_by_time ON moments (time);

  CREATE TABLE usage (time INTEGER, project TEXT, rate TEXT, input INTEGER, cache_read INTEGER,
                      cache_write INTEGER, output INTEGER, cache_write_1h INTEGER,
                      nanodollars INTEGER, conversation INTEGER, seq INTEGER, branch_seq INTEGER,
                      PRIMARY KEY (time, seq)) WITHOUT ROWID;
  -- Each project's sums and, apart from those, the sums of all projects.
  CREATE TABLE usage_by_quarter (time INTEGER, project TEXT, rate TEXT, input INTEGER,
                                 cache_read INTEGER, cache_write INTEGER, output INTEGER,
                                 cache_write_1h INTEGER, nanodollars INTEGER, of_all INTEGER,
                                 PRIMARY KEY (of_all, time, project, rate)) WITHOUT ROWID;
  CREATE TABLE requests (digest INTEGER PRIMARY KEY, conversation INTEGER);
  -- The answers of conversations that have no tokens at all.
  CREATE TABLE uncounted (conversation INTEGER, time INTEGER, project TEXT,
                          PRIMARY KEY (conversation, time)) WITHOUT ROWID;

  CREATE TABLE last_hooks (harness TEXT PRIMARY KEY, time INTEGER) WITHOUT ROWID;
  CREATE TABLE unrecorded_gaps (seq INTEGER PRIMARY KEY, data TEXT);
  CREATE TABLE erasures_by_hand (time INTEGER PRIMARY KEY);

  -- A file is the hash of its path in the main checkout.
  CREATE TABLE changes (file INTEGER, time INTEGER, seq INTEGER,
                        PRIMARY KEY (file, time, seq)) WITHOUT ROWID;
  CREATE INDEX changes_by_seq ON changes (seq);
  -- A root is a main checkout or, outside git, an agent's folder.
  CREATE TABLE commits (id TEXT, seq INTEGER, root TEXT, time INTEGER,
                        PRIMARY KEY (id, seq)) WITHOUT ROWID;
  CREATE INDEX commits_by_root ON commits (root, time);
  -- The commit that each was last seen at, and the first, by which it is known once it has moved.
  CREATE TABLE roots (root TEXT PRIMARY KEY, since INTEGER, first_commit TEXT, last_commit TEXT)
    WITHOUT ROWID;
  CREATE TABLE worktrees (folder TEXT, repo TEXT, PRIMARY KEY (folder, repo)) WITHOUT ROWID;
  CREATE TABLE seen_in_part (repo TEXT, history_unread INTEGER,
                             PRIMARY KEY (repo, history_unread)) WITHOUT ROWID;

  CREATE TABLE sieve (slice INTEGER PRIMARY KEY, blocks BLOB);

  -- What still has words that the log has erased.
  CREATE TABLE outdated_instances (number INTEGER PRIMARY KEY);
  CREATE TABLE outdated_blocks (block INTEGER PRIMARY KEY);

  -- The one table that does not follow from the log. It only saves reading a transcript again.
  CREATE TABLE files_read (stamp INTEGER PRIMARY KEY);
)";

constexpr size_t kSubjectsHeld = 5000;
constexpr size_t kRecentTextsHeld = 16;
constexpr int kBitsForOneDay = 13;

// A call's end mostly repeats the text of its start. Which call it ends does not matter to a
// search, only that the turn has this text already.
bool repeats_recent_text(Subject& subject, const Event& event, std::string_view text) {
  std::vector<int64_t>& recent = subject.recent_texts;
  if (event.is<events::ToolStarted>()) {
    if (recent.size() == kRecentTextsHeld) recent.erase(recent.begin());
    recent.push_back(hash_of(text));
  }
  return event.is<events::ToolFinished>() && std::ranges::count(recent, hash_of(text)) > 0;
}

// Worktrees are often kept inside their main checkout. Once one is gone, an import can tell that
// only from the path.
std::string_view outside_nested_worktree(std::string_view path) {
  for (const std::string_view folder : {".claude/worktrees/", ".worktrees/"}) {
    if (path.starts_with(folder)) return path.substr(path.find('/', folder.size()) + 1);
  }
  return path;
}

}  // namespace

Indexer::Indexer(const std::filesystem::path& file)
    : database_(file, sql::Database::Mode::kCreate) {
  if (!database_.query("SELECT 1 FROM sqlite_master").next()) {
    begin();
    database_.script(kTables);
    database_.run("INSERT INTO position VALUES (?, '{}')", kIndexVersion);
    database_.script("COMMIT");
  }
  sql::Rows rows = database_.query("SELECT fields FROM position WHERE version = ?", kIndexVersion);
  if (!rows.next()) throw sql::Failure("it is of another version");
  position = decode<Position>(rows.text(0));
}

Indexer::Held* Indexer::find(std::string_view id) {
  if (const auto known = by_id_.find(id); known != by_id_.end()) return known->second;
  std::optional<Subject> stored = IndexReader{database_}.subject(id);
  if (!stored) return nullptr;
  Held& held = subjects_[stored->number];
  held = {std::move(*stored)};
  return by_id_[std::string(id)] = &held;
}

const std::string& Indexer::project_of(std::string_view id) {
  static const std::string none;
  const Held* known = id.empty() ? nullptr : find(id);
  return known ? known->project : none;
}

Indexer::Held& Indexer::enrol(const Event& event) {
  constexpr std::chrono::sys_days kFirstDay = std::chrono::year(2020) / 1 / 1;
  const auto* news = event.as<events::News>();
  const Timestamp begun = news && news->created_at ? *news->created_at : event.moment();
  int64_t day = std::max<int64_t>((begun - kFirstDay) / std::chrono::days(1), 0);
  int64_t number = 0;
  // A day that is full takes its numbers from the next.
  for (; number % (1 << kBitsForOneDay) == 0; ++day) {
    sql::Rows rows = database_.query(
        "SELECT coalesce(max(number), ?1) + 1 FROM instances WHERE number >= ?1 AND number < ?2",
        day << kBitsForOneDay, (day + 1) << kBitsForOneDay);
    rows.next();
    number = rows.number(0);
  }
  database_.run("INSERT INTO instances (number, id) VALUES (?, ?)", number, event.instance_id);
  const Held* parent = nullptr;
  if (news && !news->agent_id.value.empty() && !news->parent_id.value.empty() &&
      news->parent_id.value.text() != event.instance_id) {
    parent = find(news->parent_id.value.text());
    database_.run("INSERT INTO subagents VALUES (?, ?, ?, ?)", news->parent_id.value.text(),
                  event.seq, begun, number);
  }
  Held& held = subjects_[number];
  held = {{number, parent ? parent->conversation : number, InstanceId(event.instance_id),
           news ? news->project.value : ""}};
  held.first = held.last = event.moment();
  return *(by_id_[held.id.text()] = &held);
}

void Indexer::add(const Event& event) {
  const auto* heartbeat = event.as<events::Heartbeat>();
  if (event.instance_id.empty()) return note_log_event(event);
  if (heartbeat && !heartbeat->current_epic) return;
  Held* known = find(event.instance_id);
  Held& subject = known ? *known : enrol(event);
  subject.changed = true;
  subject.has_erased |= event.erased.has_value();
  if (!note_words(subject, event)) return;
  if (const auto* news = event.as<events::News>()) note_facts(subject, event, *news);
  if (const auto* usage = event.as<events::Usage>()) note_usage(subject, event, *usage);
  if (subject.hooked && is_from_a_hook(event))
    subject.last_hook = std::max(subject.last_hook, event.moment());
  note_moment(subject, event);
  note_changes(subject, event);

  Held& whole = conversation_of(subject);
  const bool is_work = !events::is_reserved(event.type) || event.as<events::Finding>() ||
                       event.is<events::Checkpoint>();
  whole.changed = true;
  whole.worked |= is_work;
  whole.has_erased |= subject.has_erased;
  whole.first = std::min(whole.first, event.moment());
  if (is_work) whole.last = std::max(whole.last, event.moment());
  note_uncounted(whole, event);
}

bool Indexer::note_words(Subject& subject, const Event& event) {
  if (const auto* heartbeat = event.as<events::Heartbeat>()) {
    if (heartbeat->current_epic.value_or(subject.epic) == subject.epic) return false;
    subject.epic = *heartbeat->current_epic;
  }
  if (const auto* news = event.as<events::News>(); news && news->title.made)
    subject.given_title = news->title.value;
  note_passage(subject, event);
  return true;
}

void Indexer::note_erased(const EventLine& event) {
  database_.run("INSERT OR IGNORE INTO outdated_blocks VALUES (?)",
                static_cast<int64_t>((event.seq.value - 1) / kBlockEvents));
  database_.run("DELETE FROM changes WHERE seq = ?", event.seq);
  Held* const subject = event.instance_id.empty() ? nullptr : find(event.instance_id);
  if (!subject) return;
  database_.run("INSERT OR IGNORE INTO outdated_instances VALUES (?)", subject->number);
  for (Held* const one : {subject, &conversation_of(*subject)}) {
    one->has_erased = true;
    one->changed = true;
  }
}

bool Indexer::has_outdated() {
  return database_.query("SELECT 1 FROM outdated_instances UNION ALL SELECT 1 FROM outdated_blocks")
      .next();
}

std::optional<InstanceId> Indexer::outdated_instance() {
  sql::Rows rows = database_.query(
      "SELECT id FROM outdated_instances CROSS JOIN instances USING (number) ORDER BY number");
  if (!rows.next()) return std::nullopt;
  return InstanceId(rows.text(0));
}

std::optional<SeqRange> Indexer::take_outdated_block() {
  sql::Rows rows = database_.query(
      "DELETE FROM outdated_blocks WHERE block = (SELECT min(block) FROM outdated_blocks)"
      " RETURNING block");
  if (!rows.next()) return std::nullopt;
  const uint64_t before = rows.seq(0).value * kBlockEvents;
  return SeqRange{{before + 1}, {before + kBlockEvents}};
}

// All of them, since what is kept of one event's words may depend on those before.
Status Indexer::redo_words(const InstanceId& id,
                           const std::function<Status(const Visit&)>& replay) {
  Held& subject = *find(id.text());
  subject.changed = true;
  subject.given_title.clear();
  subject.first_prompt.clear();
  subject.epic.clear();
  subject.prompted = {};
  subject.recent_texts.clear();
  database_.run("DELETE FROM outdated_instances WHERE number = ?", subject.number);
  return replay([&](const Event& event) {
    terms_.remove(subject.conversation, event.seq);
    note_words(subject, event);
  });
}

Indexer::Held& Indexer::conversation_of(const Subject& subject) {
  if (!subjects_.contains(subject.conversation))
    find(IndexReader{database_}.subject(subject.conversation).id.text());
  return subjects_.at(subject.conversation);
}

void Indexer::note_log_event(const Event& event) {
  if (const auto* gap = event.as<events::LogGap>(); gap && gap->reason == gap->kUnrecorded)
    database_.run("INSERT INTO unrecorded_gaps VALUES (?, ?)", event.seq, event.data);
  if (const auto* erasure = event.as<events::LogErased>(); erasure && !erasure->is_ageing())
    database_.run("INSERT OR IGNORE INTO erasures_by_hand VALUES (?)", event.date());
}

void Indexer::note_uncounted(Subject& conversation, const Event& event) {
  if (conversation.has_usage || conversation.harness.empty()) return;
  if (event.is<events::Usage>()) {
    conversation.has_usage = true;
    database_.run("DELETE FROM uncounted WHERE conversation = ?", conversation.number);
  }
  if (const auto* end = event.as<events::TurnEnded>(); end && end->outcome == "completed")
    database_.run("INSERT OR IGNORE INTO uncounted VALUES (?, ?, ?)", conversation.number,
                  event.moment(), conversation.project);
}

void Indexer::note_facts(Subject& subject, const Event& event, const events::News& news) {
  if (news.seat.made) subject.one_shot = news.seat.value.one_shot;
  subject.hooked |= news.hooked.value;
  if (news.agent_id.made) subject.agent_id = news.agent_id.value;
  if (const HarnessFacts& harness = news.harness.value; news.harness.made) {
    subject.harness = harness.name;
    subject.cwd = harness.cwd;
    database_.run("INSERT OR IGNORE INTO sessions VALUES (?, ?, ?)", harness.name,
                  harness.session_id, subject.number);
  }
  if (!news.git.made) return;
  const GitFacts git = news.git.value.value_or(GitFacts());
  subject.worktree = git.worktree;
  subject.repo = git.repo;
  subject.branch_seq = event.seq;
  if (!git.repo.empty()) note_root(git.repo, event.moment(), git.commit);
  if (git.repo != git.worktree && !git.repo.empty())
    database_.run("INSERT OR IGNORE INTO worktrees VALUES (?, ?)", git.worktree, git.repo);
}

void Indexer::note_root(std::string_view root, Timestamp time, std::string_view commit) {
  database_.run(
      "INSERT INTO roots VALUES (?, ?2, ?3, ?3) ON CONFLICT DO UPDATE SET since = min(since, ?2),"
      " first_commit = iif(first_commit = '', ?3, first_commit),"
      " last_commit = iif(?3 = '', last_commit, ?3)",
      root, time, commit);
}

void Indexer::note_passage(Subject& subject, const Event& event) {
  if (event.is<events::Prompt>()) subject.recent_texts.clear();
  Passage passage = passage_of(event);
  if (passage.text.empty() || repeats_recent_text(subject, event, passage.text)) return;

  bool is_title = passage.kind == PassageKind::kTitle;
  if (event.is<events::Prompt>() &&
      (subject.first_prompt.empty() || event.moment() < subject.prompted)) {
    subject.first_prompt = one_line(passage.text, limits::kLineChars);
    subject.prompted = event.moment();
    is_title = true;
  }
  // No person wrote a sub-agent's prompt or title.
  if (subject.conversation != subject.number) {
    passage.kind = std::min(passage.kind, PassageKind::kReply);
    is_title = false;
  }
  terms_.add({subject.conversation, event.seq, passage.kind}, passage.text, is_title);
}

void Indexer::note_moment(const Subject& subject, const Event& event) {
  std::optional<Moment> kind;
  const auto* asked = event.as<events::Prompt>();
  const auto* checkpoint = event.as<events::Checkpoint>();
  if (subject.conversation == subject.number) {
    if (asked && !asked->automatic) kind = Moment::kPrompt;
    if (event.is<events::TurnEnded>() ||
        (checkpoint && checkpoint->trigger == events::Trigger::kAgent))
      kind = Moment::kOutcome;
  }
  if (const auto* commit = event.as<events::Committed>(); commit && !commit->rewritten) {
    kind = Moment::kCommit;
    database_.run("INSERT INTO commits VALUES (?, ?, ?, ?)", commit->commit, event.seq,
                  subject.main_root(), event.moment());
    note_root(subject.main_root(), event.moment(), commit->commit);
  }
  if (!kind) return;
  database_.run("INSERT INTO moments VALUES (?, ?, ?, ?)", subject.conversation, event.moment(),
                event.seq, static_cast<int64_t>(*kind));
}

void Indexer::note_changes(const Subject& subject, const Event& event) {
  const std::string& root = subject.main_root();
  if (const auto* change = event.as<events::FilesChanged>()) {
    if (change->partial) database_.run("INSERT OR IGNORE INTO seen_in_part VALUES (?, 0)", root);
    if (change->history_unread)
      database_.run("INSERT OR IGNORE INTO seen_in_part VALUES (?, 1)", root);
  }
  for (const events::File& file : files_changed_by(event)) {
    if (file.op == "read" || file.path == kErased) continue;
    const std::filesystem::path full =
        std::filesystem::path(root) / outside_nested_worktree(file.path);
    database_.run("INSERT OR IGNORE INTO changes VALUES (?, ?, ?)",
                  hash_of(full.lexically_normal().native()), event.moment(), event.seq);
  }
}

void Indexer::note_usage(const Subject& subject, const Event& event, const events::Usage& usage) {
  const std::string rate = encode<events::Rate>(usage);
  database_.run(
      "INSERT INTO usage VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", event.moment(),
      subject.project, rate, usage.input, usage.cache_read, usage.cache_write, usage.output,
      usage.cache_write_1h, usage.nanodollars, subject.conversation, event.seq,
      subject.branch_seq == Seq{} ? conversation_of(subject).branch_seq : subject.branch_seq);
  for (const int64_t of_all : {0, 1}) {
    database_.run(
        "INSERT INTO usage_by_quarter VALUES (?, ?, ?, ?4, ?5, ?6, ?7, ?8, ?9, ?10)"
        " ON CONFLICT DO UPDATE SET"
        " input = input + ?4, cache_read = cache_read + ?5, cache_write = cache_write + ?6,"
        " output = output + ?7, cache_write_1h = cache_write_1h + ?8,"
        " nanodollars = nanodollars + ?9",
        quarter_of(event.moment()), of_all ? "" : subject.project, rate, usage.input,
        usage.cache_read, usage.cache_write, usage.output, usage.cache_write_1h, usage.nanodollars,
        of_all);
  }
  for (const int64_t request : usage.requests)
    database_.run("INSERT OR IGNORE INTO requests VALUES (?, ?)", request, subject.conversation);
}

void Indexer::commit() {
  for (auto& [number, subject] : subjects_) {
    if (!subject.changed) continue;
    subject.changed = false;
    database_.run("UPDATE instances SET worked_at = ?, facts = ? WHERE number = ?",
                  subject.worked ? subject.last : Timestamp::min(), encode<Subject>(subject),
                  number);
    if (subject.last_hook == Timestamp()) continue;
    database_.run(
        "INSERT INTO last_hooks VALUES (?, ?2) ON CONFLICT DO UPDATE SET time = max(time, ?2)",
        subject.harness, subject.last_hook);
  }
  if (subjects_.size() > kSubjectsHeld) {
    by_id_.clear();
    subjects_.clear();
  }
  terms_.save();
  database_.run("UPDATE position SET fields = ?", encode(position));
  database_.script("COMMIT");
}

}  // namespace rollcall::history
