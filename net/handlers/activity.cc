#include "net/handlers/activity.h"

#include <algorithm>

#include "projections/brief/activity.h"

namespace rollcall {
namespace {

using Replays =
    std::vector<std::pair<std::string, std::shared_ptr<Replay>>>;  // With each host's name.

Result<Replays> open_replays(const Hosts& hosts, EventQuery query, Timestamp now) {
  query.exclude_event_type = events::Heartbeat::kType;
  query.exclude_imported = query.instance_id.empty();
  if (!names_all_hosts(query.host)) {
    const std::shared_ptr<Replay> replay = TRY(Replay::open(hosts, query, now, false));
    return Replays{{query.host.empty() ? hosts.config.host_name : query.host, replay}};
  }
  std::vector<std::string> names = {hosts.config.host_name};
  for (const auto& [folded, host] : hosts.followed) {
    if (host.ledger && !host.head.empty()) names.push_back(host.name);
  }
  Replays replays;
  for (const std::string& name : names) {
    query.host = name;
    const Result<std::shared_ptr<Replay>> replay = Replay::open(hosts, query, now, false);
    if (replay) replays.emplace_back(name, replay.value());
    // An instance need be on only one of them.
    if (!replay &&
        (replay.error().code != Code::kNotFound || (replays.empty() && name == names.back())))
      return replay.error();
  }
  return replays;
}

Result<std::string> activity_reply(const Replays& replays, const std::string& file) {
  ActivityReply reply;
  for (const auto& [host, replay] : replays) {
    const Ledger& ledger = replay->ledger();
    Activity activity(file, [&](const InstanceId& id) { return ledger.project_of(id); });
    const Replay& whole = *replay;
    TRY(activity.read([&](const Activity::Visit& visit) { return Replay(whole).for_each(visit); }));
    ActivityReply own = activity.reply();
    reply.note = own.note;
    reply.truncated |= own.truncated;
    for (InstanceActivity& digest : own.instances)
      reply.instances.emplace_back(std::move(digest)).host = host;
  }
  std::ranges::stable_sort(reply.instances, std::greater(), &InstanceActivity::last_time);
  return encode(reply);
}

}  // namespace

Status handle_activity(const Hosts& hosts, Worker& chores, const EventQuery& query,
                       const Call& call) {
  const Replays replays = TRY(open_replays(hosts, query, call.now));
  chores.answer(
      call.caller.left, [=] { return activity_reply(replays, query.file); }, call.respond);
  return ok();
}

}  // namespace rollcall
