#include "tools/rollcall/setup/harness_findings.h"

#include "core/base/text.h"
#include "core/home/setups.h"
#include "core/os/spawn.h"
#include "net/api/operations/query_events.h"
#include "net/api/replies/harness_checks.h"
#include "tools/rollcall/cli/command.h"
#include "tools/rollcall/setup/obstacles.h"
#include "tools/rollcall/setup/setup.h"

namespace rollcall {
namespace {

using Checks = Result<std::vector<api::HarnessCheck>>;

Checks ask_for_checks(DaemonLink* daemon) {
  if (!daemon) return fail(Code::kUnavailable, "The daemon does not answer");
  daemon->set_patience(std::chrono::seconds(20));
  return decode<api::HarnessChecks>(TRY(daemon->call("check_harnesses"))).harnesses;
}

struct NpmPackage {
  std::optional<std::string> version;
};
BOOST_DESCRIBE_STRUCT(NpmPackage, (), (version))

// From the npm package that the program is in, if it is in one. To run it could change its files.
std::string installed_version(const Harness& harness) {
  for (Path folder = without_links(find_on_path(harness.program)).parent_path();
       folder.native().find("/node_modules/") != std::string::npos; folder = folder.parent_path()) {
    const auto package = json_as<NpmPackage>(read_harness_settings(folder / "package.json"));
    if (package.version) return shorten(*package.version, 50);
  }
  return {};
}

std::string time_ago(Timestamp time) { return format_age(wall_time() - time) + " ago"; }

std::string describe_missed(uint64_t missed, uint64_t imported) {
  const std::string all = counted(missed, "conversation");
  if (imported == missed) return all + ", imported since";
  if (imported == 0) return all + ", which `rollcall import` can read";
  return fmt::format("{}, of which `rollcall import` has yet to read {}", all, missed - imported);
}

class HarnessExamination {
 public:
  HarnessExamination(const Harness& harness, const Home& home, const Path& user_home)
      : harness_(harness), home_(home), user_home_(user_home) {}

  std::vector<DoctorFinding> run(const Checks& checks, DaemonLink* daemon) && {
    if (is_managed_) check_managed_entries();
    if (is_installed(harness_, user_home_) && (entries_.any || !is_managed_)) check_entries();
    if (is_set_up_) check_obstacles();
    if (checks) {
      for (const api::HarnessCheck& check : checks.value()) {
        if (check.harness == harness_.name) check_record(check);
      }
    }
    if (is_set_up_ && findings_.empty() && !home_.is_guest()) check_that_it_can_tell(checks);
    if (is_set_up_ && findings_.empty())
      add(Severity::kOk,
          fmt::format("{} is set up{}{}", title_, is_managed_ ? " for every user" : "",
                      entries_.bridge ? "" : ", with hooks alone"));
    if (daemon) check_attachments(*daemon);
    std::ranges::stable_sort(findings_, std::greater(), &DoctorFinding::severity);
    if (!findings_.empty()) describe(findings_[0], checks.has_value());
    return std::move(findings_);
  }

 private:
  void add(Severity severity, std::string message, std::string fix = {}) {
    findings_.push_back({std::string(harness_.name), severity, std::move(message), std::move(fix)});
  }

  bool leaves_as_is(SetupMode mode) const {
    const SetupOutcome outcome = set_up(harness_, user_home_, home_, mode);
    return std::ranges::all_of(outcome.files, [](const FileOutcome& file) {
      return file.result == FileResult::kUnchanged;
    });
  }

  void check_entries() {
    if (!entries_.missing_program.empty()) {
      add(Severity::kProblem,
          fmt::format("{} is set up to run {}, which is missing", title_, entries_.missing_program),
          setup_command_);
    } else if (!leaves_as_is({.dry_run = true, .no_mcp = no_mcp_})) {
      add(Severity::kAdvice,
          title_ + (leaves_as_is({.removing = true, .dry_run = true})
                        ? " is not set up, so its agents are not seen"
                        : " is set up in part, by hand, by an earlier release, or for another "
                          "program or home"),
          setup_command_);
    }
  }

  void check_managed_entries() {
    const std::string fix = fmt::format("As root: rollcall setup {} --system", harness_.name);
    const SetupOutcome again = set_up_managed(harness_, "/", managed_.program, {.dry_run = true});
    const auto would_change = [](const FileOutcome& file) {
      return file.result == FileResult::kChanged;
    };
    if (!managed_.missing_program.empty()) {
      add(Severity::kProblem,
          fmt::format("{} is set up for every user to run {}, which is missing", title_,
                      managed_.missing_program),
          fix);
    } else if (std::ranges::any_of(again.files, would_change)) {
      add(Severity::kAdvice,
          title_ + " is set up for every user in part, by hand, or by an earlier release", fix);
    }
  }

  void check_obstacles() {
    const HarnessFiles files = harness_.files(user_home_, variable);
    std::optional<Obstacle> obstacle = find_switched_off(harness_, files, is_managed_);
    if (!obstacle && !is_managed_) obstacle = find_untrusted(harness_, files);
    if (obstacle)
      add(obstacle->is_usual ? Severity::kAdvice : Severity::kProblem, obstacle->message,
          obstacle->fix);
  }

