#include "net/handlers/proofs.h"

#include "core/audit/export.h"
#include "eventlog/copy.h"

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
  return dump({{"hashes", merkle::to_json(proof)}, {"size", size}});
}

Result<std::string> consistency_reply(const Log& log, const api::ProofRequest& request) {
  const uint64_t size = TRY(count_up_to(request.size, "size", log.last().value, "the log's size"));
  const uint64_t old_size = TRY(count_up_to(request.old_size, "old_size", size, "'size'"));
  const merkle::Proof proof = TRY(merkle::prove_consistency(old_size, size, log.nodes()));
  return dump({{"hashes", merkle::to_json(proof)}, {"size", size}});
}

// All of an export's proof that does not depend on what is in the window.
Result<std::string> export_reply(const Log& log, const events::LogSealed& bounds,
                                 const std::string& head, bool sealed) {
  const Seq end{TRY(Head::claimed_in(head)).size};
  ExportProof proof{bounds.since, bounds.until};
  if (sealed) {
    proof.seal = {TRY(log.read(end))};
    proof.seal->inclusion = TRY(merkle::prove_inclusion(end.value - 1, end.value, log.nodes()));
    proof.until = proof.until.value_or(EventLine::parse(proof.seal->line)->time);
  }
  proof.first = proof.since ? std::min(TRY(log.seek(*proof.since)), end.next()) : Seq{1};
  proof.last = proof.until ? std::min(TRY(log.seek(*proof.until)).previous(), end) : end;
  if (proof.first > Seq{1}) {
    proof.line_before = TRY(log.read(proof.first.previous()));
    proof.left = TRY(merkle::cover_hashes(0, proof.first.value - 2, log.nodes()));
  }
  if (proof.last < end) {
    proof.line_after = TRY(log.read(proof.last.next()));
    proof.right = TRY(merkle::cover_hashes(proof.last.value + 1, end.value, log.nodes()));
  } else {
    proof.until.reset();
  }
  return dump({{"head", head}, {"proof", proof.to_text()}, {"seq", end.value}});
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
  // The head before the key: it is what stops a daemon from being run on the backup itself.
  TRY(write_file(backup.backup_head(), head));
  TRY(write_file(backup.signing_key(), key.text() + "\n"));
  if (const Result<std::string> config = read_file(home.config()))
    TRY(write_file(backup.config(), config.value()));
  return dump({{"dir", backup.root()}, {"size", last.value}, {"head", head}});
}

}  // namespace

Result<std::string> sign_head(const Log& log, const SigningKey& key, Seq last) {
  return key.sign(last.value, TRY(merkle::root_of(last.value, log.nodes())));
}

Status Proofs::handle_head(const api::ProofRequest& request, const Call& call) const {
  if (const FollowedHost* other = TRY(hosts.followed_named(request.host)))
    return call.answer(other->head);
  committer.mark([this, respond = call.respond](const Result<Seq>& marked) {
    workers.reader.run([*this, marked] { return sign_head(hosts.own->log(), key, marked.value()); },
                       respond);
  });
  return ok();
}

Status Proofs::handle_key(const api::ProofRequest& request, const Call& call) const {
  const FollowedHost* other = TRY(hosts.followed_named(request.host));
  return call.answer((other ? other->key : key.verifier().text()) + "\n");
}

Status Proofs::handle_inclusion(const api::ProofRequest& request, const Call& call) const {
  const std::shared_ptr<Ledger> ledger = TRY(hosts.ledger_of(request.host));
  workers.reader.run([=] { return inclusion_reply(ledger->log(), request); }, call.respond);
  return ok();
}

Status Proofs::handle_consistency(const api::ProofRequest& request, const Call& call) const {
  const std::shared_ptr<Ledger> ledger = TRY(hosts.ledger_of(request.host));
  workers.reader.run([=] { return consistency_reply(ledger->log(), request); }, call.respond);
  return ok();
}

Status Proofs::handle_export(const api::ExportRequest& request, const Call& call) const {
  // What has not happened yet cannot be proved complete: such a window ends at the seal.
  const events::LogSealed bounds{request.since,
                                 request.until < call.now ? request.until : std::nullopt};
  if (bounds.since > bounds.until.value_or(call.now))
    return invalid("'since' is later than the window's end").with("field", "since");
  if (const FollowedHost* other = TRY(hosts.followed_named(request.host))) {
    workers.reader.run(
        [host = *other, bounds] {
          return export_reply(host.ledger->log(), bounds, host.head, false);
        },
        call.respond);
    return ok();
  }
  const auto prove = [this, bounds, respond = call.respond](const Result<Seq>& sealed) {
    if (!sealed) return respond(sealed.error());
    const auto write_proof = [*this, bounds, end = sealed.value()]() -> Result<std::string> {
      const Log& log = hosts.own->log();
      return export_reply(log, bounds, TRY(sign_head(log, key, end)), true);
    };
    committer.mark([=, this](const Result<Seq>&) { workers.reader.run(write_proof, respond); });
  };
  committer.commit({.drafts = {Draft{{}, bounds}}, .in_new_millisecond = true}, prove);
  return ok();
}

Status Proofs::handle_backup(const Home& home, const api::BackupRequest& request,
                             const Call& call) const {
  committer.mark(
      [this, &home, backup = Home(request.dir), respond = call.respond](const Result<Seq>& marked) {
        workers.backups.run(
            [=, *this] { return write_backup(home, *hosts.own, key, backup, marked.value()); },
            respond);
      });
  return ok();
}

}  // namespace rollcall
