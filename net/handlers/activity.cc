#include "net/handlers/activity.h"

#include <algorithm>

#include "net/engine/fleet_view.h"
#include "net/handlers/replay.h"
#include "projections/brief/activity.h"

namespace rollcall {
namespace {

using Replays =
    std::vector<std::pair<std::string, std::shared_ptr<Replay>>>;  // With each host's name.

Result<Replays> open_replays(Context& context, Json args) {
  args["exclude_event_type"] = events::kHeartbeat;
  if (!asks_for_all_hosts(args)) {
    const std::shared_ptr<Replay> replay = TRY(Replay::open(context, args, false));
    return Replays{{has(args, "host") ? text_at(args, "host") : context.config.host_name, replay}};
  }
  std::vector<std::string> names = {context.config.host_name};
  for (const auto& [folded, host] : context.followed) {
    if (host.ledger && !host.head.empty()) names.push_back(host.name);
  }
  Replays replays;
  for (const std::string& name : names) {
    args["host"] = name;
    const Result<std::shared_ptr<Replay>> replay = Replay::open(context, args, false);
    if (replay) replays.emplace_back(name, replay.value());
    // An instance need be on only one of them.
    if (!replay &&
        (replay.error().code != Code::kNotFound || (replays.empty() && name == names.back())))
      return replay.error();
  }
  return replays;
}

Result<std::string> activity_reply(const Replays& replays, const std::string& file) {
  Json reply;
  Json::array_t instances;
  for (const auto& [host, replay] : replays) {
    const Ledger& ledger = replay->ledger();
    Activity activity(file, [&](const InstanceId& id) { return ledger.project_of(id); });
    TRY(replay->for_each([&](const EventLine& event) { activity.add(event); }));
    reply.update(activity.to_json());
    for (Json& digest : reply["instances"])
      instances.emplace_back(std::move(digest))["host"] = host;
  }
  std::ranges::stable_sort(instances, std::greater(),
                           [](const Json& digest) { return text_at(digest, "last_time"); });
  reply["instances"] = std::move(instances);
  return dump(reply);
}

}  // namespace

void handle_activity(Context& context, Request request) {
  const Result<Replays> replays = open_replays(context, request.args);
  if (!replays) return request.respond(replays.error());
  context.chores.run(
      [replays = replays.value(), file = text_at(request.args, "file")] {
        return activity_reply(replays, file);
      },
      std::move(request.respond));
}

}  // namespace rollcall
