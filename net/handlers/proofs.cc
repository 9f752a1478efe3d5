#include "net/handlers/proofs.h"

#include "core/audit/erasure.h"
#include "eventlog/copy.h"
#include "net/api/replies/audit.h"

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

Result<std::string> write_backup(const Home& home, const Ledger& ledger, const SigningKey& key,
                                 const Home& backup, Seq last) {
  std::error_code absent;
  if (!backup.root().is_absolute())
    return invalid("'dir' must be an absolute path").with("field", "dir");
  if (is_present(backup.root()) && !std::filesystem::is_empty(backup.root(), absent)) {
    return invalid("{} is not empty; name a new folder", backup.root().string())
        .with("field", "dir");
  }
  TRY(backup.prepare());
  const std::string head = TRY(sign_head(ledger.log(), key, last));
  {
    const std::unique_ptr<Log> copy = TRY(Log::open({backup.log(), backup.head_mark()}));
    TRY(copy_events(ledger.log(), *copy, last, [&](Seq) { return !ledger.is_closing(); }));
    if (TRY(sign_head(*copy, key, last)) != head) {
      return damage("its events do not have its stored root");
    }
  }
  // It may have both the words, and erased lines without their log_erased.
  if (ledger.log().last_erasure() > last) {
    std::filesystem::remove_all(backup.log());
    remove_quietly(backup.head_mark());
    return erased_meanwhile();
  }
  // The head before the key: it is what stops a daemon from being run on the backup itself.
  TRY(write_file(backup.backup_head(), head));
  TRY(write_file(backup.signing_key(), key.text() + "\n"));
  if (const Result<std::string> config = read_file(home.config()))
    TRY(write_file(backup.config(), config.value()));
  return encode(api::BackupReply{backup.root(), last.value, head});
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
  committer.mark(
      [this, &home, backup = Home(request.dir), respond = call.respond](const Result<Seq>& marked) {
        workers.backups.answer(
            {}, [=, *this] { return write_backup(home, *hosts.own, key, backup, marked.value()); },
            respond);
      });
  return ok();
}

}  // namespace rollcall
