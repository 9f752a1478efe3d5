#include "net/handlers/batch.h"

#include "projections/registry/writes/work.h"

namespace rollcall {
namespace {

struct DraftedBatch {
  Commit named;
  std::vector<GivenEvent> events;
  uint64_t length = 0;  // In the log. A retry finds only the first event, which has the request id.
};

Result<DraftedBatch> draft_batch(const Writer& writer, const Operation& operation, Json args) {
  DraftedBatch batch{writer.scrub(operation, args)};
  batch.events.reserve(at(args, "events").size());
  for (const Json& event : list_at(args, "events")) {
    const std::string& type = text_at(event, "event_type");
    batch.events.push_back(
        {Draft::given(InstanceId(text_at(event, "instance_id")), type, at(event, "event_data")),
         json_as<std::optional<Seq>>(at(event, "expected_seq"))});
    batch.length += is_milestone(type) ? 2 : 1;
  }
  return batch;
}

void commit_batch(Writer& writer, DraftedBatch batch, const Respond& respond) {
  writer.commit_once(
      std::move(batch.named),
      [&] {
        return decide_batch(writer.committer.ahead(), std::move(batch.events), writer.world());
      },
      [respond, length = batch.length](const Result<Written>& written) {
        if (!written) return respond(written.error());
        const uint64_t first = written.value().reply.seq->value;
        respond(dump({{"first_seq", first}, {"seq", first + length - 1}}));
      });
}

}  // namespace

Status handle_batch(Writer& writer, Worker& worker, Call& call) {
  TRY(writer.committer.admits());
  worker.answer(
      {},
      [&writer, &operation = call.operation, args = std::move(call.args)]() mutable {
        return draft_batch(writer, operation, std::move(args));
      },
      [&writer, respond = std::move(call.respond)](Result<DraftedBatch> batch) {
        batch ? commit_batch(writer, std::move(batch).value(), respond) : respond(batch.error());
      });
  return ok();
}

}  // namespace rollcall
