// Other hosts' logs as they are kept here: a folder each under hosts/, laid out like a home.
#pragma once

#include "core/base/lent.h"
#include "core/json/codec.h"
#include "net/engine/ledger.h"
#include "net/fleet/stream_reader.h"

namespace rollcall {

// Who a host was when it was first seen. Nothing under its name is believed without this key.
struct Pin {
  std::string host;
  std::string key;
  int64_t stream_created_ns = 0;

  static constexpr std::string_view kRequired = "host key stream_created_ns";
};
BOOST_DESCRIBE_STRUCT(Pin, (), (host, key, stream_created_ns))

class Copy {
 public:
  // Pins the host, unless its folder has a pin already.
  static Result<std::unique_ptr<Copy>> open(const Home& home, const Pin& pin);
  static std::vector<Pin> pins_in(const Home& home);
  // Moves the host's copy out of the way, pin and all. It must not be open.
  static Status retire(const Home& home, std::string_view host);

  Copy(Home folder, std::unique_ptr<Ledger> ledger, VerifierKey key);

  // Takes in some of what its stream has. True if there is more.
  Result<bool> pull(JetStream& nats);
  // False if others go on reading it. After true, the copy may only be destroyed.
  bool close_within(Duration patience) { return ledger_.destroy_within(patience); }

  const std::shared_ptr<Ledger>& ledger() const { return ledger_.share(); }
  const StreamReader& reader() const { return reader_; }
  const std::string& head() const { return head_; }

 private:
  const Home folder_;
  Lent<Ledger> ledger_;
  StreamReader reader_;
  std::string head_;
};

}  // namespace rollcall
