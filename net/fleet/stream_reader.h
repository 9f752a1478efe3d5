#pragma once

#include <functional>

#include "net/fleet/batch.h"
#include "net/fleet/jetstream.h"

namespace rollcall {

// Whose stream it is, by its own word: the first of its early batches that is signed by a key for
// the origin that the stream is named after. Without its lines.
Result<std::optional<Batch>> introduce(JetStream& nats, const StreamState& stream);

// By the erasures that they are named for. The first is the whole one: any other is being filled.
Result<std::map<Seq, StreamState>> streams_of(JetStream& nats, std::string_view origin);

// Copies one origin's stream into a log, verifying every batch. It keeps no position across
// restarts or outages, but finds its place by comparing, so a stream that lost its tail and was
// filled again is no trouble.
class StreamReader {
 public:
  StreamReader(VerifierKey key, Log& log)
      : key_(std::move(key)), stream_(stream_of(key_.origin())), log_(log) {}

  // Reads some messages. True if the stream has more.
  Result<bool> pull(JetStream& nats);

  // The last verified head, once there is one.
  const std::string& head() const { return head_; }
  // The first refusal since anything was last taken in, or any fork, which nothing puts right. And
  // how many messages were ever refused.
  const std::optional<Error>& refusal() const { return refusal_; }
  uint64_t refused_count() const { return refused_count_; }

 private:
  Result<uint64_t> locate(JetStream& nats, const StreamState& stream) const;
  Result<StreamState> find_stream(JetStream& nats);
  Status take(const std::string& message);

  const VerifierKey key_;
  std::string stream_;
  Log& log_;
  StreamState known_;
  uint64_t next_ = 0;  // 0 while the place is unknown.
  uint64_t last_refused_ = 0;
  std::string head_;
  std::optional<Error> refusal_;
  uint64_t refused_count_ = 0;
};

}  // namespace rollcall
