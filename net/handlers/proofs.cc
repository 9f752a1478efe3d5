#include "net/handlers/proofs.h"

#include "core/audit/export.h"
#include "eventlog/copy.h"

namespace rollcall {
namespace {

Result<uint64_t> count_up_to(const Json& args, const char* name, uint64_t most,
                             std::string_view what_most_is) {
  const auto count = static_cast<uint64_t>(integer_at(args, name).value_or(most));
  if (count <= most) return count;
  return invalid("'{}' is {}, but {} is {}", name, count, what_most_is, most).with("field", name);
}

Result<std::string> inclusion_reply(const Log& log, const Json& args) {
  const uint64_t size = TRY(count_up_to(args, "size", log.last().value, "the log's size"));
  const uint64_t seq = TRY(count_up_to(args, "seq", size, "'size'"));
  const merkle::Proof proof = TRY(merkle::prove_inclusion(seq - 1, size, log.nodes()));
  return dump({{"hashes", merkle::to_json(proof)}, {"size", size}});
}

Result<std::string> consistency_reply(const Log& log, const Json& args) {
  const uint64_t size = TRY(count_up_to(args, "size", log.last().value, "the log's size"));
  const uint64_t old_size = TRY(count_up_to(args, "old_size", size, "'size'"));
  const merkle::Proof proof = TRY(merkle::prove_consistency(old_size, size, log.nodes()));
  return dump({{"hashes", merkle::to_json(proof)}, {"size", size}});
}

// All of an export's proof that does not depend on what is in the window.
Result<std::string> export_reply(const Log& log, const Json& bounds, const std::string& head,
                                 bool sealed) {
  const Seq end{TRY(Head::claimed_in(head)).size};
  ExportProof proof{read_time(text_at(bounds, "since")), read_time(text_at(bounds, "until"))};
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

Result<std::string> write_backup(const Context& context, const Home& backup, Seq last) {
  const Ledger& ledger = *context.ledger;
  std::error_code absent;
  if (!backup.root().is_absolute())
    return invalid("'dir' must be an absolute path").with("field", "dir");
  if (is_present(backup.root()) && !std::filesystem::is_empty(backup.root(), absent)) {
    return invalid("{} is not empty; name a new folder", backup.root().string())
        .with("field", "dir");
  }
  TRY(backup.prepare());
  const std::string head = TRY(sign_head(ledger.log(), context.key, last));
  {
    const std::unique_ptr<Log> copy = TRY(Log::open({backup.log(), backup.head_mark()}));
    TRY(copy_events(ledger.log(), *copy, last, [&](Seq) { return !ledger.is_closing(); }));
    if (TRY(sign_head(*copy, context.key, last)) != head) {
      return damage("its events do not have its stored root");
    }
  }
  // The head before the key: it is what stops a daemon from being run on the backup itself.
  TRY(write_file(backup.backup_head(), head));
  TRY(write_file(backup.signing_key(), context.key.text() + "\n"));
  if (const Result<std::string> config = read_file(context.home.config()))
    TRY(write_file(backup.config(), config.value()));
  return dump({{"dir", backup.root()}, {"size", last.value}, {"head", head}});
}

void seal_and_export(Context& context, const Json& bounds, Respond respond) {
  const Commit seal{.drafts = {Draft(events::kLogSealed, {}, bounds)}, .in_new_millisecond = true};
  context.committer.commit(
      seal, [&context, bounds, respond = std::move(respond)](const Result<Seq>& sealed) {
        if (!sealed) return respond(sealed.error());
        const auto write_proof = [&context, bounds, end = sealed.value()]() -> Result<std::string> {
          const Log& log = context.ledger->log();
          return export_reply(log, bounds, TRY(sign_head(log, context.key, end)), true);
        };
        context.committer.mark([&context, write_proof, respond](const Result<Seq>&) {
          context.reader.run(write_proof, respond);
        });
      });
}

void prove(Context& context, Request request,
           Result<std::string> (*reply)(const Log&, const Json&)) {
  const Result<std::shared_ptr<Ledger>> ledger = context.ledger_for(request.args);
  if (!ledger) return request.respond(ledger.error());
  context.reader.run([reply, ledger = ledger.value(),
                      args = std::move(request.args)] { return reply(ledger->log(), args); },
                     std::move(request.respond));
}

}  // namespace

Result<std::string> sign_head(const Log& log, const SigningKey& key, Seq last) {
  return key.sign(last.value, TRY(merkle::root_of(last.value, log.nodes())));
}

void handle_head(Context& context, Request request) {
  const Result<const FollowedHost*> followed = context.followed_for(request.args);
  if (!followed) return request.respond(followed.error());
  if (followed.value()) return request.respond(followed.value()->head);
  context.committer.mark(
      [&context, respond = std::move(request.respond)](const Result<Seq>& marked) {
        context.reader.run(
            [&context, last = marked.value()] {
              return sign_head(context.ledger->log(), context.key, last);
            },
            respond);
      });
}

void handle_key(Context& context, const Request& request) {
  const Result<const FollowedHost*> followed = context.followed_for(request.args);
  if (!followed) return request.respond(followed.error());
  request.respond((followed.value() ? followed.value()->key : context.key.verifier().text()) +
                  "\n");
}

void handle_inclusion(Context& context, Request request) {
  prove(context, std::move(request), inclusion_reply);
}
void handle_consistency(Context& context, Request request) {
  prove(context, std::move(request), consistency_reply);
}

void handle_export(Context& context, Request request) {
  // What has not happened yet cannot be proved complete: such a window ends at the seal.
  Json bounds = pick(request.args, {"since", "until"});
  const std::string now = format_time(context.now());
  if (text_at(bounds, "until") >= now) bounds.erase("until");
  if (text_at(bounds, "since") > (has(bounds, "until") ? text_at(bounds, "until") : now)) {
    return request.respond(
        invalid("'since' is later than the window's end").with("field", "since"));
  }
  const Result<const FollowedHost*> followed = context.followed_for(request.args);
  if (!followed) return request.respond(followed.error());
  if (!followed.value()) return seal_and_export(context, bounds, std::move(request.respond));
  context.reader.run(
      [host = *followed.value(), bounds] {
        return export_reply(host.ledger->log(), bounds, host.head, false);
      },
      std::move(request.respond));
}

void handle_backup(Context& context, Request request) {
  context.committer.mark([&context, backup = Home(text_at(request.args, "dir")),
                          respond = std::move(request.respond)](const Result<Seq>& marked) {
    context.backups.run(
        [&context, backup, last = marked.value()] { return write_backup(context, backup, last); },
        respond);
  });
}

}  // namespace rollcall
