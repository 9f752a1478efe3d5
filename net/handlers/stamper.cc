#include "net/handlers/stamper.h"

#include <spdlog/spdlog.h>

#include "core/audit/time_stamp.h"
#include "core/base/crypto.h"
#include "net/web/post.h"

namespace rollcall {
namespace {

constexpr std::chrono::seconds kPatienceForStamp(10);
constexpr Duration kStampAgainAfter = std::chrono::minutes(1);
constexpr size_t kMostTokenBytes = 64 * limits::kKiB;

}  // namespace

Stamper::Stamper(const Home& home, const Proofs& proofs, Probes& probes, const Post& post)
    : stamps_(home),
      proofs_(proofs),
      config_(proofs.hosts.config.stamp),
      clock_(proofs.hosts.clock),
      worker_("stamps", Worker::Priority::kLow, post) {
  if (config_.url.empty()) finding_ = health::Finding::off(health::Reason::kDisabled);
  probes.of[health::Component::kStamps] = [this] { return finding_; };
}

Result<std::string> Stamper::ask_authority(const std::string& head, Deadline deadline) const {
  const std::string request = TRY(request_for_stamp(head));
  const Result<WebReply> reply = post_to_web(
      {.url = config_.url,
       .content_type = "application/timestamp-query",
       .body = request,
       .timeout = std::chrono::ceil<Duration>(deadline - std::chrono::steady_clock::now()),
       .most_reply_bytes = kMostTokenBytes,
       .is_abandoned = [this] { return is_stopping_.load(); }});
  if (!reply)
    return fail(Code::kUnavailable, "The authority did not answer ({})", reply.error().message);
  if (reply.value().status != 200)
    return fail(Code::kUnavailable, "The authority answered with status {}", reply.value().status);
  if (const Status fits = check_answer(request, reply.value().body); !fits)
    return fail(Code::kUnavailable, "The authority's answer was refused. {}", fits.error().message);
  return to_base64(reply.value().body);
}

Result<std::string> Stamper::stamp_and_keep(const std::string& head, Deadline deadline) const {
  std::string token = TRY(ask_authority(head, deadline));
  TRY(stamps_.add(TRY(Head::claimed_in(head)).size, {head, token}));
  return token;
}

void Stamper::note_outcome(Seq last, const std::string& failure) {
  using health::Reason;
  if (!failure.empty() && finding_.reason != Reason::kStampFailed)
    spdlog::warn("The log got no time stamp. {}", failure);
  finding_ = health::Finding::observed(failure.empty() ? Reason::kOk : Reason::kStampFailed,
                                       clock_.wall());
  if (failure.empty()) stamped_ = std::max(stamped_, last);
  if (!failure.empty()) next_try_ = std::min(next_try_, clock_.steady() + kStampAgainAfter);
}

void Stamper::tick() {
  if (config_.url.empty() || is_asking_ || clock_.steady() < next_try_ ||
      proofs_.hosts.own->state().last <= stamped_)
    return;
  is_asking_ = true;
  next_try_ = clock_.steady() + config_.every;
  proofs_.committer.mark([this](const Result<Seq>& marked) {
    const auto stamp = [this, last = marked.value()]() -> Result<std::string> {
      return stamp_and_keep(TRY(sign_head(proofs_.hosts.own->log(), proofs_.key, last)),
                            deadline_in(kPatienceForStamp));
    };
    worker_.run(stamp, [this, last = marked.value()](const Result<std::string>& token) {
      is_asking_ = false;
      note_outcome(last, token ? "" : token.error().message);
    });
  });
}

// From the first that covers `first`, to the first that covers `last`.
void Stamper::add_earlier(api::SealReply& reply, Seq first, Seq last) const {
  const Log& log = proofs_.hosts.own->log();
  for (const uint64_t size : stamps_.sizes()) {
    if (size < first.value || size >= reply.seq.value) continue;
    const Result<KeptStamp> kept = stamps_.read(size);
    const Result<Head> head = kept ? Head::claimed_in(kept.value().head) : kept.error();
    const Result<Hash> root = merkle::root_of(size, log.nodes());
    const Result<merkle::Proof> proof =
        merkle::prove_consistency(size, reply.seq.value, log.nodes());
    if (!head || !root || !proof || head.value().root != root.value()) {
      ++reply.unfit_stamps;
      continue;
    }
    reply.stamps.push_back(
        {kept.value().head, kept.value().token, merkle::to_texts(proof.value())});
    if (size >= last.value) return;
  }
}

void Stamper::complete(api::SealReply reply, Seq first, Seq last, bool is_own,
                       const Respond& respond) {
  const auto stamp =
      [=, this, deadline = deadline_in(kPatienceForStamp)]() mutable -> Result<api::SealReply> {
    if (is_own) add_earlier(reply, first, last);
    if (config_.url.empty()) return reply;
    const Result<std::string> token =
        is_own ? stamp_and_keep(reply.head, deadline) : ask_authority(reply.head, deadline);
    if (token) reply.stamp = token.value();
    if (!token) reply.stamp_failure = token.error().message;
    return reply;
  };
  worker_.run(stamp, [this, is_own, respond](const Result<api::SealReply>& done) {
    if (!done) return respond(done.error());
    if (is_own && !config_.url.empty()) note_outcome(done.value().seq, done.value().stamp_failure);
    respond(encode(done.value()));
  });
}

}  // namespace rollcall
