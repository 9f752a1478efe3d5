#include "net/handlers/erase.h"

#include "core/base/text.h"
#include "net/api/replies/erasure.h"
#include "projections/registry/listing.h"

namespace rollcall {
namespace {

constexpr size_t kExamples = 10;
constexpr size_t kTranscriptsNamed = 20;

// Not by words of its title, as a read may: that could erase another than was meant.
Result<InstanceId> instance_named(const Ledger& ledger, std::string_view typed, Timestamp now) {
  if (const auto id = InstanceId::parse(typed); id && ledger.log().mentions(*id)) return *id;
  return TRY(only_match(matching_id(ledger.state().registry, typed), typed, now))->id;
}

Result<ErasureFilter> filter_in(const api::EraseRequest& request, const Ledger& ledger,
                                Timestamp now) {
  for (const auto& [name, text] : {std::pair("instance_id", request.instance_id),
                                   {"contains", request.contains},
                                   {"project", request.project}}) {
    if (text && SoughtText(*text).empty())
      return invalid("'{}' is empty; give it a value, or leave it out", name).with("field", name);
  }
  if (!request.instance_id && !request.contains && !request.project && !request.until &&
      !request.seq) {
    return invalid("Say what to erase: give instance_id, contains, project, until or seq");
  }
  if (request.contains && SoughtText(*request.contains).is_in(request.reason)) {
    return invalid("'reason' holds the text to erase, and would keep it in the log for good")
        .with("field", "reason");
  }
  const std::string named = request.seq ? TRY(ledger.log().read(*request.seq)) : "";
  if (EventLine::parse(named).value_or(EventLine()).is_about_the_log()) {
    return invalid("Event {} is about the log itself, and cannot be erased", request.seq->value)
        .with("field", "seq");
  }
  ErasureFilter filter{{},
                       request.contains.value_or(""),
                       std::string(trim(request.project.value_or(""))),
                       request.until,
                       request.seq};
  if (request.instance_id)
    filter.instance_id = TRY(instance_named(ledger, trim(*request.instance_id), now));
  return filter;
}

std::vector<api::OutOfReach> out_of_reach(const Home& home, const Selection& selection) {
  std::vector<std::string> transcripts = selection.transcripts();
  transcripts.resize(std::min(transcripts.size(), kTranscriptsNamed));
  std::vector<std::string> repairs;
  std::error_code unlisted;
  for (const auto& entry : std::filesystem::directory_iterator(home.root(), unlisted)) {
    if (entry.path().filename().string().starts_with("damaged-")) repairs.push_back(entry.path());
  }
  return {{"Backups and exports that were made earlier"},
          {"What a repair set aside", repairs},
          {"What another host recorded, also after a takeover, and its copy here: erase there"},
          {"NATS and followers, until this host has shipped the erasure: see `rollcall hosts`"},
          {"Copies on followers that run the first release, or of this log before a restore"},
          {"The harnesses' own transcripts, and what a running agent says again", transcripts}};
}

api::ErasureReply erasure_reply(const Home& home, const Selection& selection, uint64_t count) {
  api::ErasureReply reply{.erased = count, .instances = selection.instances.size()};
  for (const auto& [field, events] : selection.kept) reply.kept.push_back({field, events});
  reply.out_of_reach = out_of_reach(home, selection);
  return reply;
}

Result<std::string> rehearse(const Home& home, const Ledger& ledger, const ErasureFilter& filter) {
  const Selection selection = TRY(select_events(ledger, filter));
  api::ErasureReply reply = erasure_reply(home, selection, selection.seqs.size());
  reply.dry_run = true;
  std::vector<EventRecord>& examples = reply.examples.emplace();
  for (const Seq seq : std::span(selection.seqs).first(std::min(selection.seqs.size(), kExamples)))
    examples.push_back(record_of(TRY(ledger.log().read(seq))));
  return encode(reply);
}

}  // namespace

Status handle_erase(const Home& home, WritePath& writes, Eraser& eraser, Worker& chores,
                    const api::EraseRequest& request, const Call& call) {
  const Ledger& ledger = writes.ledger;
  const ErasureFilter filter = TRY(filter_in(request, ledger, call.now));
  if (request.dry_run) {
    // Or it would say that words are erased which are not yet.
    if (const std::optional<Error> unfinished = eraser.unfinished()) return *unfinished;
    writes.queue.after_sync([&, filter, respond = call.respond](const Result<Seq>&) {
      chores.answer({}, [&, filter] { return rehearse(home, ledger, filter); }, respond);
    });
    return ok();
  }
  return eraser.erase(filter, writes.gate.pass_text(request.reason, limits::kLineChars),
                      [&home, respond = call.respond](const Result<Eraser::Outcome>& outcome) {
                        if (!outcome) return respond(outcome.error());
                        const auto& [selection, erased, seq] = outcome.value();
                        api::ErasureReply reply = erasure_reply(home, selection, erased);
                        reply.seq = seq;
                        respond(encode(reply));
                      });
}

}  // namespace rollcall
