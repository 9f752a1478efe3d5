// The little of NATS that rollcall uses. Calls block, for two seconds at most, and no error holds
// an address.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "core/home/config.h"

namespace rollcall {

struct StreamState {
  std::string name;
  int64_t created_ns = 0;
  uint64_t first = 0;  // Positions of messages in the stream, which are not seqs.
  uint64_t last = 0;
};

class JetStream {
 public:
  // Fails if this build has no NATS, or the settings cannot work. It does not connect.
  static Status check(const FleetConfig& config);
  // Once connected, it reconnects by itself for ever.
  static Result<std::unique_ptr<JetStream>> connect(const FleetConfig& config);
  virtual ~JetStream() = default;

  virtual bool is_connected() const = 0;
  virtual size_t max_message_bytes() const = 0;

  // Creates it if there is none.
  virtual Result<StreamState> own_stream(const std::string& name) = 0;
  virtual Result<StreamState> state_of(const std::string& stream) = 0;
  virtual Status remove(const std::string& stream) = 0;
  // Those whose names start with `prefix`.
  virtual Result<std::vector<StreamState>> streams(std::string_view prefix) = 0;
  // Nothing if there is no message at that position.
  virtual Result<std::optional<std::string>> message(const std::string& stream,
                                                     uint64_t position) = 0;
  // Only if the stream's last position is `after`. Gives the new one.
  virtual Result<uint64_t> append(const std::string& stream, std::string_view message,
                                  uint64_t after) = 0;

  // Beacons go to whoever listens just then, and are not stored.
  virtual void send_beacon(std::string_view text) = 0;
  virtual std::optional<std::string> next_beacon(Duration patience) = 0;
};

}  // namespace rollcall
