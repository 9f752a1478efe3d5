#include "projections/history/blame.h"

#include <set>

#include "core/base/text.h"

namespace rollcall::history {
namespace {

constexpr size_t kPromptChars = 300;
// Read beyond a limit, to tell whether the last commit within it was of the agent's own work.
constexpr size_t kChangesBeforeACommit = 20;
constexpr size_t kShortCommit = 7;  // All that git prints, and so all that a transcript has.

Blamed blamed_for(const IndexReader& index_reader, const Event& event) {
  const Subject doer = index_reader.subject(event.instance_id).value();
  const Subject whole = index_reader.subject(doer.conversation);
  Blamed change{whole.id, whole.title(), whole.project, {}, event.moment(), event.seq};
  if (doer.id != whole.id) change.subagent_id = doer.id;
  if (const auto* effect = event.as<events::Effect>()) {
    change.how = How::kShell;
    change.certain = !effect->uncertain;
    if (effect->uncertain)
      change.doubt = effect->old_content ? Doubt::kOldContent : Doubt::kOverlap;
  }
  if (const auto* commit = event.as<events::Committed>())
    std::tie(change.how, change.commit, change.subject) =
        std::tuple(How::kCommit, commit->commit, commit->subject);
  sql::Rows prompts = index_reader.database.query(
      "SELECT seq FROM moments WHERE conversation = ? AND (time, seq) < (?, ?) AND kind = ?"
      " ORDER BY time DESC, seq DESC",
      whole.number, event.moment(), event.seq, static_cast<int64_t>(Moment::kPrompt));
  if (prompts.next())
    change.prompt = index_reader.at(prompts.seq(0)).event.as<events::Prompt>()->prompt;
  if (change.prompt) change.prompt = one_line(*change.prompt, kPromptChars);
  return change;
}

// An agent often commits, with its own work, whatever else lay in the worktree.
void doubt_bare_commits(std::vector<Blamed>& changes) {
  std::set<InstanceId> writers;
  for (const Blamed& change : changes) {
    if (change.how != How::kCommit && change.doubt != Doubt::kOldContent)
      writers.insert(change.instance_id);
  }
  for (Blamed& change : changes) {
    if (change.how != How::kCommit || writers.contains(change.instance_id)) continue;
    change.certain = false;
    change.doubt = Doubt::kOnlyCommitted;
  }
}

}  // namespace

Blamed blamed_at(const IndexReader& index_reader, Seq seq) {
  return blamed_for(index_reader, index_reader.at(seq).event);
}

Blame blame_file(const IndexReader& index_reader, const std::vector<std::filesystem::path>& names,
                 const Window& window, size_t limit) {
  sql::Database& database = index_reader.database;
  std::set<std::filesystem::path> spellings(names.begin(), names.end());
  const auto for_each_folder = [](const std::filesystem::path& file, const auto& visit) {
    for (auto folder = file; folder.has_relative_path();) visit(folder = folder.parent_path());
  };
  for (const std::filesystem::path& name : names) {
    for_each_folder(name, [&](const std::filesystem::path& folder) {
      for (sql::Rows repos =
               database.query("SELECT repo FROM worktrees WHERE folder = ?", folder.native());
           repos.next();)
        spellings.insert(repos.text(0) / name.lexically_relative(folder));
    });
  }
  Blame blame;
  std::set<Seq> seqs;
  for (const std::filesystem::path& spelling : spellings) {
    for_each_folder(spelling, [&](const std::filesystem::path& folder) {
      for (sql::Rows rows = database.query("SELECT history_unread FROM seen_in_part WHERE repo = ?",
                                           folder.native());
           rows.next();)
        (rows.number(0) != 0 ? blame.history_unread : blame.partial) = true;
    });
    for (sql::Rows rows = database.query("SELECT seq FROM changes WHERE file = ? AND time >= ? AND "
                                         "time < ? ORDER BY time DESC, seq DESC LIMIT ?",
                                         hash_of(spelling.native()), window.since, window.until,
                                         static_cast<int64_t>(limit + kChangesBeforeACommit));
         rows.next();)
      seqs.insert(rows.seq(0));
  }
  for (const Seq seq : seqs) blame.changes.push_back(blamed_at(index_reader, seq));
  doubt_bare_commits(blame.changes);
  return blame;
}

std::vector<Blamed> makers_of(const IndexReader& index_reader, const std::string& commit,
                              size_t limit) {
  std::vector<Blamed> makers;
  for (sql::Rows rows = index_reader.database.query(
           "SELECT id, seq FROM commits WHERE id >= ?1 AND id < ?1 || 'g'",
           commit.substr(0, kShortCommit));
       makers.size() < limit && rows.next();) {
    if (rows.text(0).starts_with(commit) || commit.starts_with(rows.text(0)))
      makers.push_back(blamed_at(index_reader, rows.seq(1)));
  }
  return makers;
}

std::vector<KnownRoot> known_roots(const IndexReader& index_reader) {
  std::vector<KnownRoot> roots;
  for (sql::Rows rows =
           index_reader.database.query("SELECT root, since, first_commit, last_commit FROM roots");
       rows.next();)
    roots.push_back(
        {rows.text(0), rows.time(1), std::string(rows.text(2)), std::string(rows.text(3))});
  return roots;
}

std::vector<KnownCommit> commits_from(const IndexReader& index_reader,
                                      const std::vector<std::filesystem::path>& roots,
                                      Timestamp until, size_t limit) {
  std::vector<KnownCommit> commits;
  for (const std::filesystem::path& root : roots) {
    for (sql::Rows rows =
             index_reader.database.query("SELECT id, seq, time FROM commits WHERE root = ? AND "
                                         "time < ? ORDER BY time DESC LIMIT ?",
                                         root.native(), until, static_cast<int64_t>(limit));
         rows.next();)
      commits.push_back({std::string(rows.text(0)), rows.seq(1), rows.time(2)});
  }
  std::ranges::sort(commits, std::greater(), &KnownCommit::time);
  return commits;
}

}  // namespace rollcall::history
