#include "net/handlers/export.h"

#include "core/audit/export.h"
#include "core/base/text.h"
#include "net/api/replies/audit.h"

namespace rollcall {
namespace {

using events::LogSealed;

// All of an export's proof that does not depend on what is in the window.
Result<ExportProof> prove_window(const Log& log, const LogSealed& bounds, Seq end, bool sealed) {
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
  return proof;
}

struct PlannedSeal {
  LogSealed seal;
  ShownInstances shown;
};

struct ProvedWindow {
  api::SealReply reply;
  Seq first;
  Seq last;
};

using WithWindow = std::function<void(const Result<ProvedWindow>&)>;

Result<ProvedWindow> export_reply(const Log& log, const PlannedSeal& wanted,
                                  const std::string& head, bool sealed) {
  const Seq end{TRY(Head::claimed_in(head)).size};
  ExportProof proof = TRY(prove_window(log, wanted.seal, end, sealed));
  api::SealReply reply{.head = head, .seq = end};
  if (!wanted.seal.project.empty()) {
    for (std::string* edge : {&proof.line_before, &proof.line_after}) {
      const std::optional<EventLine> event = EventLine::parse(*edge);
      if (event && is_of_other_project(*event, wanted.shown))
        *edge = other_project_line(*event, *edge);
    }
    reply.instances.emplace(wanted.shown.begin(), wanted.shown.end());
  }
  reply.proof = proof.to_text();
  return ProvedWindow{std::move(reply), proof.first, proof.last};
}

// Times cannot be proved from a leaf, so the seal has to hold them, and the window must have ended
// before the seal is made. `end` is an earlier seal, which sees to that.
Result<PlannedSeal> find_other_projects(const Ledger& ledger, LogSealed seal, Seq end) {
  const Log& log = ledger.log();
  const Timestamp ended = EventLine::parse(TRY(log.read(end)))->time;
  seal.until = std::min(seal.until.value_or(ended), ended);
  const ExportProof window = TRY(prove_window(log, seal, end, false));
  ShownInstances shown;
  ShownInstances seen;
  OtherProjectsHash hash;
  const std::string project = fold_case(seal.project);
  TRY(ledger.for_each({window.first.previous(), window.last.next()}, [&](const EventLine& event) {
    if (!seen.contains(event.instance_id)) {
      const InstanceId id(*seen.emplace(event.instance_id).first);
      if (!id.empty() && fold_case(ledger.project_of(id)) == project) shown.insert(id.text());
    }
    if (is_of_other_project(event, shown)) hash.add(other_project_line(event, event.to_line()));
    return true;
  }));
  seal.withheld = hash.text();
  return PlannedSeal{std::move(seal), std::move(shown)};
}

void seal_and_prove(const Proofs& proofs, const PlannedSeal& wanted, const WithWindow& respond) {
  const auto prove = [&proofs, wanted, respond](const Result<Seq>& sealed) {
    if (!sealed) return respond(sealed.error());
    const auto write_proof = [proofs, wanted, end = sealed.value()]() -> Result<ProvedWindow> {
      const Log& log = proofs.hosts.own->log();
      return export_reply(log, wanted, TRY(sign_head(log, proofs.key, end)), true);
    };
    proofs.committer.mark([&proofs, write_proof, respond](const Result<Seq>&) {
      proofs.workers.reader.run(write_proof, respond);
    });
  };
  proofs.committer.commit(
      {.drafts = proofs.gate.pass({Draft{{}, wanted.seal}}), .in_new_millisecond = true}, prove);
}

void export_project(const Proofs& proofs, const LogSealed& bounds, const WithWindow& respond) {
  const auto plan_seal = [&proofs, bounds, respond](const Result<Seq>& ended) {
    if (!ended) return respond(ended.error());
    proofs.workers.chores.answer(
        {},
        [ledger = proofs.hosts.own, bounds, ended] {
          return find_other_projects(*ledger, bounds, ended.value());
        },
        [&proofs, respond](const Result<PlannedSeal>& found) {
          if (found) {
            seal_and_prove(proofs, found.value(), respond);
          } else {
            respond(found.error());
          }
        });
  };
  const Draft end{{}, LogSealed{bounds.since, bounds.until}};
  proofs.committer.commit({.drafts = proofs.gate.pass({end}), .in_new_millisecond = true},
                          plan_seal);
}

}  // namespace

Status handle_export(const Proofs& proofs, Stamper& stamper,
                     const CountUnrecorded& count_unrecorded, const api::ExportRequest& request,
                     const Call& call) {
  const Timestamp now = proofs.committer.log_time();
  // What has not happened yet cannot be proved complete: such a window ends at the seal.
  LogSealed bounds{.since = request.since,
                   .until = request.until < now ? request.until : std::nullopt,
                   .project = request.project,
                   .excluded = !proofs.hosts.config.exclusion.empty()};
  if (const StampConfig& stamp = proofs.hosts.config.stamp; !stamp.url.empty())
    bounds.stamp_every_seconds = std::chrono::ceil<std::chrono::seconds>(stamp.every).count();
  if (bounds.since > bounds.until.value_or(now))
    return invalid("'since' is later than the window's end").with("field", "since");
  const FollowedHost* other = TRY(proofs.hosts.followed_named(request.host));
  if (other && !bounds.project.empty()) {
    return invalid("Only a log's own host can export one project of it: run this there")
        .with("field", "project");
  }
  const WithWindow then = [&stamper, is_own = !other,
                           respond = call.respond](const Result<ProvedWindow>& window) {
    if (!window) return respond(window.error());
    stamper.complete(window.value().reply, window.value().first, window.value().last, is_own,
                     respond);
  };
  if (other) {
    proofs.workers.reader.answer(
        call.caller.left,
        [host = *other, bounds] {
          return export_reply(host.ledger->log(), {bounds}, host.head, false);
        },
        then);
    return ok();
  }
  count_unrecorded(bounds, [&proofs, then](const LogSealed& seal) {
    if (!seal.project.empty()) return export_project(proofs, seal, then);
    seal_and_prove(proofs, {seal}, then);
  });
  return ok();
}

}  // namespace rollcall
