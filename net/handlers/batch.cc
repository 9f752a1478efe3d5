#include "net/handlers/batch.h"

#include "net/api/replies/write.h"
#include "projections/registry/writes/work.h"

namespace rollcall {
namespace {

struct DraftedBatch {
  PendingWrite write;
  uint64_t length = 0;  // In the log. A retry finds only the first event, which has the request id.
};

Result<DraftedBatch> draft_batch(const WritePath& writes, const Operation& operation,
                                 const Arguments& args) {
  BatchRequest request;
  const GivenBlanks blanks = TRY(read_request(operation.arguments, args, {}, &request));
  DraftedBatch batch{writes.prepare(request, operation, blanks)};
  std::vector<GivenEvent> events;
  events.reserve(request.events.size());
  for (const OwnEvent& event : request.events) {
    events.push_back(GivenEvent::of(event));
    batch.length += is_milestone(event.event_type) ? 2 : 1;
  }
  // It asks for no terminal, so it is decided only once.
  batch.write.decide = [events = std::move(events)](const Registry& registry,
                                                    const World& world) mutable {
    return decide_batch(registry, std::move(events), world);
  };
  return batch;
}

void commit_batch(WritePath& writes, DraftedBatch batch, const Respond& respond) {
  batch.write.then = [respond, length = batch.length](const Result<Written>& written) {
    if (!written) return respond(written.error());
    const Seq first = *written.value().reply.seq;
    respond(encode(api::BatchReply{first, {first.value + length - 1}}));
  };
  writes.queue.submit(std::move(batch.write));
}

}  // namespace

Status handle_batch(WritePath& writes, Worker& worker, Call& call) {
  TRY(writes.committer.admits());
  worker.answer(
      {},
      [&writes, &operation = call.operation, body = std::string(call.args.body),
       others = std::move(call.args.others)] {
        return draft_batch(writes, operation, {body, others});
      },
      [&writes, respond = std::move(call.respond)](Result<DraftedBatch> batch) {
        if (!batch) return respond(batch.error());
        commit_batch(writes, std::move(batch).value(), respond);
      });
  return ok();
}

}  // namespace rollcall
