#include "core/audit/export.h"

#include <fstream>
#include <set>

#include "core/base/text.h"
#include "core/events/event.h"
#include "core/os/progress.h"
#include "tools/rollcall/cli/export_folder.h"
#include "tools/rollcall/views/terminal.h"

namespace rollcall {
namespace {

class Exporter {
 public:
  Exporter(DaemonLink& daemon, Json host, Path folder)
      : daemon_(daemon), host_(std::move(host)), folder_(std::move(folder)) {}

  Result<Json> write(const Json& window, const std::string& earlier_head) {
    daemon_.set_patience(std::chrono::minutes(10));  // It may have many transcripts to read first.
    const Json sealed = TRY(daemon_.call_for_json("export", window));
    daemon_.set_patience(DaemonLink::kUsualPatience);
    head_ = TRY(Head::claimed_in(text_at(sealed, "head")));
    proof_ = TRY(ExportProof::parse(text_at(sealed, "proof")));
    if (sealed.contains("instances")) shown_ = at(sealed, "instances").get<ShownInstances>();
    if (!earlier_head.empty()) TRY(link_to(earlier_head));
    std::filesystem::create_directories(folder_);
    for (const std::string& id : TRY(write_events())) TRY(add_registration(id));
    TRY(add_erasures());
    const auto mode = std::filesystem::status(folder_ / export_files::kEvents).permissions();
    TRY(write_file(folder_ / export_files::kProof, proof_.to_text(), mode));
    TRY(write_file(folder_ / export_files::kHead, text_at(sealed, "head"), mode));
    Json done = {{"dir", folder_},
                 {"events", proof_.last.value + 1 - proof_.first.value},
                 {"first_seq", proof_.first.value},
                 {"last_seq", proof_.last.value},
                 {"origin", head_.origin},
                 {"size", head_.size},
                 {"sealed", proof_.seal.has_value()}};
    if (shown_) done.update({{"withheld", withheld_}, {"instances", shown_->size()}});
    for (const ProvedLine& erasure : shown_ ? proof_.erasures : std::vector<ProvedLine>()) {
      const std::string reason =
          json_as<events::LogErased>(at(parse_stored(erasure.line), "data")).reason;
      if (!reason.empty()) done["erasure_reasons"].push_back(reason);
    }
    return done;
  }

 private:
  Json on_host(Json args) const {
    put(args, "host", host_);
    return args;
  }

  Result<merkle::Proof> fetch_proof(std::string_view operation, const char* name, uint64_t value) {
    return merkle::from_json(
        at(TRY(daemon_.call_for_json(operation, on_host({{name, value}, {"size", head_.size}}))),
           "hashes"));
  }

  Status link_to(const std::string& note) {
    const Head earlier = TRY(Head::claimed_in(note));
    if (earlier.origin != head_.origin) {
      return invalid(
          "The earlier head is of the log '{}', and this is '{}': it was restored since, or is "
          "another",
          earlier.origin, head_.origin);
    }
    if (earlier.size <= head_.size)
      proof_.consistency = TRY(fetch_proof("consistency_proof", "old_size", earlier.size));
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
    TRY(daemon_.stream(
        on_host({{"after", proof_.first.value - 1}, {"before", proof_.last.value + 1}}),
        [&](std::string_view line) {
          const EventLine event = EventLine::parse(line).value_or(EventLine());
          fingerprints << view(leaf_of(event, line)).substr(0, kFingerprintBytes);
          progress.reach(++count);
          if (shown_ && is_withheld(event, *shown_)) {
            ++withheld_;
            return (events << withheld_line(event, line) << '\n').good();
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
    const std::string line(
        trim(TRY(daemon_.call("query_events", on_host({{"instance_id", id}, {"limit", 1}})))));
    const Seq seq = EventLine::parse(line).value_or(EventLine()).seq;
    if (seq >= proof_.first) return ok();
    merkle::Proof inclusion = TRY(fetch_proof("inclusion_proof", "seq", seq.value));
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
      const std::string line(trim(
          TRY(daemon_.call("query_events", on_host({{"after", by.value - 1}, {"limit", 1}})))));
      merkle::Proof inclusion = TRY(fetch_proof("inclusion_proof", "seq", by.value));
      proof_.erasures.push_back({line, std::move(inclusion)});
    }
    return ok();
  }

  DaemonLink& daemon_;
  const Json host_;
  const Path folder_;
  Head head_;
  ExportProof proof_;
  std::optional<ShownInstances> shown_;  // If it is of one project.
  uint64_t withheld_ = 0;
  std::set<Seq> binders_;
};

Result<int> export_window(Invocation& invocation) {
  const Path folder = invocation.take("out").get<std::string>();
  std::error_code absent;
  if (is_present(folder) && !std::filesystem::is_empty(folder, absent))
    return invalid("{} is not empty; name a new folder", folder.string());
  // Passing over an unset shell variable would show every project.
  if (has(invocation.args, "project") && trim(text_at(invocation.args, "project")).empty())
    return bad_usage("--project is empty");
  const std::string earlier_head = TRY(take_earlier_head(invocation));
  TRY(resolve_times(invocation.args));
  const Result<Json> written = past_erasures([&] {
    return Exporter(invocation.daemon, at(invocation.args, "host"), folder)
        .write(invocation.args, earlier_head);
  });
  const Json done = TRY(written);
  if (invocation.json) {
    print_json(dump(done));
    return 0;
  }
  say(fmt::format("Exported {} events to {}.", dump(at(done, "events")), folder.string()));
  if (has(done, "withheld"))
    say(fmt::format("{} of them are not of this project, and show only their seq, time and hash.",
                    dump(at(done, "withheld"))));
  if (has(done, "withheld") && at(done, "instances") == 0)
    say("No agent of that project has an event in this window.", Style::kAttention);
  for (const std::string& reason : texts_at(done, "erasure_reasons"))
    say("It shows the reason for an erasure, which may name others: " + reason, Style::kAttention);
  if (!flag_at(done, "sealed"))
    say("A followed host's log cannot be sealed: this is proved up to that host's last signed "
        "head.");
  const std::string host = has(invocation.args, "host")
                               ? " --host " + shell_quote(text_at(invocation.args, "host"))
                               : "";
  say(
      fmt::format("Check it anywhere with: rollcall verify {} --key KEY, where KEY is what "
                  "`rollcall key{}` prints.",
                  shell_quote(folder.string()), host));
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
