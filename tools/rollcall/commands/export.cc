#include "core/audit/export.h"

#include <fstream>
#include <set>

#include "core/base/text.h"
#include "core/events/event.h"
#include "core/os/progress.h"
#include "net/api/operations/proofs.h"
#include "net/api/operations/query_events.h"
#include "net/api/replies/audit.h"
#include "tools/rollcall/cli/export_folder.h"
#include "tools/rollcall/views/terminal.h"

namespace rollcall {
namespace {

constexpr std::string_view kHowToCheck =
#include "export_guide/README.txt.inc"
    ;
constexpr std::string_view kCheckingScript =
#include "export_guide/check.py.inc"
    ;

struct ExportTarget {
  std::string out;
};
BOOST_DESCRIBE_STRUCT(ExportTarget, (), (out))

struct ExportScope {
  std::optional<std::string> project;
  std::optional<std::string> host;
};
BOOST_DESCRIBE_STRUCT(ExportScope, (), (project, host))

struct ExportSummary {
  std::string dir;
  uint64_t events = 0;
  Seq first_seq;
  Seq last_seq;
  std::string origin;
  uint64_t size = 0;
  bool sealed = false;
  std::optional<uint64_t> withheld;  // These three are of an export of one project.
  std::optional<uint64_t> instances;
  Words erasure_reasons;
  bool stamped = false;
  std::string stamp_failure;
  uint64_t unfit_stamps = 0;

  static constexpr std::string_view kRequired = "dir events first_seq last_seq origin size sealed";
};
BOOST_DESCRIBE_STRUCT(ExportSummary, (),
                      (dir, events, first_seq, last_seq, origin, size, sealed, withheld, instances,
                       erasure_reasons, stamped, stamp_failure, unfit_stamps))

class Exporter {
 public:
  Exporter(DaemonLink& daemon, std::string host, Path folder)
      : daemon_(daemon), host_(std::move(host)), folder_(std::move(folder)) {}

  Result<ExportSummary> write(const Json& window, const std::string& earlier_head) {
    daemon_.set_patience(std::chrono::minutes(10));  // It may have many transcripts to read first.
    const api::SealReply sealed = TRY(daemon_.ask<api::SealReply>("export", window));
    daemon_.set_patience(DaemonLink::kUsualPatience);
    head_ = TRY(Head::claimed_in(sealed.head));
    proof_ = TRY(ExportProof::parse(sealed.proof));
    if (sealed.instances) shown_.emplace(sealed.instances->begin(), sealed.instances->end());
    if (!earlier_head.empty()) TRY(link_to(earlier_head));
    std::filesystem::create_directories(folder_);
    for (const std::string& id : TRY(write_events())) TRY(add_registration(id));
    TRY(add_erasures());
    const auto mode = std::filesystem::status(folder_ / export_files::kEvents).permissions();
    TRY(write_file(folder_ / export_files::kProof, proof_.to_text(), mode));
    TRY(write_file(folder_ / export_files::kHead, sealed.head, mode));
    TRY(write_file(folder_ / "README.txt", kHowToCheck, mode));
    TRY(write_file(folder_ / "check.py", kCheckingScript, mode));
    TRY(write_stamps(sealed, mode));
    ExportSummary done = summary();
    done.stamped = !sealed.stamp.empty();
    done.stamp_failure = sealed.stamp_failure;
    done.unfit_stamps = sealed.unfit_stamps;
    return done;
  }

 private:
  Status write_stamps(const api::SealReply& sealed, std::filesystem::perms mode) const {
    if (!sealed.stamp.empty())
      TRY(write_file(folder_ / export_files::kHeadStamp, from_base64(sealed.stamp).value_or(""),
                     mode));
    for (const api::EarlierStamp& stamp : sealed.stamps) {
      std::filesystem::create_directory(folder_ / export_files::kStamps);
      const std::string name =
          folder_ / export_files::kStamps / std::to_string(TRY(Head::claimed_in(stamp.head)).size);
      TRY(write_file(name + ".head", stamp.head, mode));
      TRY(write_file(name + ".tsr", from_base64(stamp.token).value_or(""), mode));
      TRY(write_file(name + ".proof", join(stamp.consistency, "\n") + '\n', mode));
    }
    return ok();
  }

