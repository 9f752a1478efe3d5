#pragma once

#include <atomic>
#include <functional>
#include <string>

#include "core/base/time.h"
#include "core/home/home.h"
#include "core/json/json.h"
#include "net/api/operation.h"
#include "net/client/http_client.h"

namespace rollcall {

// Calls the daemon over the home's socket. Starts it if need be, and rides through its restarts: a
// write gets a request id, so that it can be sent again.
class DaemonLink {
 public:
  // Takes one event's line. False stops the stream.
  using LineSink = std::function<bool(std::string_view)>;

  static constexpr std::chrono::seconds kUsualPatience{30};

  explicit DaemonLink(Home home);

  // How long a call may take, starting the daemon included.
  void set_patience(Duration patience) { patience_ = patience; }
  // A report is then answered with no more than a ReportReply.
  void prefer_minimal_replies() { more_headers_ = "Prefer: return=minimal\r\n"; }
  void never_start() { may_start_ = false; }

  // The reply's body.
  Result<std::string> call(std::string_view operation, Json args = Json::object());
  template <class Request>
  Result<std::string> call(const Declared<Request>& operation,
                           const std::type_identity_t<Request>& request) {
    return call(operation.name, operation.encode(request));
  }

  // The same, with the reply read into its struct.
  template <class Reply>
  Result<Reply> ask(std::string_view operation, Json args = Json::object()) {
    return decode<Reply>(TRY(call(operation, std::move(args))));
  }
  template <class Reply, class Request>
  Result<Reply> ask(const Declared<Request>& operation,
                    const std::type_identity_t<Request>& request) {
    return decode<Reply>(TRY(call(operation, request)));
  }

  // query_events, line by line. After a break it goes on from the last event it gave.
  Status stream(Json args, const LineSink& sink);
  // The same as a live tail, which ends at `deadline` if not before.
  Status follow(Json args, const LineSink& sink, Deadline deadline = Deadline::max());

  Status connect(Deadline deadline);

  // Another thread may set this, to end a call that nobody waits for any more.
  std::atomic<bool> abandoned = false;

 private:
  static constexpr int kLaunchesPerCall = 3;

  Status note_silence(Duration waited);
  Status read_events(Json args, bool live, const LineSink& sink, Deadline deadline);

  const Home home_;
  HttpClient client_;
  Duration patience_ = kUsualPatience;
  std::string_view more_headers_;
  bool may_start_ = true;
  bool has_warned_ = false;
  int launches_left_ = kLaunchesPerCall;
};

// `rollcall restart` writes this and its pid into the home's `stopped` file. While that process
// lives, clients wait and start nothing.
inline constexpr std::string_view kRestarting = "restarting";

std::string new_request_id();

}  // namespace rollcall
