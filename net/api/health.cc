#include "net/api/health.h"

#include <algorithm>

#include "core/base/version.h"

namespace rollcall::health {
namespace {

using enum State;

constexpr auto kMeanings = std::to_array<Meaning>({
    {"ok", kHealthy, ""},
    {"daemon_down", kUnavailable, "Run `rollcall start`."},
    {"daemon_unresponsive", kUnavailable,
     "The daemon is starting, or frozen. If this lasts, read daemon.log in the home, and run "
     "`rollcall restart`."},
    {"disk_full", kUnavailable, "Free some space on the home's disk; writes resume by themselves."},
    {"write_failed", kUnavailable,
     "Check the home's disk. The daemon keeps trying to reopen the log; daemon.log has the error."},
    {"log_damaged", kDegraded,
     "Run `rollcall verify`, then `rollcall stop` and `rollcalld repair`."},
    {"erasure_needs_room", kDegraded,
     "Words that should be erased are still in the files. Free some space on the home's disk; "
     "daemon.log says how much. The erasure goes on by itself."},
    {"index_needs_room", kDegraded,
     "Free some space on the home's disk. Until then `search`, `usage`, `blame`, `recap` and "
     "`import` are refused. Nothing is lost."},
    {"index_failed", kDegraded,
     "daemon.log has the error. Close whatever has the home's index open, and make it writable. "
     "The daemon keeps trying."},
    {"erasure_failed", kDegraded,
     "Words that should be erased are still in the files. daemon.log has the error, and the daemon "
     "keeps trying."},
    {"clock_behind", kDegraded,
     "Set the system's clock. Until it passes the last event, new events keep that event's time."},
    {"clock_jumped", kDegraded,
     "Set the system's clock, or if it is right, run `rollcall restart --accept-clock`. A jump of "
     "under a year is also believed once it has lasted an hour."},
    {"overloaded", kDegraded, "Writes arrive faster than the disk syncs them; send fewer."},
    {"snapshot_failed", kDegraded,
     "Make the home's snapshots folder writable. Nothing is lost, but starts are slower."},
    {"connections_full", kDegraded, "Close idle clients, or raise the limit on open files."},
    {"tokens_exposed", kDegraded,
     "Others can read a token. Delete token and read-token in the home, and run `rollcall "
     "restart`."},
    {"tokens_changed", kDegraded, "A token's file was changed or deleted; run `rollcall restart`."},
    {"spool_backlog", kDegraded, "Hooks' events are waiting; they are read in once writes work."},
    {"spool_unusable", kDegraded,
     "Look at the .unusable files in the home's spool folder, then delete them."},
    {"delivery_failed", kDegraded,
     "`rollcall log --event-type wake_failed` says why. The message waits for the next turn."},
    {"unknown_target", kDegraded,
     "`rollcall swarm` names it. Correct the target, or add it to [[team]] in config.toml."},
    {"log_forked", kUnavailable,
     "This host's stream holds another history, so nothing is shipped; see `rollcall hosts`."},
    {"name_clash", kDegraded,
     "Another daemon ships under this name; give each its own --host-name."},
    {"nats_unreachable", kUnavailable,
     "`rollcall hosts` has the error. Events are safe here, and are shipped once NATS is back."},
    {"host_refused", kDegraded, "`rollcall hosts` names the host, and what was refused."},
    {"stamp_failed", kDegraded,
     "The time-stamping authority gave no stamp; daemon.log says why. Events are recorded, and the "
     "daemon keeps trying."},
    {"probe_failed", kUnknown, "The check itself could not run; daemon.log may say why."},
    {"probe_stale", kUnknown, "It has not answered lately. Look for a hung disk or network."},
    {"not_checked", kUnknown, ""},
    {"disabled", kUnknown, ""},
    {"not_applicable", kUnknown, ""},
    {"unsupported", kUnknown, ""},
});
static_assert(kMeanings.size() == static_cast<size_t>(Reason::kUnsupported) + 1);

const Meaning& meaning_of(Reason reason) { return kMeanings[static_cast<size_t>(reason)]; }

// Without one of these no event can be recorded.
bool is_essential(Component component) {
  return component == Component::kLog || component == Component::kDisk ||
         component == Component::kProjections || component == Component::kHttp;
}

Finding finding_of(const Findings& findings, Component component) {
  const auto found = findings.find(component);
  return found == findings.end() ? Finding() : found->second;
}

int gravity(State state) {
  constexpr std::array kMildestFirst = {kHealthy, kUnknown, kDegraded, kUnavailable};
  return static_cast<int>(std::ranges::find(kMildestFirst, state) - kMildestFirst.begin());
}

Reason reason_shown(const Finding& finding) {
  if (finding.provenance == Provenance::kObserved || finding.mode() != Mode::kEnabled)
    return finding.reason;
  return finding.provenance == Provenance::kStale ? Reason::kProbeStale : Reason::kNotChecked;
}

void keep_if_known(std::string& reason) {
  if (std::ranges::count(kMeanings, reason, &Meaning::name) == 0) reason = "unknown";
}

}  // namespace

std::span<const Meaning> reasons() { return kMeanings; }

Mode Finding::mode() const {
  if (reason == Reason::kDisabled) return Mode::kDisabled;
  if (reason == Reason::kNotApplicable) return Mode::kNotApplicable;
  return reason == Reason::kUnsupported ? Mode::kUnsupported : Mode::kEnabled;
}

State Finding::state() const { return meaning_of(reason_shown(*this)).state; }

Verdict overall(const Findings& findings) {
  Verdict worst{kHealthy, Reason::kOk};
  for (size_t i = 0; i < names_of<Component>().size(); ++i) {
    const auto component = static_cast<Component>(i);
    const Finding finding = finding_of(findings, component);
    if (finding.mode() != Mode::kEnabled) continue;
    Verdict one{finding.state(), reason_shown(finding)};
    if (one.state == kUnavailable && !is_essential(component)) one.state = kDegraded;
    if (one.state == worst.state ? one.reason < worst.reason
                                 : gravity(one.state) > gravity(worst.state)) {
      worst = one;
    }
  }
  return worst;
}

Report report(const Findings& findings, Timestamp now) {
  const Verdict verdict = overall(findings);
  Report all{.observed_at = now,
             .version = std::string(version()),
             .state = verdict.state,
             .reason = std::string(meaning_of(verdict.reason).name)};
  const std::vector<std::string>& keys = names_of<Component>();
  for (size_t i = 0; i < keys.size(); ++i) {
    const Finding finding = finding_of(findings, static_cast<Component>(i));
    all.components.push_back({keys[i], finding.mode(), finding.state(),
                              std::string(meaning_of(reason_shown(finding)).name),
                              finding.provenance, finding.observed_at});
  }
  return all;
}

Report as_known(Report report) {
  keep_if_known(report.reason);
  for (ComponentReport& component : report.components) keep_if_known(component.reason);
  return report;
}

std::string_view fix_for(std::string_view reason) {
  const auto* const found = std::ranges::find(kMeanings, reason, &Meaning::name);
  return found == kMeanings.end() ? "" : found->fix;
}

}  // namespace rollcall::health