  ExportSummary summary() const {
    ExportSummary done{.dir = folder_,
                       .events = proof_.last.value + 1 - proof_.first.value,
                       .first_seq = proof_.first,
                       .last_seq = proof_.last,
                       .origin = head_.origin,
                       .size = head_.size,
                       .sealed = proof_.seal.has_value()};
    if (!shown_) return done;
    done.withheld = other_project_lines_;
    done.instances = shown_->size();
    for (const ProvedLine& erasure : proof_.erasures) {
      const std::string reason = json_as<events::LogErased>(record_of(erasure.line).data).reason;
      if (!reason.empty()) done.erasure_reasons.push_back(reason);
    }
    return done;
  }

  Result<std::string> first_line(EventQuery query) {
    query.limit = 1;
    query.host = host_;
    return std::string(trim(TRY(daemon_.call(api::query_events(), query))));
  }

  Result<merkle::Proof> fetch_proof(const Declared<api::ProofRequest>& operation,
                                    api::ProofRequest request) {
    request.size = head_.size;
    request.host = host_;
    const api::ProofReply reply = TRY(daemon_.ask<api::ProofReply>(operation, request));
    return merkle::from_texts(reply.hashes);
  }

  Status link_to(const std::string& note) {
    const Head earlier = TRY(Head::claimed_in(note));
    if (earlier.origin != head_.origin) {
      return invalid(
          "The earlier head is of the log '{}', and this is '{}': it was restored since, or is "
          "another",
          earlier.origin, head_.origin);
    }
    if (earlier.size > 0 && earlier.size <= head_.size)
      proof_.consistency = TRY(fetch_proof(api::consistency_proof(), {.old_size = earlier.size}));
    if (!merkle::check_consistency(proof_.consistency, earlier.size, earlier.root, head_.size,
                                   head_.root)) {
      return invalid("The log does not extend the earlier head of size {}: history was rewritten",
                     earlier.size);
    }
    proof_.earlier_head = note;
    return ok();
  }

  // Gives the instances that the window mentions without registering them.
  Result<std::vector<std::string>> write_events() {
    std::ofstream events(folder_ / export_files::kEvents, std::ios::binary);
    std::ofstream fingerprints(folder_ / export_files::kFingerprints, std::ios::binary);
    std::set<std::string, std::less<>> seen;
    std::vector<std::string> earlier;
    Progress progress("Exporting events", proof_.last.value + 1 - proof_.first.value);
    uint64_t count = 0;
    const EventQuery window{
        .after = proof_.first.previous(), .before = proof_.last.next(), .host = host_};
    TRY(daemon_.stream(api::query_events().encode(window), [&](std::string_view line) {
      const EventLine event = EventLine::parse(line).value_or(EventLine());
      fingerprints << view(leaf_of(event, line)).substr(0, kFingerprintBytes);
      progress.reach(++count);
      if (shown_ && is_of_other_project(event, *shown_)) {
        ++other_project_lines_;
        return (events << other_project_line(event, line) << '\n').good();
      }
      events << line << '\n';
      note_erasure(line);
      if (!event.instance_id.empty() && !seen.contains(event.instance_id)) {
        seen.emplace(event.instance_id);
        if (event.type != events::Registered::kType) earlier.emplace_back(event.instance_id);
      }
      return events.good();
    }));
    if (!events.flush() || !fingerprints.flush())
      return system_failure("write into " + folder_.string());
    return earlier;
  }

  Status add_registration(const std::string& id) {
    const std::string line = TRY(first_line({.instance_id = id}));
    const Seq seq = EventLine::parse(line).value_or(EventLine()).seq;
    if (seq >= proof_.first) return ok();
    merkle::Proof inclusion = TRY(fetch_proof(api::inclusion_proof(), {.seq = seq.value}));
    proof_.registrations.push_back({line, std::move(inclusion)});
    note_erasure(line);
    return ok();
  }

