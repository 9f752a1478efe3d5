#include "net/handlers/proofs.h"

#include "core/audit/erasure.h"
#include "net/api/replies/audit.h"
#include "net/handlers/backup.h"

namespace rollcall {
namespace {

Result<uint64_t> count_up_to(std::optional<uint64_t> asked, const char* name, uint64_t most,
                             std::string_view what_most_is) {
  const uint64_t count = asked.value_or(most);
  if (count <= most) return count;
  return invalid("'{}' is {}, but {} is {}", name, count, what_most_is, most).with("field", name);
}

Result<std::string> inclusion_reply(const Log& log, const api::ProofRequest& request) {
  const uint64_t size = TRY(count_up_to(request.size, "size", log.last().value, "the log's size"));
  const uint64_t seq = TRY(count_up_to(request.seq, "seq", size, "'size'"));
  const merkle::Proof proof = TRY(merkle::prove_inclusion(seq - 1, size, log.nodes()));
  return encode(api::ProofReply{merkle::to_texts(proof), size});
}

Result<std::string> consistency_reply(const Log& log, const api::ProofRequest& request) {
  const uint64_t size = TRY(count_up_to(request.size, "size", log.last().value, "the log's size"));
  const uint64_t old_size = TRY(count_up_to(request.old_size, "old_size", size, "'size'"));
  const merkle::Proof proof = TRY(merkle::prove_consistency(old_size, size, log.nodes()));
  return encode(api::ProofReply{merkle::to_texts(proof), size});
}

}  // namespace

Result<std::string> sign_head(const Log& log, const SigningKey& key, Seq last) {
  return key.sign(last.value, TRY(merkle::root_of(last.value, log.nodes())));
}

Status Proofs::handle_head(const api::ProofRequest& request, const Call& call) const {
  if (const FollowedHost* other = TRY(hosts.followed_named(request.host)))
    return call.answer(other->head);
  committer.mark([this, respond = call.respond](const Result<Seq>& marked) {
    workers.reader.answer(
        {}, [*this, marked] { return sign_head(hosts.own->log(), key, marked.value()); }, respond);
  });
  return ok();
}

Status Proofs::handle_key(const api::ProofRequest& request, const Call& call) const {
  const FollowedHost* other = TRY(hosts.followed_named(request.host));
  return call.answer((other ? other->key : key.verifier().text()) + "\n");
}

Status Proofs::handle_inclusion(const api::ProofRequest& request, const Call& call) const {
  const std::shared_ptr<Ledger> ledger = TRY(hosts.ledger_of(request.host));
  workers.reader.answer(
      call.caller.left, [=] { return inclusion_reply(ledger->log(), request); }, call.respond);
  return ok();
}

Status Proofs::handle_consistency(const api::ProofRequest& request, const Call& call) const {
  const std::shared_ptr<Ledger> ledger = TRY(hosts.ledger_of(request.host));
  workers.reader.answer(
      call.caller.left, [=] { return consistency_reply(ledger->log(), request); }, call.respond);
  return ok();
}

Status Proofs::handle_backup(const Home& home, const api::BackupRequest& request,
                             const Call& call) const {
  committer.mark([this, &home, backup = Home(request.dir), left = call.caller.left,
                  respond = call.respond](const Result<Seq>& marked) {
    workers.backups.answer(
        left, [=, *this] { return write_backup(home, *hosts.own, key, backup, marked.value()); },
        respond);
  });
  return ok();
}

}  // namespace rollcall
