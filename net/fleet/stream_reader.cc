#include "net/fleet/stream_reader.h"

#include "core/base/limits.h"
#include "core/json/json.h"

namespace rollcall {
namespace {

// So that one host's backlog holds up neither the others nor the state's thread, which folds it.
constexpr size_t kMessagesPerPull = 64;
constexpr size_t kBytesPerPull = 2 * limits::kMiB;

}  // namespace

Result<std::optional<Batch>> introduce(JetStream& nats, const StreamState& stream) {
  constexpr uint64_t kMessagesTried = 10;
  const uint64_t first = std::max<uint64_t>(stream.first, 1);
  for (uint64_t position = first; position <= stream.last && position < first + kMessagesTried;
       ++position) {
    Result<Batch> batch = Batch::decode(TRY(nats.message(stream.name, position)).value_or(""));
    const Result<VerifierKey> key = batch ? VerifierKey::parse(batch.value().key) : batch.error();
    if (!key || !erasure_in_name(stream.name, key.value().origin()) ||
        !key.value().open(batch.value().head))
      continue;
    batch.value().lines.clear();
    return std::optional(std::move(batch).value());
  }
  return std::optional<Batch>();
}

Result<std::map<Seq, StreamState>> streams_of(JetStream& nats, std::string_view origin) {
  std::map<Seq, StreamState> streams;
  for (const StreamState& stream : TRY(nats.streams(stream_of(origin)))) {
    if (const std::optional<Seq> erasure = erasure_in_name(stream.name, origin))
      streams[*erasure] = stream;
  }
  return streams;
}

Result<StreamState> StreamReader::find_stream(JetStream& nats) {
  Result<StreamState> known = nats.state_of(stream_);
  if (known || known.error().code != Code::kNotFound) return known;
  const std::map<Seq, StreamState> streams = TRY(streams_of(nats, key_.origin()));
  if (streams.empty()) return known;
  stream_ = streams.begin()->second.name;
  return streams.begin()->second;
}

// The last good message that starts within what the log holds. An unusable one only moves
// the answer earlier, which costs a second look at some batches.
Result<uint64_t> StreamReader::locate(JetStream& nats, const StreamState& stream) const {
  uint64_t low = std::max<uint64_t>(stream.first, 1);
  for (uint64_t high = stream.last; low < high && log_.last() != Seq{};) {
    const uint64_t middle = low + (high - low + 1) / 2;
    const Result<Batch> batch = Batch::decode(TRY(nats.message(stream_, middle)).value_or(""));
    if (batch && batch.value().first <= log_.last() && verify_batch(batch.value(), key_, log_)) {
      low = middle;
    } else {
      high = middle - 1;
    }
  }
  return low;
}

Status StreamReader::take(const std::string& message) {
  const Batch batch = TRY(Batch::decode(message));
  const std::span<const std::string> fresh = TRY(verify_batch(batch, key_, log_));
  if (!fresh.empty()) {
    if (Status stored = log_.append(fresh); !stored) {
      if (flag_at(stored.error().details, "misfit"))
        return problem(problems::kBadErasure, stored.error().message);
      static_cast<void>(log_.reopen());
      return problem(problems::kCopyFailed, stored.error().message);
    }
    if (refusal_ && !is_problem(*refusal_, problems::kFork)) refusal_.reset();
  }
  if (batch.first.value - 1 + batch.lines.size() == log_.last().value) head_ = batch.head;
  return ok();
}

Result<bool> StreamReader::pull(JetStream& nats) {
  const StreamState stream = TRY(find_stream(nats));
  const bool replaced = stream.created_ns != known_.created_ns || stream.last < known_.last;
  known_ = stream;
  if (replaced) last_refused_ = 0;
  const bool located = next_ == 0 || replaced;
  if (located) next_ = TRY(locate(nats, stream));

  const uint64_t last = std::min(stream.last, next_ + kMessagesPerPull - 1);
  for (size_t bytes = 0; next_ <= last && bytes < kBytesPerPull; ++next_) {
    const std::optional<std::string> message = TRY(nats.message(stream_, next_));
    bytes += message ? message->size() : 0;
    const Status taken = message ? take(*message) : ok();
    if (taken) continue;
    const std::string& kind = text_at(taken.error().details, "problem");
    // A tail that was lost and shipped again in other pieces looks like a gap from the old place.
    if (kind.empty() || kind == problems::kCopyFailed ||
        (kind == problems::kGap && !located && !refusal_)) {
      next_ = 0;
      return kind == problems::kGap ? Result<bool>(true) : taken.error();
    }
    if (!refusal_ || kind == problems::kFork) refusal_ = taken.error();
    // Reading goes on: if this was not the origin's own batch, that one may follow.
    if (next_ > last_refused_) ++refused_count_;
    last_refused_ = std::max(last_refused_, next_);
  }
  return next_ <= stream.last;
}

}  // namespace rollcall
