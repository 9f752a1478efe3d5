// The one model of health behind /v1/health, `rollcall status` and `rollcall doctor`. It is made of
// closed lists, so it cannot carry anything of a user's. docs/operations.md has the rules.
#pragma once

#include <array>
#include <map>
#include <optional>
#include <span>
#include <string_view>

#include "core/base/time.h"
#include "core/json/json.h"

namespace rollcall::health {

inline constexpr int kSchemaVersion = 1;

enum class State { kHealthy, kDegraded, kUnavailable, kUnknown };
enum class Mode { kEnabled, kDisabled, kNotApplicable, kUnsupported };
enum class Provenance { kObserved, kConfigured, kNotChecked, kStale };

enum class Component {
  kLog,
  kDisk,
  kClock,
  kProjections,
  kHttp,
  kMcp,
  kAuthentication,
  kSpool,
  kProcessChecks,
  kWake,
  kSwarm,
  kFleet,
};

inline constexpr auto kStates =
    std::to_array<std::string_view>({"healthy", "degraded", "unavailable", "unknown"});
inline constexpr auto kModes =
    std::to_array<std::string_view>({"enabled", "disabled", "not_applicable", "unsupported"});
inline constexpr auto kProvenances =
    std::to_array<std::string_view>({"observed", "configured", "not_checked", "stale"});
inline constexpr auto kComponents = std::to_array<std::string_view>(
    {"log", "disk", "clock", "projections", "http", "mcp", "authentication", "spool",
     "process_checks", "wake", "swarm", "fleet"});

// Causes come before their effects: of several reasons for the overall state, the first is given.
enum class Reason {
  kOk,
  kDaemonDown,
  kDaemonUnresponsive,
  kDiskFull,
  kWriteFailed,
  kLogDamaged,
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

Verdict overall(const Findings& findings);
Json report(const Findings& findings, Timestamp now);

// A report from any release, with "unknown" for each value that this one does not know.
Json as_known(Json report);
// Empty if there is nothing to do.
std::string_view fix_for(std::string_view reason);

}  // namespace rollcall::health
