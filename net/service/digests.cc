#include "net/service/digests.h"

#include "net/service/replay.h"
#include "projections/activity.h"

namespace rollcall {

void handle_activity(Context& context, Request request) {
  request.args["exclude_event_type"] = events::kHeartbeat;
  const Result<std::shared_ptr<Replay>> replay = Replay::open(context, request.args, false);
  if (!replay) return request.respond(replay.error());
  context.chores.run(
      [replay = replay.value(), file = text_at(request.args, "file")]() -> Result<std::string> {
        Activity activity(file,
                          [&](const InstanceId& id) { return replay->ledger().project_of(id); });
        TRY(replay->for_each([&](const Event& event) { activity.add(event); }));
        return dump(activity.to_json());
      },
      std::move(request.respond));
}

}  // namespace rollcall
