#include "tools/rollcall/commands/resume/choice.h"

#include <algorithm>
#include <thread>

#include "core/events/event.h"
#include "core/harness/harness.h"
#include "net/api/operations/query_events.h"
#include "projections/registry/list_reply.h"
#include "tools/rollcall/cli/command.h"

namespace rollcall {
namespace {

// How long agents that have just lost their terminal are given to exit.
constexpr std::chrono::seconds kExitPatience(6);

// `tmux kill-server` returns before the server has closed its panes, let alone ended.
constexpr Duration kSettling(1000);

struct Shutdown {
  Timestamp from;
  Timestamp to;
};

struct WholeScope : ResumeScope {
  int64_t limit = INT32_MAX;
};
BOOST_DESCRIBE_STRUCT(WholeScope, (ResumeScope), (limit))

struct EventMoment {
  Seq seq;
  std::optional<Timestamp> time;  // Absent if there is no such event.
};
BOOST_DESCRIBE_STRUCT(EventMoment, (), (seq, time))

// When the daemon last went away. Where an ending is not known, only this nearness tells a
// shutdown's victims from those that were quit. Goodbyes that came too late for the daemon are
// logged just after its next start.
Result<Shutdown> last_shutdown(DaemonLink& daemon) {
  const auto newest = [&](EventQuery query) {
    query.order = "desc";
    query.limit = 1;
    return daemon.ask<EventMoment>(api::query_events(), query);
  };
  const EventMoment start = TRY(newest({.event_type = std::string(events::LogStarted::kType)}));
  const EventMoment end = TRY(newest({.before = start.seq}));
  if (!start.time || !end.time) return Shutdown{};
  return Shutdown{*end.time - std::chrono::seconds(90), *start.time + std::chrono::seconds(2)};
}

bool may_be_lost(const InstanceReply& instance, const Shutdown& shutdown) {
  if (instance.ending != Ending::kUnknown) return is_loss(instance.ending);
  if (instance.status != InstanceStatus::kClosed) return true;
  const std::string& reason = instance.close_reason;
  return (reason == "other" || reason == "exit" || reason == reasons::kBridgeEnded) &&
         instance.closed_at >= shutdown.from && instance.closed_at <= shutdown.to;
}

bool is_unjudged(const InstanceReply& instance) {
  return instance.terminal && instance.ending == Ending::kUnknown;
}

class Chooser {
 public:
  Chooser(DaemonLink& daemon, const ResumeScope& scope, const ResumeArguments& arguments)
      : daemon_(daemon), scope_(scope), arguments_(arguments) {}

  Result<Choice> choose() && {
    const InstanceList list = TRY(settled_list());
    // This daemon's shutdown tells nothing of another host's agents.
    if (!scope_.host) shutdown_ = TRY(last_shutdown(daemon_));
    const Deadline exited = deadline_in(kExitPatience);
    for (const InstanceReply& instance : list.instances) {
      // A sub-agent comes back with its parent, if at all.
      if (!instance.agent_id.empty() || instance.imported || !find_harness(instance.harness.name))
        continue;
      const auto left = std::chrono::ceil<Duration>(exited - std::chrono::steady_clock::now());
      daemon_.set_patience(std::max<Duration>(left, std::chrono::seconds(2)));
      consider(instance);
    }
    daemon_.set_patience(DaemonLink::kUsualPatience);
    return std::move(choice_);
  }

 private:
  Result<InstanceList> settled_list() {
    const Json query = as_json(WholeScope{scope_});
    for (const Deadline settled = deadline_in(kSettling);;
         std::this_thread::sleep_for(kSettling / 10)) {
      InstanceList list = TRY(daemon_.ask<InstanceList>("list_instances", query));
      if (scope_.as_of || has_passed(settled) ||
          std::ranges::none_of(list.instances, is_unjudged)) {
        return list;
      }
    }
  }

  // The list may be a moment behind, so the daemon is asked about each whose ending it lacks.
  void consider(const InstanceReply& listed) {
    const bool closed = listed.status == InstanceStatus::kClosed;
    if (scope_.as_of && (closed || listed.alive == false)) return;
    if (listed.one_shot && listed.ending != Ending::kUnknown) return pass_over(listed);
    if (!may_be_lost(listed, shutdown_) && !is_unjudged(listed)) return pass_over(listed);
    if (scope_.host && !scope_.as_of && listed.status == InstanceStatus::kActive)
      return leave_out(listed, "still_open");

    Result<ResumeReply> preview =
        ask_to_resume(daemon_, {.instance_id_hint = listed.instance_id.text(),
                                .harness = arguments_.harness,
                                .dry_run = true,
                                .unsandboxed = arguments_.unsandboxed});
    if (!preview && preview.error().code == Code::kInstanceAlive) {
      leave_out(listed, "still_open");
    } else if (!preview) {
      choice_.failures.push_back(preview.error());
    } else if (!listed.one_shot &&
               (scope_.as_of || may_be_lost(preview.value().instance, shutdown_))) {
      choice_.previews.push_back(std::move(preview).value());
    } else {
      pass_over(preview.value().instance);
    }
  }

  void pass_over(const InstanceReply& instance) {
    const std::string& reason = instance.close_reason;
    const Timestamp yesterday = wall_time() - std::chrono::days(1);
    // These went on under another id.
    if (reason == reasons::kReplaced || reason == reasons::kClear ||
        instance.closed_at.value_or(instance.last_heartbeat) < yesterday) {
      return;
    }
    if (instance.one_shot && (instance.cut_short || is_loss(instance.ending)))
      return leave_out(instance, "cut_short");
    leave_out(instance, instance.ending == Ending::kUnknown ? "closed" : name_of(instance.ending));
  }

  void leave_out(const InstanceReply& instance, std::string_view reason) {
    choice_.left_out.push_back({instance.instance_id.text(), std::string(reason)});
  }

  DaemonLink& daemon_;
  const ResumeScope& scope_;
  const ResumeArguments& arguments_;
  Shutdown shutdown_;
  Choice choice_;
};

}  // namespace

Result<Choice> choose_lost(DaemonLink& daemon, const ResumeScope& scope,
                           const ResumeArguments& arguments) {
  return Chooser(daemon, scope, arguments).choose();
}

}  // namespace rollcall
