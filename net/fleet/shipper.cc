#include "net/fleet/shipper.h"

#include <spdlog/spdlog.h>

#include "net/fleet/packing.h"
#include "net/fleet/stream_reader.h"
#include "net/handlers/proofs.h"

namespace rollcall {
namespace {

constexpr size_t kBatchBytes = 512 * limits::kKiB;
constexpr size_t kHeaderBytes = 4 * limits::kKiB;
constexpr Duration kPollInterval(50);
// Notices a stream that was lost while all was quiet.
constexpr std::chrono::seconds kComparisonInterval(10);
constexpr uint64_t kStrangersPassed = 1000;

}  // namespace

Shipper::Shipper(Hosts& hosts, const SigningKey& key, Post post)
    : hosts_(hosts),
      key_(key),
      post_(std::move(post)),
      log_(hosts.own->log()),
      link_(hosts.config.fleet),
      thread_([this](const std::stop_token& stop) { run(stop); }) {}

void Shipper::run(const std::stop_token& stop) {
  pthread_setname_np(pthread_self(), "shipper");
  bool in_step = false;
  while (!stop.stop_requested()) {
    const Result<bool> more = step();
    in_step = more.has_value();
    if (!more) next_comparison_ = {};
    publish_status(more ? ok() : more.error());
    if (!more || !more.value()) sleep_unless_stopped(stop, more ? kPollInterval : kRetryPause);
  }
  // What is left, log_stopped included, if that is quick.
  for (const Deadline give_up = deadline_in(std::chrono::seconds(1));
       in_step && shipped_ < log_.marked() && !has_passed(give_up);) {
    in_step = step().has_value();
  }
}

Result<bool> Shipper::step() {
  JetStream& nats = *TRY(link_.get());
  const Seq wanted = log_.marked();
  const Seq before = shipped_;
  Status outcome = has_passed(next_comparison_) ? compare_tails(nats) : ok();
  if (outcome && shipped_ < wanted) outcome = ship_batch(nats, wanted);
  // A host whose stream is full, or has no leader, is behind but not lost.
  const bool news = shipped_ != before && replaced_.empty();
  if (!forked_ && (news || has_passed(next_beacon_))) TRY(send_beacon(nats, wanted));
  TRY(outcome);
  if (shipped_ >= wanted) TRY(replace_stream(nats));
  return shipped_ != before && shipped_ < wanted;
}

Status Shipper::choose_stream(JetStream& nats) {
  const std::string& origin = key_.verifier().origin();
  const std::map<Seq, StreamState> streams = TRY(streams_of(nats, origin));
  // A last_erasure that is not in the log yet may never be.
  const Seq last_erasure = log_.last_erasure();
  erasure_ = !streams.empty()              ? streams.begin()->first
             : last_erasure <= log_.last() ? last_erasure
                                           : Seq();
  stream_ = stream_of(origin, erasure_);
  return ok();
}

// Takes the next step of that, if one is due. The stream has caught up.
Status Shipper::replace_stream(JetStream& nats) {
  if (!replaced_.empty()) {
    TRY(nats.remove(replaced_));
    replaced_.clear();
    next_beacon_ = {};
  }
  const Seq erasure = log_.last_erasure();
  if (erasure <= erasure_ || erasure > shipped_ || log_.has_replaced_lines()) return ok();
  // Those that an interrupted replacement began.
  for (const auto& [named_for, stream] : TRY(streams_of(nats, key_.verifier().origin()))) {
    if (stream.name != stream_ && named_for != erasure) TRY(nats.remove(stream.name));
  }
  replaced_ = std::exchange(stream_, stream_of(key_.verifier().origin(), erasure));
  erasure_ = erasure;
  shipped_ = {};
  next_comparison_ = {};
  return ok();
}

Status Shipper::send_beacon(JetStream& nats, Seq size) {
  next_beacon_ = deadline_in(beacon_interval(hosts_.config));
  Batch beacon = batch_header();
  beacon.head = TRY(sign_head(log_, key_, size));
  nats.send_beacon(beacon.encode());
  return ok();
}

Batch Shipper::batch_header() const {
  return {hosts_.config.host_name, key_.verifier().text(), {}, shipped_.next()};
}

Status Shipper::compare_tails(JetStream& nats) {
  if (stream_.empty()) TRY(choose_stream(nats));
  const StreamState stream = TRY(nats.own_stream(stream_));
  const bool as_left = stream.last == position_ && next_comparison_ != Deadline();
  next_comparison_ = deadline_in(kComparisonInterval);
  if (as_left) return ok();
  const Result<Seq> found = find_shipped(nats, stream);
  if (found || is_problem(found.error(), problems::kFork)) forked_ = !found;
  shipped_ = TRY(found);
  position_ = stream.last;
  return ok();
}

// The end of the last message that is truly this log's.
Result<Seq> Shipper::find_shipped(JetStream& nats, const StreamState& stream) const {
  const VerifierKey& key = key_.verifier();
  for (uint64_t position = stream.last;
       position >= std::max<uint64_t>(stream.first, 1) && stream.last - position < kStrangersPassed;
       --position) {
    const Result<Batch> batch = Batch::decode(TRY(nats.message(stream_, position)).value_or(""));
    const Result<Head> head = batch ? key.open(batch.value().head) : batch.error();
    if (!head) continue;
    const Seq size{head.value().size};
    if (size > log_.last() || TRY(merkle::root_of(size.value, log_.nodes())) != head.value().root) {
      return problem(problems::kFork,
                     "The stream holds events that this log does not, so nothing is shipped: the "
                     "home was rolled back, or two daemons share its key. Stop the daemon and "
                     "delete signing-key in its home, to go on under a new key");
    }
    if (verify_batch(batch.value(), key, log_)) return size;
  }
  return Seq{};
}

Status Shipper::ship_batch(JetStream& nats, Seq most) {
  const size_t room =
      std::min(kBatchBytes, std::max(nats.max_message_bytes(), kHeaderBytes) - kHeaderBytes);
  Batch batch = batch_header();
  TRY(pack(batch, log_, key_, most, room));
  if (batch.lines.empty()) return ok();
  position_ = TRY(nats.append(stream_, batch.encode(), position_));
  shipped_.value += batch.lines.size();
  return ok();
}

void Shipper::publish_status(const Status& outcome) {
  const std::string complaint = outcome ? "" : outcome.error().message;
  const bool changed = std::exchange(last_complaint_, complaint) != complaint;
  if (changed)
    outcome ? spdlog::info("Shipping again") : spdlog::warn("Not shipping. {}", complaint);
  post_([&hosts = hosts_, shipped = shipped_, complaint, forked = forked_,
         erasure = replaced_.empty() ? erasure_ : Seq()] {
    Shipping& shipping = hosts.shipping;
    shipping.shipped = shipped;
    shipping.erasure = erasure;
    shipping.complaint = complaint;
    shipping.forked = forked;
    shipping.observed = hosts.clock.steady();
  });
}

}  // namespace rollcall