  void report_latest_as_missed(const api::HarnessCheck& check) {
    Words fixes;
    if (check.imported < check.unrecorded)
      fixes.push_back(fmt::format("`rollcall import {}` reads in what was missed.", harness_.name));
    if (std::ranges::count(findings_, Severity::kProblem, &DoctorFinding::severity) == 0)
      fixes.push_back(fmt::format(
          "Start {} again without the flag or setting that turned its hooks off.", title_));
    fixes.emplace_back("The next hook clears this.");
    add(Severity::kProblem,
        fmt::format("{}'s latest conversation was not recorded: no hook came for a prompt of {}. "
                    "In {}, hooks have missed {}",
                    title_, time_ago(*check.last_unrecorded), check.folder,
                    describe_missed(check.unrecorded, check.imported)),
        join(fixes, " "));
  }

  void check_record(const api::HarnessCheck& check) {
    last_heard_ = check.last_heard;
    if (!check.version.empty()) writer_version_ = check.version;
    if (check.last_unrecorded > check.last_heard) {
      report_latest_as_missed(check);
    } else {
      unrecorded_earlier_ += check.unrecorded;
      imported_earlier_ += check.imported;
    }
    if (check.unreadable.empty()) return;
    const Unreadable& first = check.unreadable[0];
    add(Severity::kProblem,
        fmt::format("{}'s store cannot be read, so what hooks miss goes unnoticed. {}: {}{}",
                    title_, first.path, first.reason,
                    check.unreadable.size() == 1
                        ? ""
                        : fmt::format(", and {} more", check.unreadable.size() - 1)),
        fmt::format("Make it readable, or upgrade {} or rollcall, and run `rollcall import {}`. If "
                    "it is damaged, move it away.",
                    title_, harness_.name));
  }

  // With no transcript since the setup, nothing can have been missed.
  void check_that_it_can_tell(const Checks& checks) {
    const std::string cannot_tell = title_ + " is set up, but doctor cannot tell what it missed. ";
    const std::optional<SetupNote> setup = Setups(home_).find(harness_, user_home_);
    const TranscriptListing listing = list_transcripts(
        harness_.transcripts,
        checks && setup ? std::vector<Path>() : transcript_places(harness_, user_home_));
    const bool is_doubtful = std::ranges::any_of(listing.files, [&](const TranscriptFile& file) {
      return !setup || file.stamp.modified > setup->since;
    });
    if (!is_doubtful && listing.unlisted.empty()) return;
    if (checks)
      return add(Severity::kAdvice, cannot_tell + "The home does not say since when",
                 setup_command_);
    add(Severity::kAdvice, cannot_tell + checks.error().message,
        "Start or restart rollcall if need be, and run this again.");
  }

  void check_attachments(DaemonLink& daemon) {
    const std::string_view mark = harness_.transcripts.attachment_mark;
    if (mark.empty()) return;
    const EventQuery query{.event_type = std::string(events::Prompt::kType),
                           .contains = std::string(mark),
                           .limit = 1};
    const Result<std::string> found = daemon.call(api::query_events(), query);
    if (!found || trim(found.value()).empty()) return;
    add(Severity::kAdvice,
        fmt::format("The log has prompts with the text of files that {} attached, which an earlier "
                    "release stored",
                    title_),
        fmt::format("Once `rollcall import` has mended their titles, erase those prompts, with "
                    "what was typed in them: rollcall erase --contains {}",
                    shell_quote(mark)));
  }

  void describe(DoctorFinding& finding, bool knows_the_log) const {
    const std::string version = installed_version_.empty() ? writer_version_ : installed_version_;
    finding.version = version;
    finding.last_heard = last_heard_;
    if (!is_set_up_) return;
    finding.message += version.empty() ? ". Its version is not known" : ". Version " + version;
    if (!writer_version_.empty() && writer_version_ != version)
      finding.message += fmt::format(", though {} wrote its latest transcript", writer_version_);
    if (last_heard_) finding.message += "; last heard from " + time_ago(*last_heard_);
    if (!last_heard_ && knows_the_log) finding.message += "; not heard from yet";
    if (!harness_.transcripts.reader || home_.is_guest())
      finding.message += "; what its hooks miss cannot be told";
    if (unrecorded_earlier_ > 0)
      finding.message +=
          "; earlier, hooks missed " + describe_missed(unrecorded_earlier_, imported_earlier_);
  }

  const Harness& harness_;
  const Home& home_;
  const Path& user_home_;
  const std::string title_{harness_.title};
  const Entries entries_ = entries_of(harness_, user_home_);
  const Entries managed_ = managed_entries_of(harness_);
  const bool is_managed_ = managed_.any && is_installed(harness_, user_home_);
  const bool is_set_up_ = entries_.any || is_managed_;
  const bool no_mcp_ = entries_.any && !entries_.bridge;
  const std::string setup_command_ =
      fmt::format("rollcall setup {}{}", harness_.name, no_mcp_ ? " --no-mcp" : "");
  const std::string installed_version_ = installed_version(harness_);
  std::string writer_version_;
  std::optional<Timestamp> last_heard_;
  uint64_t unrecorded_earlier_ = 0;
  uint64_t imported_earlier_ = 0;
  std::vector<DoctorFinding> findings_;
};

}  // namespace

std::vector<DoctorFinding> examine_harnesses(const Home& home, DaemonLink* daemon,
                                             const Path& user_home) {
  const Checks checks = ask_for_checks(daemon);
  std::vector<DoctorFinding> findings;
  for (const Harness& harness : harnesses()) {
    std::ranges::move(HarnessExamination(harness, home, user_home).run(checks, daemon),
                      std::back_inserter(findings));
  }
  return findings;
}

}  // namespace rollcall
