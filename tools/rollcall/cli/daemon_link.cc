#include "tools/rollcall/cli/daemon_link.h"

#include <csignal>
#include <thread>
#include <utility>

#include <unistd.h>

#include "core/base/crypto.h"
#include "core/base/text.h"
#include "core/events/line.h"
#include "core/home/place.h"
#include "net/api/operation.h"
#include "tools/rollcall/cli/command.h"
#include "tools/rollcall/cli/daemon_control.h"
#include "tools/rollcall/views/terminal.h"

namespace rollcall {
namespace {

constexpr Duration kRetryPause(5);

// The arguments of query_events that say how to go on after a break.
struct StreamPosition {
  std::string order;
  std::optional<uint64_t> after;
  std::optional<uint64_t> before;
  std::optional<uint64_t> limit;
};
BOOST_DESCRIBE_STRUCT(StreamPosition, (), (order, after, before, limit))

// Those that say whether a write may be sent twice.
struct RetryArguments {
  std::string kind;  // Of a report.
  Json request_id;
};
BOOST_DESCRIBE_STRUCT(RetryArguments, (), (kind, request_id))

bool is_abandoned_restart(std::string_view mark) {
  if (!mark.starts_with(kRestarting)) return false;
  const std::optional<uint64_t> pid = parse_count(trim(mark.substr(kRestarting.size())));
  return pid && kill(static_cast<pid_t>(*pid), 0) != 0 && errno == ESRCH;
}

Result<HttpRequest> request_for(const Operation& operation, Json args) {
  HttpRequest request{operation.method, std::string(operation.path)};
  if (operation.has_id_in_path()) {
    const std::string id = has(args, "instance_id") ? as_text(args["instance_id"]) : "";
    if (trim(id).empty()) return invalid("'instance_id' is required").with("field", "instance_id");
    request.target.replace(request.target.find("{id}"), 4, percent_encode(id));
    args.erase("instance_id");
  }
  if (operation.method == "POST") {
    request.body = dump(args);
    return request;
  }
  char separator = '?';
  for (const auto& [key, value] : args.items()) {
    if (value.is_null()) continue;
    request.target +=
        std::exchange(separator, '&') + percent_encode(key) + '=' + percent_encode(as_text(value));
  }
  return request;
}

// Cuts a body into lines, and takes the events out of server-sent frames.
class LineCutter {
 public:
  LineCutter(bool framed, const DaemonLink::LineSink& sink) : framed_(framed), sink_(sink) {}

  bool feed(std::string_view bytes) {
    for (size_t end = bytes.find('\n'); end != std::string_view::npos; end = bytes.find('\n')) {
      std::string_view line =
          partial_.empty() ? bytes.substr(0, end) : partial_.append(bytes.substr(0, end));
      bytes.remove_prefix(end + 1);
      if (!framed_ || line.starts_with("data: ")) {
        if (framed_) line.remove_prefix(6);
        ++count;
        last = parse_count(line.substr(7, line.find(',') - 7));  // After {"seq":
        if (!sink_(line)) return false;
      }
      partial_.clear();
    }
    partial_ += bytes;
    return true;
  }

  uint64_t count = 0;
  std::optional<uint64_t> last;

