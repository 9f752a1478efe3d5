// The replies of search, usage, blame and recap. Reading them needs no index.
#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "projections/history/passage.h"

namespace rollcall::history {

struct SearchResult {
  InstanceId instance_id;
  std::string title;
  std::string project;
  std::string harness;
  std::string host;
  Timestamp time;
  Seq seq;
  PassageKind matched = PassageKind::kWork;
  std::string snippet;
  std::vector<std::string> matches;
  std::string resume;
  bool one_shot = false;

  static constexpr std::string_view kRequired =
      "instance_id project host time seq matched snippet resume";
  static constexpr auto kNotes = std::to_array<FieldNote>({
      {"seq", "The event that matched best. It may be a sub-agent's."},
      {"matches", "Pieces of the snippet."},
      {"resume", "The command that resumes it."},
  });
};
BOOST_DESCRIBE_STRUCT(SearchResult, (),
                      (instance_id, title, project, harness, host, time, seq, matched, snippet,
                       matches, resume, one_shot))

struct SearchReply {
  std::string note;
  std::vector<SearchResult> results;
  bool truncated = false;

  static constexpr std::string_view kSchemaName = "Search";
  static constexpr std::string_view kRequired = "results note";
};
BOOST_DESCRIBE_STRUCT(SearchReply, (), (note, results, truncated))

struct PricedTokens {
  std::optional<std::string> key;  // Of a row.
  std::string project;
  std::string title;
  int64_t input = 0;
  int64_t cache_read = 0;
  int64_t cache_write = 0;
  int64_t output = 0;
  int64_t total = 0;
  std::optional<double> cost_usd;
  std::optional<double> known_cost_usd;
  uint64_t uncounted = 0;

  static constexpr std::string_view kSchemaName = "Spending";
  static constexpr std::string_view kRequired = "input cache_read cache_write output total";
  static constexpr auto kNotes = std::to_array<FieldNote>({
      {"input", "Without cache."},
      {"output", "With reasoning."},
      {"cost_usd", "Absent if any of it has no price."},
      {"known_cost_usd", "Then the part that has one, if any."},
      {"uncounted", "In the total: conversations whose tokens are unknown."},
  });
};
BOOST_DESCRIBE_STRUCT(PricedTokens, (),
                      (key, project, title, input, cache_read, cache_write, output, total, cost_usd,
                       known_cost_usd, uncounted))

struct UsageReply {
  std::vector<PricedTokens> rows;
  PricedTokens total;
  std::vector<std::string> unpriced;
  std::string prices_dated;
  std::string note;

  static constexpr std::string_view kSchemaName = "Usage";
  static constexpr std::string_view kRequired = "rows total unpriced prices_dated note";
};
BOOST_DESCRIBE_STRUCT(UsageReply, (), (rows, total, unpriced, prices_dated, note))

BOOST_DEFINE_ENUM_CLASS(How, kTool, kShell, kCommit)

BOOST_DEFINE_ENUM_CLASS(Doubt, kOverlap, kOldContent, kOnlyCommitted, kUncommitted)
BOOST_DEFINE_ENUM_CLASS(Inference, kSameLines, kSameSubject, kChangedBefore, kRenamed, kMoved)

struct Blamed {
  InstanceId instance_id;  // The conversation.
  std::string title;
  std::string project;
  std::string host;
  Timestamp time;
  Seq seq;
  std::optional<std::string> prompt;
  How how = How::kTool;
  bool certain = true;
  std::string commit;
  std::string subject;
  InstanceId subagent_id;  // If it was one that made the change.
  std::optional<Doubt> doubt;
  std::optional<Inference> inferred;
  std::string path;

  static constexpr std::string_view kRequired = "instance_id project host time seq how certain";
  static constexpr auto kNotes = std::to_array<FieldNote>({
      {"prompt", "The last that a person gave before it."},
      {"certain", "False if there is a doubt."},
      {"doubt",
       "Another agent's command ran too; it wrote nothing new; it committed a change that it was "
       "not seen to make; or its change may not be the one that was committed."},
      {"inferred", "How it was found, if not by the very name or id that was asked about."},
      {"path", "The file's name at the time, if that was inferred."},
  });
};
BOOST_DESCRIBE_STRUCT(Blamed, (),
                      (instance_id, title, project, host, time, seq, prompt, how, certain, commit,
                       subject, subagent_id, doubt, inferred, path))

struct BlameReply {
  std::string note;
  std::vector<Blamed> changes;
  bool truncated = false;
  bool partial = false;
  bool history_unread = false;
  std::optional<Timestamp> looked_back_to;
  std::string commit;

  static constexpr std::string_view kSchemaName = "Blame";
  static constexpr std::string_view kRequired = "changes note";
  static constexpr auto kNotes = std::to_array<FieldNote>({
      {"partial", "Not every change by a command could be seen in this repository."},
      {"history_unread", "The repository's format cannot be read, so its commits are not known."},
      {"looked_back_to", "Renames and rewritten commits were followed only as far back as this."},
      {"commit", "The id of the commit that was asked about."},
  });
};
BOOST_DESCRIBE_STRUCT(BlameReply, (),
                      (note, changes, truncated, partial, history_unread, looked_back_to, commit))

struct RecapCommit {
  std::string commit;
  std::string subject;
};
BOOST_DESCRIBE_STRUCT(RecapCommit, (), (commit, subject))

struct RecapConversation {
  InstanceId instance_id;
  std::string title;
  std::string project;
  std::string outcome;
  std::vector<RecapCommit> commits;
  Timestamp time;  // Of its last work in the window.
  PricedTokens usage;
  bool one_shot = false;

  static constexpr std::string_view kRequired = "instance_id project time usage";
};
BOOST_DESCRIBE_STRUCT(RecapConversation, (),
                      (instance_id, title, project, outcome, commits, time, usage, one_shot))

struct RecapReply {
  std::string markdown;
  std::vector<RecapConversation> conversations;
  PricedTokens total;
  std::vector<std::string> unpriced;
  bool truncated = false;

  static constexpr std::string_view kSchemaName = "Recap";
  static constexpr std::string_view kRequired = "markdown conversations total unpriced";
};
BOOST_DESCRIBE_STRUCT(RecapReply, (), (markdown, conversations, total, unpriced, truncated))

}  // namespace rollcall::history
