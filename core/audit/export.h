// An export, and the check that its window is complete. docs/audit.md has the format.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "core/audit/line_chain.h"

namespace rollcall {

namespace export_files {

inline constexpr std::string_view kEvents = "events.ndjson";
inline constexpr std::string_view kHead = "head";
inline constexpr std::string_view kProof = "proof.json";
inline constexpr std::string_view kFingerprints = "fingerprints";
inline constexpr std::string_view kHeadStamp = "head.tsr";
// SIZE.head, SIZE.tsr and SIZE.proof for each earlier stamp.
inline constexpr std::string_view kStamps = "stamps";

}  // namespace export_files

// The start of each line's leaf hash. They prove nothing, but they show which line was changed.
inline constexpr size_t kFingerprintBytes = 4;

// proof.json as it is written, unchecked. Verifiers need its fields in this order.
struct WrittenProof {
  int64_t format = 1;
  std::optional<Timestamp> since;
  std::optional<Timestamp> until;
  int64_t first_seq = 0;
  int64_t last_seq = -1;
  std::string line_before;
  std::string line_after;
  std::vector<std::string> left;
  std::vector<std::string> right;
  Json seal;  // A WrittenProvedLine, or "none".
  std::vector<WrittenProvedLine> registrations;
  std::vector<WrittenProvedLine> erasures;
  std::string earlier_head;
  std::optional<std::vector<std::string>> consistency;

  static constexpr std::string_view kRequired = "format first_seq last_seq left right seal";
};
BOOST_DESCRIBE_STRUCT(WrittenProof, (),
                      (format, since, until, first_seq, last_seq, line_before, line_after, left,
                       right, seal, registrations, erasures, earlier_head, consistency))

struct ExportProof {
  std::optional<Timestamp> since;
  std::optional<Timestamp> until;  // Absent if the window runs to the head.
  Seq first;
  Seq last;                 // One before `first` if the window is empty.
  std::string line_before;  // Empty at the log's start,
  std::string line_after;   // and at its end.
  merkle::Proof left;       // The subtrees before line_before,
  merkle::Proof right;      // and after line_after.
  std::optional<ProvedLine> seal;
  std::vector<ProvedLine> registrations;
  std::vector<ProvedLine> erasures;  // Those that bind its lines, and are not shown in the window.
  std::string earlier_head;
  merkle::Proof consistency;
  int format = 1;  // 2 if any line is erased or withheld, which older verifiers would call forged.

  std::string to_text() const;
  // Accepts only what to_text writes, so that no byte of it can change unnoticed.
  static Result<ExportProof> parse(std::string_view text);
};

// Checks an export line by line, in constant memory but for the set of instances.
class ExportCheck {
 public:
  static Result<ExportCheck> begin(const VerifierKey& key, std::string_view head,
                                   std::string_view proof, std::string_view fingerprints,
                                   const std::string& earlier_head);

  uint64_t expected_lines() const { return proof_.last.value + 1 - proof_.first.value; }
  Status add(std::string_view line);
  // Of the line that was added last.
  Seq last_seq() const { return {proof_.first.value + lines_ - 1}; }
  Timestamp last_time() const { return chain_.last_time(); }
  // As its seal says, or else the default.
  std::chrono::seconds stamp_every() const {
    return std::chrono::seconds(sealed_.stamp_every_seconds.value_or(3600));
  }
  // What was proved.
  Result<AuditVerdict> finish();

 private:
  Result<EventLine> check_included(const ProvedLine& proved, std::string_view what);
  Status check_bounds();
  Status check_root();
  Status check_earlier_head(const VerifierKey& key, const std::string& note);
  Status enter_window();

  Head head_;
  ExportProof proof_;
  events::LogSealed sealed_;
  std::string_view fingerprints_;
  std::optional<Head> earlier_;
  bool earlier_is_proved_ = false;
  LineChain chain_;
  GapList gaps_;
  std::map<std::string, bool, std::less<>> registered_;
  std::optional<Seq> first_misfit_;
  uint64_t lines_ = 0;
  uint64_t other_project_lines_ = 0;  // Of those.
};

}  // namespace rollcall