 private:
  const bool framed_;
  const DaemonLink::LineSink& sink_;
  std::string partial_;
};

}  // namespace

std::string new_request_id() { return to_hex(random_bytes(10)); }

DaemonLink::DaemonLink(Home home) : home_(std::move(home)) {
  client_.on_silence = std::bind_front(&DaemonLink::note_silence, this);
}

// A query may take long, but a daemon that runs answers a second request at once.
Status DaemonLink::note_silence(Duration waited) {
  if (abandoned) return fail(Code::kUnavailable, "The call was cancelled");
  if (waited != Duration(1500) || has_warned_) return ok();
  HttpClient other;
  has_warned_ = other.connect(SocketName(home_.socket()).text()) &&
                !other.send({"GET", "/livez"}, deadline_in(Duration(1000)));
  if (has_warned_)
    warn(
        "The daemon does not answer; it may be suspended. Still waiting. `rollcall doctor` says "
        "more");
  return ok();
}

Status DaemonLink::connect(Deadline deadline) {
  while (!client_.is_connected()) {
    Status connected = client_.connect(SocketName(home_.socket()).text());
    if (connected) return connected;
    if (home_.is_guest())
      return fail(Code::kUnavailable,
                  "The host's daemon does not answer at {}; run `rollcall start` on the host",
                  home_.socket().string());
    if (has_passed(deadline)) return connected;
    if (!home_.lock_holder()) {
      if (!may_start_)
        return fail(Code::kUnavailable, "The daemon is not running; `rollcall start` starts it");
      if (is_away_from_daemon(home_))
        return fail(Code::kUnavailable,
                    "The daemon is not running, and belongs outside this sandbox. Run `rollcall "
                    "start` there or, if the home is this sandbox's own, here");
      if (!is_present(home_.stopped())) {
        if (launches_left_-- <= 0) {
          return fail(Code::kUnavailable, "The daemon keeps ending; {} may say why",
                      home_.daemon_log().string());
        }
        TRY(launch_daemon(home_, {"--started-by", std::to_string(getpid())}, deadline));
        continue;
      }
      const std::string mark = read_trimmed(home_.stopped());
      if (is_abandoned_restart(mark)) {
        remove_quietly(home_.stopped());
      } else if (!mark.starts_with(kRestarting)) {
        return fail(
            Code::kUnavailable,
            "The daemon was stopped with `rollcall stop`; `rollcall start` starts it again");
      }
    }
    std::this_thread::sleep_for(kRetryPause);
  }
  return ok();
}

Result<std::string> DaemonLink::call(std::string_view name, Json args) {
  const Operation& operation = operation_named(name);
  // Finding an instance and a heartbeat are harmless to repeat, and too frequent to remember.
  const auto given = json_as<RetryArguments>(args);
  const bool repeatable = given.kind == "join" || given.kind == "heartbeat";
  if (operation.takes("request_id") && given.request_id.is_null() && !repeatable)
    args.update(as_json(RetryArguments{.request_id = new_request_id()}));
  HttpRequest request = TRY(request_for(operation, std::move(args)));
  request.more_headers = more_headers_;
  const Deadline deadline = deadline_in(patience_);
  launches_left_ = kLaunchesPerCall;
  std::optional<Error> refusal;  // It says more than a last try that ran out of time.
  while (true) {
    TRY(connect(deadline));
    Result<HttpResponse> response = client_.send(request, deadline);
    if (response && response.value().status < 300) return std::move(response).value().body;
    Error error =
        response ? Error::from_json(parse_stored(response.value().body)) : response.error();
    const bool passing =
        !response || has(error.details, "outcome") || flag_at(error.details, "transient");
    if (!passing || abandoned || has_passed(deadline))
      return !response && refusal ? *refusal : error;
    if (response) refusal = error;
    std::this_thread::sleep_for(kRetryPause);
  }
}

Status DaemonLink::stream(Json args, const LineSink& sink) {
  return read_events(std::move(args), false, sink, Deadline::max());
}

Status DaemonLink::follow(Json args, const LineSink& sink, Deadline deadline) {
  return read_events(std::move(args), true, sink, deadline);
}

Status DaemonLink::read_events(Json args, bool live, const LineSink& sink, Deadline deadline) {
  const Operation& query = operation_named("query_events");
  args = TRY(check_fields(query.arguments, args, wall_time()));
  for (int breaks = 0;; ++breaks) {
    // A tail outwaits a daemon that is away.
    if (Status connected = connect(std::min(deadline, deadline_in(patience_))); !connected) {
      if (!live || breaks == 0 || has_passed(deadline)) return connected;
      std::this_thread::sleep_for(Duration(200));
      continue;
    }
    HttpRequest request = TRY(request_for(query, args));
    if (live) request.accept = "text/event-stream";
    LineCutter cutter(live, sink);
    const Result<HttpResponse> response =
        client_.send(request, deadline, [&](std::string_view bytes) { return cutter.feed(bytes); });
    if (response) {
      return response.value().status < 300 ? ok()
                                           : Error::from_json(parse_stored(response.value().body));
    }
    if (has_passed(deadline) || (!live && breaks > 0 && cutter.count == 0)) return response.error();
    if (cutter.count > 0) launches_left_ = kLaunchesPerCall;
    auto position = json_as<StreamPosition>(args);
    std::optional<uint64_t>& bound = position.order == "desc" ? position.before : position.after;
    if (cutter.last) bound = cutter.last;
    if (position.limit == cutter.count) return ok();
    if (position.limit) *position.limit -= cutter.count;
    args.update(as_json(position));
    std::this_thread::sleep_for(kRetryPause);
  }
}

}  // namespace rollcall
