#include "projections/history/blame.h"

#include <set>

#include "core/base/text.h"

namespace rollcall::history {
namespace {

constexpr size_t kPromptChars = 300;
constexpr size_t kShortCommit = 7;  // All that git prints, and so all that a transcript has.

Blamed blamed_for(const IndexReader& index_reader, const Event& event) {
  const Subject doer = index_reader.subject(event.instance_id).value();
  const Subject whole = index_reader.subject(doer.conversation);
  Blamed change{whole.id, whole.title(), whole.project, {}, event.moment(), event.seq};
  if (doer.id != whole.id) change.subagent_id = doer.id;
  if (const auto* effect = event.as<events::Effect>()) {
    change.how = How::kShell;
    change.certain = !effect->uncertain;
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

}  // namespace

std::span<const events::File> files_changed_by(const Event& event) {
  if (const auto* effect = event.as<events::Effect>()) return effect->files;
  const auto* work = event.as<events::Work>();
  if (!work || event.is<events::ToolStarted>() || work->ok == false) return {};
  return work->files;
}

Blame blame_file(const IndexReader& index_reader, const std::vector<std::filesystem::path>& names,
                 size_t limit) {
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
      blame.partial |=
          database.query("SELECT 1 FROM seen_in_part WHERE repo = ?", folder.native()).next();
    });
    for (sql::Rows rows = database.query(
             "SELECT seq FROM changes WHERE file = ? ORDER BY time DESC, seq DESC LIMIT ?",
             hash_of(spelling.native()), static_cast<int64_t>(limit));
         rows.next();)
      seqs.insert(rows.seq(0));
  }
  for (const Seq seq : seqs)
    blame.changes.push_back(blamed_for(index_reader, index_reader.at(seq).event));
  return blame;
}

Blame blame_commit(const IndexReader& index_reader, const std::string& commit, size_t limit) {
  Blame blame;
  for (sql::Rows rows = index_reader.database.query(
           "SELECT id, seq FROM commits WHERE id >= ?1 AND id < ?1 || 'g'",
           commit.substr(0, kShortCommit));
       blame.changes.size() < limit && rows.next();) {
    if (rows.text(0).starts_with(commit) || commit.starts_with(rows.text(0)))
      blame.changes.push_back(blamed_for(index_reader, index_reader.at(rows.seq(1)).event));
  }
  return blame;
}

}  // namespace rollcall::history
