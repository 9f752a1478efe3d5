#include "net/fleet/shipper.h"

#include <spdlog/spdlog.h>

#include "net/service/proofs.h"

namespace rollcall {
namespace {

constexpr size_t kBatchBytes = 512 * limits::kKiB;
constexpr size_t kLargestEventBytes =
    limits::kEventDataBytes + 4 * limits::kKiB;  // With a batch's header.
constexpr Duration kLinger(
    50);  // Lets events gather, so that few signatures and messages are needed.
constexpr std::chrono::seconds kComparisonInterval(
    10);  // Notices a stream that was lost while all was quiet.
constexpr uint64_t kStrangersPassed = 1000;

}  // namespace

Shipper::Shipper(Context& context)
    : context_(context),
      log_(context.ledger->log()),
      stream_(stream_of(context.key.verifier().origin())),
      link_(context.config.fleet),
      thread_([this](const std::stop_token& stop) { run(stop); }) {}

void Shipper::run(const std::stop_token& stop) {
  pthread_setname_np(pthread_self(), "shipper");
  bool in_step = false;
  while (!stop.stop_requested()) {
    const Result<bool> more = step();
    in_step = more.has_value();
    if (!more) next_comparison_ = {};
    publish_status(more ? ok() : more.error());
    if (!more || !more.value()) sleep_unless_stopped(stop, more ? kLinger : kRetryPause);
  }
  // What is left, log_stopped included, if that is quick.
  for (const Deadline give_up = deadline_in(std::chrono::seconds(1));
       in_step && shipped_ < log_.last() && !has_passed(give_up);) {
    in_step = step().has_value();
  }
}

Result<bool> Shipper::step() {
  JetStream& nats = *TRY(link_.get());
  if (has_passed(next_comparison_)) TRY(compare_tails(nats));
  const Seq wanted = log_.last();
  const bool news = shipped_ < wanted;
  if (news) TRY(ship_batch(nats));
  if (news || has_passed(next_beacon_)) {
    next_beacon_ = deadline_in(beacon_interval(context_.config));
    Batch beacon = batch_header();
    beacon.head = TRY(sign_head(log_, context_.key, wanted));
    nats.send_beacon(beacon.encode());
  }
  return shipped_ < wanted;
}

Batch Shipper::batch_header() const {
  return {context_.config.host_name, context_.key.verifier().text(), {}, shipped_.next()};
}

// Goes on from the last message that is truly this log's.
Status Shipper::compare_tails(JetStream& nats) {
  const StreamState stream = TRY(nats.own_stream(stream_));
  const bool as_left = stream.last == position_ && next_comparison_ != Deadline();
  next_comparison_ = deadline_in(kComparisonInterval);
  if (as_left) return ok();
  position_ = stream.last;
  shipped_ = {};
  for (uint64_t position = stream.last;
       position >= std::max<uint64_t>(stream.first, 1) && stream.last - position < kStrangersPassed;
       --position) {
    const Result<Batch> batch = Batch::decode(TRY(nats.message(stream_, position)).value_or(""));
    const Result<Head> head =
        batch ? context_.key.verifier().open(batch.value().head) : batch.error();
    if (!head) continue;
    const Seq size{head.value().size};
    if (size > log_.last() || TRY(merkle::root_of(size.value, log_.nodes())) != head.value().root) {
      return problem(problems::kFork,
                     "The stream holds events that this log does not: the log was cut, or two "
                     "daemons share its key. Nothing is shipped");
    }
    if (!verify_batch(batch.value(), context_.key.verifier(), log_)) continue;
    shipped_ = size;
    break;
  }
  return ok();
}

Status Shipper::ship_batch(JetStream& nats) {
  const size_t room = std::min(
      kBatchBytes, std::max(nats.max_message_bytes(), kLargestEventBytes) - kLargestEventBytes);
  Batch batch = batch_header();
  size_t bytes = 0;
  TRY(log_.scan({batch.first}, [&](Seq, std::string_view line) {
    return (bytes += batch.lines.emplace_back(line).size() + 1) < room;
  }));
  const Seq last{shipped_.value + batch.lines.size()};
  batch.head = TRY(sign_head(log_, context_.key, last));
  position_ = TRY(nats.append(stream_, batch.encode(), position_));
  shipped_ = last;
  return ok();
}

void Shipper::publish_status(const Status& outcome) {
  const std::string complaint = outcome ? "" : outcome.error().message;
  const bool changed = std::exchange(last_complaint_, complaint) != complaint;
  if (changed)
    outcome ? spdlog::info("Shipping again") : spdlog::warn("Not shipping. {}", complaint);
  const bool forked = !outcome && text_at(outcome.error().details, "problem") == problems::kFork;
  context_.surroundings.post([&context = context_, shipped = shipped_, complaint, forked] {
    Shipping& shipping = context.shipping;
    shipping.shipped = shipped;
    shipping.complaint = complaint;
    shipping.forked = forked;
    shipping.observed = context.surroundings.clock.steady();
  });
}

}  // namespace rollcall
