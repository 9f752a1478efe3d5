#include "core/base/text.h"
#include "core/home/transcript_files.h"
#include "core/json/fields.h"
#include "core/os/progress.h"
#include "net/api/operations/import_transcripts.h"
#include "tools/rollcall/commands/history/asking.h"
#include "tools/rollcall/views/terminal.h"

namespace rollcall {
namespace {

constexpr int64_t kBytesPerRequest = 256 * limits::kMiB;
constexpr size_t kUnreadableShown = 10;

using api::ImportTotals;

struct ImportOptions {
  std::string harness;
  std::optional<Timestamp> since;
  bool dry_run = false;
  bool words_again = false;
};
BOOST_DESCRIBE_STRUCT(ImportOptions, (), (harness, since, dry_run, words_again))

// Hands the daemon a few files at a time, so that it can show progress, and stops when it is
// stopped.
class ImportRun {
 public:
  ImportRun(DaemonLink& daemon, const ImportOptions& options, uint64_t bytes)
      : daemon_(daemon),
        request_{
            .since = options.since, .dry_run = options.dry_run, .words_again = options.words_again},
        progress_("Reading transcripts, in MB", bytes / 1'000'000 + 1) {}

  Status import(const Harness& harness, const TranscriptListing& listing, const Path& account) {
    for (const Unreadable& folder : listing.unlisted) totals.skip(folder);
    for (const Unreadable& file : listing.old_forms) totals.skip(file);
    std::vector<TranscriptFile> files = listing.files;
    if (files.empty()) return ok();
    request_.harness = harness.name;
    // What is put off waits for its parent, for as long as any comes. A dry run adds none.
    request_.last_try = request_.dry_run;
    while (!files.empty()) {
      std::vector<TranscriptFile> left = TRY(send(files));
      const bool is_stuck = left.size() == files.size();
      if (is_stuck && request_.last_try) {
        for (const TranscriptFile& file : left)
          totals.skip({file.path, "Its conversation changed meanwhile; import it again"});
        break;
      }
      if (is_stuck) request_.last_try = true;
      files = std::move(left);
    }
    TRY(call({}, account));
    return ok();
  }

  ImportTotals totals;

 private:
  Result<api::ImportReply> call(const Words& files, const Path& account) {
    api::ImportRequest request = request_;
    request.files = files;
    request.account = account;
    const Declared<api::ImportRequest> operation = api::import_transcripts();
    auto reply = json_as<api::ImportReply>(
        TRY(ask_history(daemon_, operation.name, operation.encode(request))));
    totals.add(reply);
    return reply;
  }

  // Gives those that were put off.
  Result<std::vector<TranscriptFile>> send(std::span<const TranscriptFile> files) {
    std::vector<TranscriptFile> left;
    while (!files.empty()) {
      Words paths;
      for (int64_t bytes = 0; paths.size() < std::min(files.size(), api::kFilesOfAnImport) &&
                              bytes < kBytesPerRequest;) {
        bytes += files[paths.size()].stamp.size;
        paths.push_back(files[paths.size()].path);
      }
      const Words put_off = TRY(call(paths, {})).put_off;
      for (const TranscriptFile& file : files.first(paths.size())) {
        if (std::ranges::count(put_off, file.path) > 0) {
          left.push_back(file);
        } else {
          done_ += file.stamp.size;
        }
      }
      files = files.subspan(paths.size());
      progress_.reach(done_ / 1'000'000);
    }
    return left;
  }

  DaemonLink& daemon_;
  api::ImportRequest request_;  // What all its requests share.
  Progress progress_;
  uint64_t done_ = 0;
};

void show_unreadable(const std::vector<Unreadable>& all) {
  if (all.empty()) return;
  say("Not read, in whole or in part:", Style::kAttention);
  for (const Unreadable& one : std::span(all).first(std::min(all.size(), kUnreadableShown)))
    say(fmt::format("  {}: {}.", one.path, one.reason));
  if (all.size() > kUnreadableShown)
    say(fmt::format("  And {} more, which --json lists.", all.size() - kUnreadableShown));
}

void show_totals(const ImportTotals& totals, size_t files, bool dry_run) {
  if (totals.events > totals.running) {
    say(fmt::format("{} {} of {}.", dry_run ? "Would import" : "Imported",
                    counted(totals.events, "event"),
                    counted(totals.conversations, "conversation")));
  } else if (!totals.unreadable.empty()) {
    say("Nothing was imported.");
  } else {
    say(files == 0 ? "No transcripts were found."
                   : fmt::format("Nothing new in {}.", counted(files, "transcript")));
  }
  if (totals.running > 0) say(fmt::format("Found {} running.", counted(totals.running, "agent")));
  show_unreadable(totals.unreadable);
  if (totals.held_back > 0)
    say(fmt::format("Left out words from before an erasure, in {}, since they may be what was "
                    "erased. `rollcall import --words-again` adds them.",
                    counted(totals.held_back, "known conversation")),
        Style::kAttention);
  if (totals.conversations > 0 && !dry_run)
    say("`rollcall ls` lists the latest, `rollcall search WORDS` finds one, and `rollcall usage` "
        "adds up their cost.",
        Style::kFaint);
}

Words importable() {
  Words names;
  for (const Harness& harness : harnesses()) {
    if (harness.transcripts.reader) names.emplace_back(harness.name);
  }
  return names;
}

Result<int> import_all(Invocation& invocation) {
  const Path user_home = variable("HOME");
  const std::string name = invocation.peek<ImportOptions>().harness;
  const Harness* named = name.empty() ? nullptr : harness_meant_by(name);
  if (!name.empty() && (!named || !named->transcripts.reader))
    return bad_usage("The harness must be one of: " + join(importable(), ", "));
  if (user_home.empty())
    return invalid("HOME is not set, so the harnesses' transcripts cannot be found");
  TRY(resolve_times(invocation.args));
  const auto options = invocation.peek<ImportOptions>();
  std::map<const Harness*, TranscriptListing> found;
  uint64_t bytes = 0;
  size_t count = 0;
  for (const Harness& harness : harnesses()) {
    if (named && named != &harness) continue;
    found[&harness] = list_transcripts(harness.transcripts, transcript_places(harness, user_home));
    for (const TranscriptFile& file : found[&harness].files) bytes += file.stamp.size;
    count += found[&harness].files.size();
  }
  invocation.daemon.set_patience(std::chrono::minutes(10));  // One transcript may have gigabytes.
  std::optional<ImportRun> run(std::in_place, invocation.daemon, options, bytes);
  for (const auto& [harness, listing] : found)
    TRY(run->import(*harness, listing, account_of(*harness, user_home)));
  const ImportTotals totals = run->totals;
  run.reset();
  if (invocation.json) {
    print_json(encode(totals));
  } else {
    show_totals(totals, count, options.dry_run);
  }
  return 0;
}

}  // namespace

Command define_import() {
  return {"import",
          "Read the harnesses' transcripts into the log. It is safe to repeat",
          "  rollcall import\n  rollcall import claude --since 30d --dry-run",
          {{.key = "harness",
            .description = join(importable(), ", ") + ". By default, all.",
            .positional = "HARNESS",
            .choices = importable()},
           {"since", "Only conversations that went on until this time or later, such as 30d."},
           {"dry_run", "Count what is new, and add nothing.", Option::Shape::kSwitch},
           {"words_again",
            "Add words from before an erasure to known conversations, though they may be what was "
            "erased.",
            Option::Shape::kSwitch}},
          import_all};
}

}  // namespace rollcall