  void note_erasure(std::string_view line) {
    const EventLine event = EventLine::parse(line).value_or(EventLine());
    if (event.erased) binders_.insert(event.erased->by);
  }

  Status add_erasures() {
    note_erasure(proof_.line_before);
    note_erasure(proof_.line_after);
    if (shown_ || !binders_.empty()) proof_.format = 2;
    for (const Seq by : binders_) {
      if (by.value > head_.size) return erased_meanwhile();
      if (!shown_ && by >= proof_.first && by <= proof_.last) continue;
      const std::string line = TRY(first_line({.after = by.previous()}));
      merkle::Proof inclusion = TRY(fetch_proof(api::inclusion_proof(), {.seq = by.value}));
      proof_.erasures.push_back({line, std::move(inclusion)});
    }
    return ok();
  }

  DaemonLink& daemon_;
  const std::string host_;
  const Path folder_;
  Head head_;
  ExportProof proof_;
  std::optional<ShownInstances> shown_;  // If it is of one project.
  uint64_t other_project_lines_ = 0;
  std::set<Seq> binders_;
};

void show_export(const ExportSummary& done, const ExportScope& scope) {
  say(fmt::format("Exported {} events to {}.", done.events, done.dir));
  if (done.withheld)
    say(fmt::format("{} of them are not of this project, and show only their seq, time and hash.",
                    *done.withheld));
  if (done.instances == 0U)
    say("No agent of that project has an event in this window.", Style::kAttention);
  for (const std::string& reason : done.erasure_reasons)
    say("It shows the reason for an erasure, which may name others: " + reason, Style::kAttention);
  if (!done.stamp_failure.empty())
    say(fmt::format("It has no time stamp. {}.", done.stamp_failure), Style::kAttention);
  if (done.unfit_stamps > 0)
    say(fmt::format(
            "Stamps in the home that are damaged or of another history, and were left out: {}.",
            done.unfit_stamps),
        Style::kAttention);
  if (!done.sealed)
    say("A followed host's log cannot be sealed: this is proved up to that host's last signed "
        "head.");
  say(
      fmt::format("Check it anywhere with: rollcall verify {} --key KEY, where KEY is what "
                  "`rollcall key{}` prints.",
                  shell_quote(done.dir), scope.host ? " --host " + shell_quote(*scope.host) : ""));
}

Result<int> export_window(Invocation& invocation) {
  const Path folder = invocation.take<ExportTarget>().out;
  std::error_code absent;
  if (is_present(folder) && !std::filesystem::is_empty(folder, absent))
    return invalid("{} is not empty; name a new folder", folder.string());
  // Passing over an unset shell variable would show every project.
  const auto scope = invocation.peek<ExportScope>();
  if (scope.project && trim(*scope.project).empty()) return bad_usage("--project is empty");
  const std::string earlier_head = TRY(take_earlier_head(invocation));
  TRY(resolve_times(invocation.args));
  const Result<ExportSummary> written = past_erasures([&] {
    return Exporter(invocation.daemon, scope.host.value_or(""), folder)
        .write(invocation.args, earlier_head);
  });
  const ExportSummary done = TRY(written);
  if (invocation.json) {
    print_json(encode(done));
  } else {
    show_export(done, scope);
  }
  return 0;
}

}  // namespace

Command define_export() {
  Command command =
      command_for("export", "export", "Write a window of the log, with a proof that it is complete",
                  "  rollcall export --since yesterday --until today --out audit\n  rollcall "
                  "export --since 2h --head last-week.head --out audit\n  rollcall export "
                  "--project acme --out for-acme");
  command.with({.key = "out", .description = "A new folder to write into.", .required = true})
      .with(head_option())
      .run = export_window;
  return command;
}

}  // namespace rollcall
