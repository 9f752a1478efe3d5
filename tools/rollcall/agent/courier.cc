#include "tools/rollcall/agent/courier.h"

#include <thread>

#include <fcntl.h>
#include <sys/file.h>

#include "core/home/spool.h"
#include "core/os/spawn.h"
#include "net/api/operations/report.h"

namespace rollcall {
namespace {

constexpr Duration kCourierPause(200);
constexpr std::chrono::hours kCourierPatience(1);

Descriptor take_couriers_turn(const Home& home) {
  Descriptor folder(open(home.spool().c_str(), O_RDONLY | O_CLOEXEC));
  return flock(folder.get(), LOCK_EX | LOCK_NB) == 0 ? std::move(folder) : Descriptor();
}

class Courier {
 public:
  explicit Courier(Invocation& invocation) : daemon_(invocation.daemon), spool_(invocation.home) {
    daemon_.prefer_minimal_replies();
  }

  // False if some has to wait.
  bool deliver_all() {
    return std::ranges::all_of(spool_.names(),
                               [&](const std::string& name) { return deliver(name); });
  }

  // A guest cannot add a gap to the log, so this goes to the conversation that was sent last.
  void tell_of_losses() {
    if (last_.name.empty()) return;
    for (const events::LogGap& gap : spool_.freeze_losses()) {
      Report report;
      report.kind = Report::Kind::kEvent;
      report.harness = last_;
      report.event_type = "reports_lost";
      report.event_data = as_json(gap);
      report.occurred_at = wall_time();
      if (!daemon_.call(api::report(), report)) return;
    }
    spool_.forget_losses();
  }

 private:
  bool deliver(const std::string& name) {
    Result<Spool::Entry> entry = spool_.read(name);
    while (entry) {
      Json& report = entry.value().report;
      const Result<std::string> reply = daemon_.call("report", report);
      // A conflict means that the hook's own try got through.
      if (reply || reply.error().code == Code::kRequestConflict) {
        last_ = json_as<HarnessFacts>(at(report, "harness"));
        spool_.remove(name);
        return true;
      }
      if (http_status(reply.error().code) == 503) return false;
      if (!drop_refused_field(report, reply.error())) break;
    }
    spool_.set_aside(name);
    std::ignore = spool_.count_loss(Spool::Loss::kRefused);
    return true;
  }

  DaemonLink& daemon_;
  const Spool spool_;
  HarnessFacts last_;
};

}  // namespace

Status start_courier(const Home& home) {
  if (!take_couriers_turn(home)) return ok();
  TRY(spawn({{own_program(), "hook", "--deliver", "--home", home.root()},
             clean_environment(),
             -1,
             -1,
             -1,
             true}));
  return ok();
}

Result<int> run_courier(Invocation& invocation) {
  if (!invocation.home.is_guest())
    return bad_usage("--deliver is for a sandbox with ROLLCALL_GUEST");
  Courier courier(invocation);
  // A hook may have added a report, and seen the turn taken, just before it was given up.
  for (const Deadline deadline = deadline_in(kCourierPatience);
       !Spool(invocation.home).is_empty();) {
    const Descriptor turn = take_couriers_turn(invocation.home);
    // The other may be a hook that only looks, but that one then starts a courier.
    if (!turn) return 0;
    while (!courier.deliver_all()) {
      if (has_passed(deadline))
        return fail(Code::kUnavailable, "The host's daemon does not answer");
      std::this_thread::sleep_for(kCourierPause);
    }
    courier.tell_of_losses();
  }
  return 0;
}

}  // namespace rollcall
