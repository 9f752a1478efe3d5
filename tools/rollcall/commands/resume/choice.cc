#include "tools/rollcall/commands/resume/choice.h"

#include <algorithm>
#include <thread>

#include "core/events/event.h"
#include "core/harness/harness.h"
#include "projections/registry/instance.h"
#include "tools/rollcall/cli/command.h"

namespace rollcall {
namespace {

// How long agents that have just lost their terminal are given to exit.
constexpr std::chrono::seconds kExitPatience(6);

// `tmux kill-server` returns before the server has closed its panes, let alone ended.
constexpr Duration kSettling(1000);

struct Shutdown {
  std::string from;
  std::string to;
};

// When the daemon last went away. Where an ending is not known, only this nearness tells a
// shutdown's victims from those that were quit. Goodbyes that came too late for the daemon are
// logged just after its next start.
Result<Shutdown> last_shutdown(DaemonLink& daemon) {
  const auto newest = [&](Json query) -> Result<Json> {
    query.update({{"order", "desc"}, {"limit", 1}});
    return daemon.call_for_json("query_events", query);
  };
  const Json start = TRY(newest({{"event_type", events::LogStarted::kType}}));
  const auto ended = read_time(text_at(TRY(newest({{"before", at(start, "seq")}})), "time"));
  if (!ended) return Shutdown{};
  return Shutdown{format_time(*ended - std::chrono::seconds(90)),
                  format_time(*read_time(text_at(start, "time")) + std::chrono::seconds(2))};
}

bool may_be_lost(const Json& instance, const Shutdown& shutdown) {
  if (has(instance, "ending"))
    return is_loss(enum_named<Ending>(text_at(instance, "ending")).value_or(Ending::kUnknown));
  if (text_at(instance, "status") != "closed") return true;
  const std::string& reason = text_at(instance, "close_reason");
  const std::string& closed_at = text_at(instance, "closed_at");
  return (reason == "other" || reason == "exit" || reason == reasons::kBridgeEnded) &&
         closed_at >= shutdown.from && closed_at <= shutdown.to;
}

bool is_unjudged(const Json& instance) {
  return has(instance, "terminal") && !has(instance, "ending");
}

class Chooser {
 public:
  Chooser(DaemonLink& daemon, const Json& args) : daemon_(daemon), args_(args) {}

  Result<Choice> choose() && {
    const Json list = TRY(settled_list());
    // This daemon's shutdown tells nothing of another host's agents.
    if (!has(args_, "host")) shutdown_ = TRY(last_shutdown(daemon_));
    const Deadline exited = deadline_in(kExitPatience);
    for (const Json& instance : list_at(list, "instances")) {
      // A sub-agent comes back with its parent, if at all.
      if (has(instance, "agent_id") || flag_at(instance, "imported") ||
          !find_harness(text_at(at(instance, "harness"), "name")))
        continue;
      const auto left = std::chrono::ceil<Duration>(exited - std::chrono::steady_clock::now());
      daemon_.set_patience(std::max<Duration>(left, std::chrono::seconds(2)));
      consider(instance);
    }
    daemon_.set_patience(DaemonLink::kUsualPatience);
    return std::move(choice_);
  }

 private:
  Result<Json> settled_list() {
    Json query = pick(args_, {"as_of", "project", "host"});
    query["limit"] = INT32_MAX;
    for (const Deadline settled = deadline_in(kSettling);;
         std::this_thread::sleep_for(kSettling / 10)) {
      Json list = TRY(daemon_.call_for_json("list_instances", query));
      if (has(args_, "as_of") || has_passed(settled) ||
          std::ranges::none_of(list_at(list, "instances"), is_unjudged)) {
        return list;
      }
    }
  }

  // The list may be a moment behind, so the daemon is asked about each whose ending it lacks.
  void consider(const Json& listed) {
    const bool closed = text_at(listed, "status") == "closed";
    if (has(args_, "as_of") && (closed || at(listed, "alive") == false)) return;
    if (!may_be_lost(listed, shutdown_) && !is_unjudged(listed)) return pass_over(listed);
    if (has(args_, "host") && !has(args_, "as_of") && text_at(listed, "status") == "active")
      return leave_out(listed, "still_open");

    Json dry_run = pick(args_, {"harness"});
    dry_run.update({{"instance_id_hint", at(listed, "instance_id")}, {"dry_run", true}});
    Result<Json> preview = daemon_.call_for_json("resume_instance", dry_run);
    if (!preview && preview.error().code == Code::kInstanceAlive) {
      leave_out(listed, "still_open");
    } else if (!preview) {
      choice_.failures.push_back(preview.error());
    } else if (has(args_, "as_of") || may_be_lost(at(preview.value(), "instance"), shutdown_)) {
      choice_.previews.push_back(std::move(preview).value());
    } else {
      pass_over(at(preview.value(), "instance"));
    }
  }

  void pass_over(const Json& instance) {
    const std::string& reason = text_at(instance, "close_reason");
    const std::string yesterday = format_time(wall_time() - std::chrono::days(1));
    // These went on under another id.
    if (reason == reasons::kReplaced || reason == reasons::kClear ||
        text_at(instance, has(instance, "closed_at") ? "closed_at" : "last_heartbeat") <
            yesterday) {
      return;
    }
    leave_out(instance, has(instance, "ending") ? text_at(instance, "ending") : "closed");
  }

  void leave_out(const Json& instance, const std::string& reason) {
    choice_.left_out.push_back({text_at(instance, "instance_id"), reason});
  }

  DaemonLink& daemon_;
  const Json& args_;
  Shutdown shutdown_;
  Choice choice_;
};

}  // namespace

Result<Choice> choose_lost(DaemonLink& daemon, const Json& args) {
  return Chooser(daemon, args).choose();
}

}  // namespace rollcall
