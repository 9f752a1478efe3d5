#include "core/base/text.h"
#include "net/api/operations/get_audit.h"
#include "projections/audit/audit_fold.h"
#include "tools/rollcall/cli/export_check.h"
#include "tools/rollcall/cli/export_folder.h"
#include "tools/rollcall/commands/audit/audit_page.h"
#include "tools/rollcall/views/terminal.h"

namespace rollcall {
namespace {

struct AuditOptions {
  std::optional<std::string> from;
  std::optional<std::string> key;
  std::optional<std::string> stamp_ca;
  bool markdown = false;
};
BOOST_DESCRIBE_STRUCT(AuditOptions, (), (from, key, stamp_ca, markdown))

struct Audited {
  audit::AuditReply reply;
  std::vector<std::string> remarks;  // On what it rests on.
};

void add_gaps_of_export(const AuditVerdict& verdict, audit::AuditFold& fold) {
  for (std::string& lack : lacks_of(verdict)) fold.add_gap("seal", std::move(lack));
  if (!verdict.unrecorded)
    fold.add_gap("seal", "The export does not say whether any conversation was unrecorded");
  if (verdict.withheld)
    fold.add_gap("withheld", fmt::format("Events that are withheld, as not of the project {}: {}",
                                         verdict.project, *verdict.withheld));
  if (verdict.stamped && verdict.stamped->late)
    fold.add_gap("late_stamp", "Some events got their time stamp late");
  for (const EventRecord& gap : verdict.gaps) {
    if (gap.seq < verdict.first_seq)
      fold.add_gap("stopped", "The daemon was not running when the window began");
    if (gap.seq > verdict.last_seq)
      fold.add_gap("stopped", "The daemon was not running when the window ended");
  }
}

Result<Audited> audit_export(Invocation& invocation, const AuditOptions& options) {
  const std::string earlier_head = TRY(take_earlier_head(invocation));
  const Result<AuditVerdict> checked =
      verify_export(*options.from, TRY(read_key(*options.key)), earlier_head, options.stamp_ca);
  if (!checked) return invalid("Not verified. {}", checked.error().message).with("verified", false);
  const AuditVerdict& verdict = checked.value();
  const EventQuery asked = TRY(api::get_audit().read(invocation.args, wall_time()));
  const ExportFolder folder = TRY(ExportFolder::open(*options.from));
  audit::AuditFold fold({asked.since, asked.until, asked.project},
                        [&](const InstanceId& id) { return folder.facts_of(id); });
  add_gaps_of_export(verdict, fold);
  TRY(folder.query(without(invocation.args, {"project"}),
                   [&](std::string_view, const EventLine& event) {
                     fold.add(event);
                     return true;
                   }));
  Audited audited{std::move(fold).finish()};
  audit::AuditReply& reply = audited.reply;
  reply.since = std::max(reply.since, verdict.since);
  if (reply.until && reply.since >= reply.until)
    return invalid("The export has nothing of that time");
  if (verdict.until) reply.until = std::min(reply.until.value_or(*verdict.until), *verdict.until);
  for (const ErasureSummary& erasure : verdict.erasures) {
    if (erasure.seq > verdict.last_seq) reply.erasures.push_back(erasure);
  }
  audited.remarks.push_back(
      fmt::format("Verified: {} of the log {}.", counted(verdict.events, "event"), verdict.origin));
  if (verdict.stamped) audited.remarks.push_back(describe_stamps(*verdict.stamped));
  if (!verdict.stamped && !verdict.extends_size)
    audited.remarks.emplace_back(
        "Without --stamp-ca or --head, a rewrite by the key's holder is not excluded.");
  return audited;
}

Result<Audited> audit_log(Invocation& invocation) {
  return Audited{TRY(invocation.daemon.ask<audit::AuditReply>("get_audit", invocation.args)),
                 {"This is from the log, and nothing was verified. An export has a proof, and "
                  "says what hooks missed."}};
}

Result<int> run_audit(Invocation& invocation) {
  constexpr size_t kWidestPage = 120;
  const auto options = invocation.take<AuditOptions>();
  if (options.markdown && invocation.json)
    return bad_usage("Choose --markdown or --json, not both");
  if (options.from && !options.key)
    return bad_usage(
        "--key is required with --from: it is what `rollcall key` printed where the log is kept");
  if (!options.from && (options.key || options.stamp_ca || has(invocation.args, "head")))
    return bad_usage("--key, --head and --stamp-ca check an export, which --from names");
  TRY(resolve_times(invocation.args));
  Audited audited = TRY(options.from ? audit_export(invocation, options) : audit_log(invocation));
  if (invocation.json) {
    print_json(encode(audited.reply));
    return 0;
  }
  if (const std::string& project = text_at(invocation.args, "project"); !project.empty())
    audited.remarks.push_back(fmt::format("Only the project {} is shown.", project));
  const std::unique_ptr<Layout> layout =
      options.markdown ? markdown_layout()
                       : terminal_layout(std::min(terminal_width(), kWidestPage));
  print_raw(join(audit_page(*layout, audited.reply, audited.remarks), "\n") + '\n');
  return 0;
}

}  // namespace

Command define_audit() {
  Command command =
      command_for("get_audit", "audit", "Say who ran what, what it reached, and who allowed it",
                  "  rollcall audit --since yesterday --until today\n  rollcall audit --from audit "
                  "--key rollcall.key --markdown > audit.md");
  command.with({"from", "Verify this export, and read it instead of the log."})
      .with({"key", "With --from: the text that `rollcall key` printed, or a file that has it."})
      .with(head_option())
      .with(stamp_ca_option())
      .with({"markdown", "Print Markdown to share.", Option::Shape::kSwitch})
      .run = run_audit;
  return command;
}

}  // namespace rollcall
