// The one model of health behind /v1/health, `rollcall status` and `rollcall doctor`. It is made of
// closed lists, so it cannot carry anything of a user's. docs/operations.md has the rules.
#pragma once

#include <array>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/base/time.h"
#include "core/json/codec.h"

namespace rollcall::health {

inline constexpr int kSchemaVersion = 1;

BOOST_DEFINE_ENUM_CLASS(State, kHealthy, kDegraded, kUnavailable, kUnknown)
BOOST_DEFINE_ENUM_CLASS(Mode, kEnabled, kDisabled, kNotApplicable, kUnsupported)
BOOST_DEFINE_ENUM_CLASS(Provenance, kObserved, kConfigured, kNotChecked, kStale)

BOOST_DEFINE_ENUM_CLASS(Component, kLog, kDisk, kClock, kProjections, kHttp, kMcp, kAuthentication,
                        kSpool, kProcessChecks, kWake, kSwarm, kFleet, kStamps)

// Causes come before their effects: of several reasons for the overall state, the first is given.
enum class Reason {
  kOk,
  kDaemonDown,
  kDaemonUnresponsive,
  kDiskFull,
  kWriteFailed,
  kLogDamaged,
  kErasureNeedsRoom,
  kIndexNeedsRoom,
  kIndexFailed,
  kErasureFailed,
  kClockBehind,
  kClockJumped,
  kOverloaded,
  kSnapshotFailed,
  kConnectionsFull,
  kTokensExposed,
  kTokensChanged,
  kSpoolBacklog,
  kSpoolUnusable,
  kDeliveryFailed,
  kUnknownTarget,
  kLogForked,
  kNameClash,
  kNatsUnreachable,
  kHostRefused,
  kStampFailed,
  kProbeFailed,
  kProbeStale,
  kNotChecked,
  kDisabled,
  kNotApplicable,
  kUnsupported,
};

struct Meaning {
  std::string_view name;
  State state;  // Of a component that has this reason.
  std::string_view fix;
};

// In the order of Reason.
std::span<const Meaning> reasons();

// What one probe found.
struct Finding {
  Reason reason = Reason::kNotChecked;
  Provenance provenance = Provenance::kNotChecked;
  std::optional<Timestamp> observed_at;

  static Finding observed(Reason reason, Timestamp when) {
    return {reason, Provenance::kObserved, when};
  }
  // For kDisabled, kNotApplicable and kUnsupported.
  static Finding off(Reason reason) { return {reason, Provenance::kConfigured}; }

  Mode mode() const;
  // Unknown, whatever the reason says, unless it was observed.
  State state() const;
};

// A component that is missing has not been checked.
using Findings = std::map<Component, Finding>;

struct Verdict {
  State state;
  Reason reason;
};

// A mode or a provenance is absent only if a later release sent one that this does not know.
struct ComponentReport {
  std::string key;
  std::optional<Mode> mode;
  State state = State::kUnknown;
  std::string reason;
  std::optional<Provenance> provenance;
  std::optional<Timestamp> observed_at;

  static constexpr std::string_view kRequired = "key mode state reason provenance";
};
BOOST_DESCRIBE_STRUCT(ComponentReport, (), (key, mode, state, reason, provenance, observed_at))

struct Report {
  int schema_version = kSchemaVersion;
  Timestamp observed_at;
  std::string version;
  State state = State::kUnknown;
  std::string reason;
  std::vector<ComponentReport> components;

  static constexpr std::string_view kSchemaName = "Health";
  static constexpr std::string_view kRequired =
      "schema_version observed_at version state reason components";
  static constexpr auto kNotes = std::to_array<FieldNote>(
      {{"", "Later releases may add components and values. Show a new value as unknown."}});
};
BOOST_DESCRIBE_STRUCT(Report, (), (schema_version, observed_at, version, state, reason, components))

Verdict overall(const Findings& findings);
Report report(const Findings& findings, Timestamp now);

// A report from any release, with "unknown" for each reason that this one does not know.
Report as_known(Report report);
// Empty if there is nothing to do.
std::string_view fix_for(std::string_view reason);

}  // namespace rollcall::health
