#include "tools/rollcall/cli/export_check.h"

#include "core/audit/stamp_check.h"
#include "core/base/text.h"
#include "core/os/progress.h"
#include "tools/rollcall/cli/export_folder.h"

namespace rollcall {
namespace {

Result<StampCheck> check_stamps_in(const Path& folder, const std::string& head,
                                   const Path& authorities) {
  if (!is_present(folder / export_files::kHeadStamp))
    return invalid("It has no time stamp: {} is missing", export_files::kHeadStamp);
  StampCheck check =
      TRY(StampCheck::begin(TRY(Head::claimed_in(head)), TRY(read_file(authorities))));
  const std::string token = TRY(read_file(folder / export_files::kHeadStamp));
  if (const Status added = check.add({head, token}); !added)
    return invalid("{}: {}", export_files::kHeadStamp, added.error().message);
  std::error_code absent;
  for (const auto& entry :
       std::filesystem::directory_iterator(folder / export_files::kStamps, absent)) {
    if (entry.path().extension() != ".head") continue;
    const auto beside = [&](const char* ending) {
      return read_file(Path(entry.path()).replace_extension(ending));
    };
    const std::string earlier = TRY(beside(".head"));
    const std::string its_token = TRY(beside(".tsr"));
    const merkle::Proof proof = TRY(merkle::from_texts(split(TRY(beside(".proof")), '\n')));
    if (const Status added = check.add({earlier, its_token, proof}); !added)
      return invalid("{}/{}: {}", export_files::kStamps, entry.path().filename().string(),
                     added.error().message);
  }
  return check;
}

}  // namespace

Result<VerifierKey> read_key(const std::string& typed) {
  Result<VerifierKey> key = VerifierKey::parse(typed);
  return !key && is_present(typed) ? VerifierKey::parse(read_trimmed(typed)) : key;
}

Result<AuditVerdict> verify_export(const Path& folder, const VerifierKey& key,
                                   const std::string& earlier_head,
                                   const std::optional<std::string>& stamp_ca) {
  const auto events = TRY(MappedFile::open(folder / export_files::kEvents));
  const auto fingerprints = TRY(MappedFile::open(folder / export_files::kFingerprints));
  const std::string head = TRY(read_file(folder / export_files::kHead));
  ExportCheck check =
      TRY(ExportCheck::begin(key, head, TRY(read_file(folder / export_files::kProof)),
                             fingerprints->bytes(), earlier_head));
  std::optional<StampCheck> stamps;
  if (stamp_ca) stamps = TRY(check_stamps_in(folder, head, *stamp_ca));
  Progress progress("Checking events", check.expected_lines());
  uint64_t count = 0;
  Status checked = ok();
  for_each_line(events->bytes(), false, [&](std::string_view line) {
    progress.reach(++count);
    checked = check.add(line);
    if (checked && stamps) stamps->note(check.last_seq(), check.last_time());
    return checked.has_value();
  });
  TRY(checked);
  if (count > 0 && !events->bytes().ends_with('\n'))
    return invalid("{} has lost its final newline", export_files::kEvents);
  AuditVerdict verdict = TRY(check.finish());
  verdict.has_stamp = is_present(folder / export_files::kHeadStamp);
  if (stamps) verdict.stamped = stamps->finish(check.stamp_every());
  return verdict;
}

Option stamp_ca_option() {
  return {"stamp_ca", "Check the export's time stamps against the certificates in this PEM file."};
}

std::vector<std::string> lacks_of(const AuditVerdict& verdict) {
  std::vector<std::string> lacks;
  if (const uint64_t count = verdict.unrecorded.value_or(0); count > 0)
    lacks.push_back(
        fmt::format("{} {} unrecorded in this window: a harness's transcript has prompts for which "
                    "no hook came",
                    counted(count, "conversation"), count == 1 ? "was" : "were"));
  if (verdict.unreadable > 0)
    lacks.push_back(fmt::format(
        "Harnesses' files that could not be read, and may hold unrecorded conversations: {}",
        verdict.unreadable));
  if (verdict.excluded)
    lacks.emplace_back("Some folders are excluded, and nothing that is done in them is recorded");
  return lacks;
}

std::string describe_stamps(const StampVerdict& stamped) {
  std::string text = fmt::format(
      "The events were fixed by {}, according to {} from {}.", format_time(stamped.fixed_by),
      counted(stamped.stamps, "time stamp"), join(stamped.authorities, " and "));
  if (stamped.longest_wait_seq == Seq{}) return text;
  text += fmt::format(
      " The longest that any waited for its stamp was {} (seq {}), and until then it could have "
      "been rewritten.",
      format_age(std::chrono::seconds(stamped.longest_wait_seconds)),
      stamped.longest_wait_seq.value);
  if (stamped.late)
    text += fmt::format(" That is LATE: a stamp was due every {}.",
                        format_age(std::chrono::seconds(stamped.every_seconds)));
  return text;
}

}  // namespace rollcall
