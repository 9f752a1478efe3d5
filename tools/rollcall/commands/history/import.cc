#include "core/base/text.h"
#include "core/json/fields.h"
#include "core/os/progress.h"
#include "tools/rollcall/commands/history/asking.h"
#include "tools/rollcall/setup/transcripts.h"
#include "tools/rollcall/views/terminal.h"

namespace rollcall {
namespace {

constexpr uint64_t kBytesPerRequest = 64 * limits::kMiB;

// Hands the daemon a few files at a time, so that it can show progress, and stops when it is
// stopped.
class ImportRun {
 public:
  ImportRun(Invocation& invocation, uint64_t bytes)
      : daemon_(invocation.daemon),
        args_(pick(invocation.args, {"since", "dry_run"})),
        progress_("Reading transcripts, in MB", bytes / 1'000'000 + 1) {}

  Status import(const Harness& harness, std::vector<TranscriptFile> files, const Path& account) {
    if (files.empty()) return ok();
    args_["harness"] = harness.name;
    // What is put off waits for its parent, for as long as any comes. A dry run adds none.
    for (bool last_try = flag_at(args_, "dry_run"); !files.empty();) {
      args_["last_try"] = last_try;
      std::vector<TranscriptFile> left = TRY(send(files));
      if (left.size() == files.size() && std::exchange(last_try, true)) {
        totals["skipped"] = totals["skipped"].get<uint64_t>() + left.size();
        break;
      }
      files = std::move(left);
    }
    TRY(call({{"account", account}}));
    return ok();
  }

  Json totals = {{"conversations", 0}, {"events", 0}, {"skipped", 0}, {"running", 0}};

 private:
  Result<Json> call(Json more) {
    more.update(args_);
    Json reply = TRY(ask_history(daemon_, "import_transcripts", more));
    for (const auto& [key, sum] : totals.items())
      sum = sum.get<int64_t>() + integer_at(reply, key).value_or(0);
    return reply;
  }

  // Gives those that were put off.
  Result<std::vector<TranscriptFile>> send(std::span<const TranscriptFile> files) {
    std::vector<TranscriptFile> left;
    while (!files.empty()) {
      Words paths;
      for (uint64_t bytes = 0;
           paths.size() < std::min(files.size(), kMaxListItems) && bytes < kBytesPerRequest;) {
        bytes += files[paths.size()].bytes;
        paths.push_back(files[paths.size()].path);
      }
      const Words put_off = texts_at(TRY(call({{"files", paths}})), "put_off");
      for (const TranscriptFile& file : files.first(paths.size()))
        std::ranges::count(put_off, file.path) > 0 ? left.push_back(file)
                                                   : void(done_ += file.bytes);
      files = files.subspan(paths.size());
      progress_.reach(done_ / 1'000'000);
    }
    return left;
  }

  DaemonLink& daemon_;
  Json args_;
  Progress progress_;
  uint64_t done_ = 0;
};

void show_totals(const Json& totals, size_t files, bool dry_run) {
  const auto count = [&](const char* key) {
    return static_cast<uint64_t>(integer_at(totals, key).value_or(0));
  };
  if (files == 0) return say("No transcripts were found.");
  say(count("conversations") == 0
          ? fmt::format("Nothing new in {}.", counted(files, "transcript"))
          : fmt::format("{} {} of {}.", dry_run ? "Would import" : "Imported",
                        counted(count("events"), "event"),
                        counted(count("conversations"), "conversation")));
  if (count("running") > 0)
    say(fmt::format("Found {} running.", counted(count("running"), "agent")));
  if (count("skipped") > 0)
    say(fmt::format("Skipped {} that could not be read.", counted(count("skipped"), "record")),
        Style::kAttention);
  if (count("conversations") > 0 && !dry_run)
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
  const std::string& name = text_at(invocation.args, "harness");
  const Harness* named = name.empty() ? nullptr : harness_meant_by(name);
  if (!name.empty() && (!named || !named->transcripts.reader))
    return bad_usage("The harness must be one of: " + join(importable(), ", "));
  if (user_home.empty())
    return invalid("HOME is not set, so the harnesses' transcripts cannot be found");
  TRY(resolve_times(invocation.args));
  std::map<const Harness*, std::vector<TranscriptFile>> found;
  uint64_t bytes = 0;
  size_t count = 0;
  for (const Harness& harness : harnesses()) {
    if (named && named != &harness) continue;
    for (const TranscriptFile& file : found[&harness] = transcripts_of(harness, user_home))
      bytes += file.bytes;
    count += found[&harness].size();
  }
  invocation.daemon.set_patience(std::chrono::minutes(10));  // One transcript may have gigabytes.
  std::optional<ImportRun> run(std::in_place, invocation, bytes);
  for (const auto& [harness, files] : found)
    TRY(run->import(*harness, files,
                    std::filesystem::absolute(harness->files(user_home, variable).account())));
  const Json totals = run->totals;
  run.reset();
  invocation.json ? print_json(dump(totals))
                  : show_totals(totals, count, flag_at(invocation.args, "dry_run"));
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
           {"dry_run", "Count what is new, and add nothing.", Option::Shape::kSwitch}},
          import_all};
}

}  // namespace rollcall
