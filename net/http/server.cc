// g++ 12 silently miscompiles aggregate temporaries, capturing lambdas and ?: inside a co_await
// expression. So all coroutines are in this file, and what they await is built from named locals.
#include "net/http/server.h"

#include <algorithm>
#include <array>
#include <list>
#include <unordered_set>

#include <boost/asio/basic_socket_acceptor.hpp>
#include <boost/asio/co_spawn.hpp>
#include <boost/asio/detached.hpp>
#include <boost/asio/generic/stream_protocol.hpp>
#include <boost/asio/io_context.hpp>
#include <boost/asio/redirect_error.hpp>
#include <boost/asio/steady_timer.hpp>
#include <boost/asio/use_awaitable.hpp>
#include <boost/asio/write.hpp>
#include <poll.h>
#include <spdlog/spdlog.h>
#include <sys/resource.h>

#include "core/os/processes.h"
#include "net/engine/sandbox_caller.h"
#include "net/http/guest_share.h"
#include "net/http/request_parser.h"
#include "net/http/router.h"

namespace rollcall::http {
namespace {

namespace asio = boost::asio;
using namespace std::chrono_literals;

// Naming the executor's type, rather than erasing it, saves allocations in every operation.
using Executor = asio::io_context::executor_type;
using Protocol = asio::generic::stream_protocol;
using Socket = asio::basic_stream_socket<Protocol, Executor>;
using Acceptor = asio::basic_socket_acceptor<Protocol, Executor>;
using Failure = boost::system::error_code;
template <class T = void>
using Coroutine = asio::awaitable<T, Executor>;
constexpr asio::use_awaitable_t<Executor> kAwait;
using Resumption = asio::async_result<asio::use_awaitable_t<Executor>, void()>::handler_type;

constexpr auto kIdleTimeout = 120s;
constexpr auto kRequestTimeout = 10s;
constexpr auto kWriteTimeout = 60s;
constexpr auto kLingerTimeout = 1s;
constexpr auto kStopTimeout = 3s;
constexpr auto kTailKeepAlive = 15s;
constexpr auto kTailPace = 10ms;          // Tails share a wake-up, however fast the log grows.
constexpr size_t kMaxConnections = 4096;  // For each listener.
constexpr size_t kMaxStreams = 256;  // Of live tails, and of replays. Each holds two pages at most.
constexpr size_t kMaxHeldBytes = 64 * limits::kMiB;  // Bodies being read and written, all together.
constexpr size_t kSmallBytes = 4 * limits::kKiB;
constexpr size_t kMaxUnparsedBytes =
    32 * limits::kKiB;  // Bounds chunk extensions and trailers too.

class Connection;

// What the connections share.
struct Shared {
  Router router;
  const Clock& clock;
  const Committer& committer;
  Worker& reader;
  Measurements& measurements;
  std::unordered_set<Connection*> connections;
  size_t tails = 0;
  size_t replays = 0;
  size_t held_bytes = 0;
  bool stopping = false;
  GuestShares guests;
};

// Adds to a shared total for as long as it lives.
class Tally {
 public:
  explicit Tally(size_t& total) : total_(total) {}
  Tally(const Tally&) = delete;
  ~Tally() { set(0); }
  void set(size_t share) { total_ += share - std::exchange(share_, share); }

 private:
  size_t& total_;
  size_t share_ = 0;
};

class Connection {
 public:
  // `share` is null but for a guest.
  Connection(Socket socket, std::shared_ptr<Shared> shared, Caller caller, GuestShare* share)
      : socket_(std::move(socket)),
        shared_(std::move(shared)),
        caller_(std::move(caller)),
        share_(share),
        held_(share ? share->held_bytes : shared_->held_bytes) {
    caller_.left = leaving_.get_token();
    shared_->connections.insert(this);
  }
  ~Connection() { shared_->connections.erase(this); }

  Coroutine<> serve() {
    for (bool keep_alive = true; keep_alive && !shared_->stopping;) {
      begin_request();
      while (parse_more()) {
        Failure failure;
        const asio::mutable_buffer space = make_space();
        auto token = asio::redirect_error(kAwait, failure);
        unparsed_end_ += co_await socket_.async_read_some(space, token);
        if (failure && phase_ == Phase::kIdle) co_return;
        if (failure)
          response_ = Outgoing::refusal(invalid(
              "The request is incomplete: it ended, or stalled, before all of it had arrived"));
      }
      const bool complete = !response_;
      enter(Phase::kWorking);
      const Stopwatch working;
      if (complete) dispatch();
      if (share_) share_->spend(request_.body.size(), working.seconds());
      if (!response_) co_await suspend();
      shared_->measurements.count_request(admission_ ? admission_->route.operation : nullptr,
                                          response_->status, working.seconds());

      keep_alive = complete && parser_.keep_alive() && !request_.is_http_1_0 && !shared_->stopping;
      if (response_->replay) {
        const bool whole = co_await stream(keep_alive);
        keep_alive = keep_alive && whole;
      } else if (!send_response(keep_alive)) {
        const bool sent = co_await flush();
        keep_alive = keep_alive && sent;
      }
      if (!complete) co_await linger();
    }
  }

  // Deadlines are checked once a second for everybody, which spares each request its timers.
  void enforce_deadline(Monotonic now) {
    if (phase_ == Phase::kTailing) return resume();
    if (phase_ == Phase::kWorking && !response_) look_for_caller();
    const bool dismissed = shared_->stopping && phase_ == Phase::kIdle;
    if (now < deadline_ && !dismissed) return;
    Failure ignored;
    socket_.cancel(ignored);
  }

  void wake_if_behind() {
    if (phase_ == Phase::kTailing && response_->replay->is_behind()) resume();
  }

 private:
  enum class Phase { kIdle, kReading, kWorking, kTailing, kWriting };

  Monotonic now() const { return shared_->clock.steady(); }

  void enter(Phase phase, Duration timeout = Duration::zero()) {
    phase_ = phase;
    deadline_ = timeout == Duration::zero() ? Monotonic::max() : now() + timeout;
  }

  Coroutine<> suspend() {
    const auto keep = [this](auto handler) { resumption_.emplace(std::move(handler)); };
    return asio::async_initiate<decltype(kAwait), void()>(keep, kAwait);
  }

  void resume() {
    if (!resumption_) return;
    Resumption go_on = std::move(*resumption_);
    resumption_.reset();
    go_on();
  }

  void begin_request() {
    parser_.begin();
    admission_.reset();
    response_.reset();
    held_.set(0);
    enter(Phase::kIdle, kIdleTimeout);
  }

  // True while the request needs more bytes. A refusal on the way becomes the response.
  bool parse_more() {
    if (response_) return false;
    const Status parsed = parse_buffered();
    if (!parsed) response_ = Outgoing::refusal(parsed.error());
    return parsed && !parser_.is_done();
  }

  Status parse_buffered() {
    while (unparsed_start_ < unparsed_end_ && !parser_.is_done()) {
      if (phase_ == Phase::kIdle) enter(Phase::kReading, kRequestTimeout);
      const size_t taken =
          TRY(parser_.feed({&input_[unparsed_start_], unparsed_end_ - unparsed_start_}));
      unparsed_start_ += taken;
      if (parser_.has_header() && !admission_) TRY(admit());
      if (taken == 0) break;
    }
    held_.set(request_.body.size());
    if (holds_too_much() && request_.body.size() > kSmallBytes) {
      return fail(Code::kOverloaded, "Too many large requests are under way; try again shortly");
    }
    if (unparsed_end_ - unparsed_start_ < kMaxUnparsedBytes) return ok();
    return fail(Code::kTooLarge, "A chunk's extension or trailer is too large");
  }

  bool holds_too_much() const {
    return share_ ? share_->held_bytes > GuestShare::kMostHeldBytes
                  : shared_->held_bytes > kMaxHeldBytes;
  }

  Status admit() {
    if (share_ && !share_->may_go_on(now()))
      return fail(Code::kOverloaded, "This sandbox has sent too much; try again shortly");
    admission_ = TRY(shared_->router.admit(request_, caller_));
    if (request_.expects_continue && !parser_.is_done()) {
      output_ = "HTTP/1.1 100 Continue\r\n\r\n";
      send_at_once();
    }
    return ok();
  }

  asio::mutable_buffer make_space() {
    std::copy(input_.data() + unparsed_start_, input_.data() + unparsed_end_, input_.data());
    unparsed_end_ -= std::exchange(unparsed_start_, 0);
    const bool large = unparsed_end_ > kSmallBytes / 2 || request_.body.size() > kSmallBytes / 2;
    input_.resize(large ? kMaxUnparsedBytes : kSmallBytes);
    return asio::buffer(input_) + unparsed_end_;
  }

  void dispatch() {
    try {
      shared_->router.handle(request_, *admission_, caller_, reply_);
    } catch (const std::exception& error) {
      spdlog::error("A request failed inside rollcall");
      response_ = Outgoing::refusal(fail(Code::kInternal, "Internal error: {}", error.what()));
    }
  }

  // True if it is all sent, as it nearly always is.
  bool send_at_once() {
    const ssize_t sent = ::send(socket_.native_handle(), output_.data(), output_.size(),
                                MSG_NOSIGNAL | MSG_DONTWAIT);
    output_.erase(0, static_cast<size_t>(std::max<ssize_t>(sent, 0)));
    return output_.empty();
  }

  bool send_response(bool keep_alive) {
    if (holds_too_much() && response_->body.size() > 64 * limits::kKiB &&
        request_.method == "GET") {
      response_ = Outgoing::refusal(
          fail(Code::kOverloaded, "Too many large replies are unread; try again shortly"));
    }
    write_head(output_, *response_, false, keep_alive);
    output_.erase(0, std::exchange(sent_ahead_, 0));
    if (request_.method != "HEAD") output_ += response_->body;
    response_->body = std::string();
    const bool sent = send_at_once();
    if (sent && output_.capacity() > kSmallBytes) output_.shrink_to_fit();
    return sent;
  }

  Coroutine<bool> flush() {
    enter(Phase::kWriting, kWriteTimeout);
    held_.set(output_.size());
    Failure failure;
    const asio::const_buffer bytes = asio::buffer(output_);
    auto token = asio::redirect_error(kAwait, failure);
    co_await asio::async_write(socket_, bytes, token);
    std::string().swap(output_);
    held_.set(0);
    co_return !failure;
  }

  // Closing with bytes unread would reset the connection, and could hide the refusal just sent.
  Coroutine<> linger() {
    Failure failure;
    socket_.shutdown(Socket::shutdown_send, failure);
    auto token = asio::redirect_error(kAwait, failure);
    input_.resize(kMaxUnparsedBytes);
    const asio::mutable_buffer space = asio::buffer(input_);
    enter(Phase::kReading, kLingerTimeout);
    while (!failure && now() < deadline_) co_await socket_.async_read_some(space, token);
  }

  void fetch_page() {
    enter(Phase::kWorking);
    page_.reset();
    shared_->reader.run([replay = response_->replay,
                         time = shared_->committer.now()] { return replay->next_page(time); },
                        [this](Result<Replay::Page> page) {
                          page_ = std::move(page);
                          if (phase_ == Phase::kWorking) resume();
                        });
  }

  void add_chunk(std::string_view text) {
    if (text.empty()) return;
    output_.reserve(output_.size() + text.size() + 32);
    if (!request_.is_http_1_0) output_ += fmt::format("{:x}\r\n", text.size());
    output_ += text;
    if (!request_.is_http_1_0) output_ += "\r\n";
  }

  // A replay's reader may shut its sending half and read on. One that finds nothing for a long time
  // writes nothing, and so would not learn otherwise that the reader has left.
  bool peer_is_gone(bool live) {
    pollfd peer{socket_.native_handle(), live ? short{POLLRDHUP} : short{0}, 0};
    return poll(&peer, 1, 0) > 0;
  }

  // On TCP, one that has gone looks like one that has only shut its sending half, until it is sent
  // something. So it is sent the letter that every response starts with.
  void look_for_caller() {
    if (sent_ahead_ == 0 && peer_is_gone(true))
      sent_ahead_ =
          ::send(socket_.native_handle(), "H", 1, MSG_NOSIGNAL | MSG_DONTWAIT) == 1 ? 1 : 0;
    if (peer_is_gone(false)) leaving_.request_stop();
  }

  // False if it broke off. The final chunk is then left out, so that the reader can tell.
  Coroutine<bool> stream(bool keep_alive) {
    const bool live = response_->replay->is_live();
    size_t& streams = live ? shared_->tails : shared_->replays;
    Tally seat(streams);
    seat.set(1);
    if (streams > kMaxStreams) {
      page_ = fail(Code::kOverloaded, "Too many {} are open; the limit is {}",
                   live ? "live tails" : "replays", kMaxStreams);
    } else {
      fetch_page();
      co_await suspend();
    }
    if (!*page_) {
      response_ = Outgoing::refusal(page_->error());
      send_response(keep_alive);
      co_return co_await flush();
    }
    write_head(output_, *response_, !request_.is_http_1_0, keep_alive);
    if (request_.method == "HEAD") co_return co_await flush();

    for (Monotonic last_sent = now(); *page_;) {
      Replay::Page page = std::move(*page_).value();
      add_chunk(std::exchange(page.text, {}));
      if (live && output_.empty() && now() - last_sent > kTailKeepAlive) add_chunk(":\n\n");
      if (page.finished && !request_.is_http_1_0) output_ += "0\r\n\r\n";
      if (!output_.empty()) last_sent = now();
      const bool reading_ahead = !live && !page.finished;
      if (reading_ahead) fetch_page();
      const bool sent = co_await flush();
      enter(Phase::kWorking);
      if (reading_ahead && !page_) co_await suspend();
      if (!sent || page.finished) co_return sent;
      if (reading_ahead && (shared_->stopping || peer_is_gone(live))) break;
      if (reading_ahead) continue;
      if (page.caught_up) {
        enter(Phase::kTailing);
        if (!shared_->stopping) co_await suspend();
      }
      if (shared_->stopping || peer_is_gone(live)) break;
      fetch_page();
      co_await suspend();
    }
    co_return false;
  }

  Socket socket_;
  const std::shared_ptr<Shared> shared_;
  Caller caller_;
  std::stop_source leaving_;
  size_t sent_ahead_ = 0;
  GuestShare* const share_;
  Tally held_;
  Phase phase_ = Phase::kIdle;
  Monotonic deadline_ = Monotonic::max();
  std::optional<Resumption> resumption_;

  std::vector<char> input_;
  size_t unparsed_start_ = 0;
  size_t unparsed_end_ = 0;
  Incoming request_;
  RequestParser parser_{request_};
  std::optional<Router::Admission> admission_;

  std::optional<Outgoing> response_;
  const Router::Reply reply_ = [this](Outgoing response) {
    response_ = std::move(response);
    resume();
  };
  std::optional<Result<Replay::Page>> page_;
  std::string output_;
};

struct Listener {
  enum class Kind { kTcp, kHome, kGuest };

  Acceptor acceptor;
  Kind kind = Kind::kTcp;
  size_t capacity = 0;
  size_t open = 0;

  bool is_full() const { return open >= capacity; }
};

Caller caller_on(Socket& socket, const Listener& listener) {
  if (listener.kind == Listener::Kind::kTcp) return {};
  ucred peer{};
  socklen_t length = sizeof peer;
  getsockopt(socket.native_handle(), SOL_SOCKET, SO_PEERCRED, &peer, &length);
  Caller caller{.pid = peer.pid,
                .is_in_other_pid_namespace = !shares_pid_namespace(peer.pid),
                .is_guest = listener.kind == Listener::Kind::kGuest};
  if (caller.is_guest || caller.is_in_other_pid_namespace)
    caller.sandbox = SandboxCaller::identify(peer.pid, peer.uid, caller.is_guest);
  return caller;
}

void turn_away(Socket& socket, const Error& why) {
  const Outgoing response = Outgoing::refusal(why);
  std::string text;
  write_head(text, response, false, false);
  text += response.body;
  std::array<char, kSmallBytes> unread;
  ::recv(socket.native_handle(), unread.data(), unread.size(), MSG_DONTWAIT);
  ::send(socket.native_handle(), text.data(), text.size(), MSG_NOSIGNAL | MSG_DONTWAIT);
}

Error too_many_connections() {
  return fail(Code::kOverloaded, "Too many connections are open; try again shortly");
}

// Null for one who is no guest.
Result<std::shared_ptr<GuestShare>> share_for(const Caller& caller, Shared& shared,
                                              double seconds) {
  if (!caller.is_guest) return std::shared_ptr<GuestShare>();
  if (!caller.sandbox) return fail(Code::kForbidden, "The daemon cannot see the caller's process");
  const Monotonic now = shared.clock.steady();
  std::shared_ptr<GuestShare> share = shared.guests.of(caller.sandbox->outermost(), now);
  if (!share->may_go_on(now) || share->connections >= GuestShare::kMostConnections)
    return too_many_connections();
  share->spend(0, seconds);
  return share;
}

Coroutine<> converse(Socket socket, std::shared_ptr<Shared> shared,
                     std::shared_ptr<Listener> listener) {
  Tally seat(listener->open);
  seat.set(1);
  const Stopwatch identifying;
  const Caller caller = caller_on(socket, *listener);
  const Result<std::shared_ptr<GuestShare>> share =
      share_for(caller, *shared, identifying.seconds());
  if (!share) co_return turn_away(socket, share.error());
  std::optional<Tally> guests_seat;
  if (share.value()) guests_seat.emplace(share.value()->connections).set(1);
  Connection connection(std::move(socket), std::move(shared), caller, share.value().get());
  co_await connection.serve();
}

Coroutine<> admit_connections(std::shared_ptr<Shared> shared, std::shared_ptr<Listener> listener) {
  const Executor executor = listener->acceptor.get_executor();
  asio::steady_timer pause(executor);
  while (listener->acceptor.is_open()) {
    Failure failure;
    Socket socket(executor);
    auto token = asio::redirect_error(kAwait, failure);
    co_await listener->acceptor.async_accept(socket, token);
    if (failure) {  // Out of descriptors, most likely. Trying again at once would spin.
      pause.expires_after(200ms);
      co_await pause.async_wait(token);
    } else if (listener->is_full()) {
      turn_away(socket, too_many_connections());
    } else {
      asio::co_spawn(executor, converse(std::move(socket), shared, listener), asio::detached);
    }
    // It takes a look through /proc to know a guest, and others must have their turns meanwhile.
    if (listener->kind != Listener::Kind::kGuest) continue;
    pause.expires_after(1ms);
    co_await pause.async_wait(token);
  }
}

// What the descriptor limit leaves for each listener, once RocksDB has had its share.
size_t connections_allowed() {
  constexpr rlim_t kReserved = 400;
  rlimit files{};
  getrlimit(RLIMIT_NOFILE, &files);
  files.rlim_cur = std::min<rlim_t>(files.rlim_max, 65536);
  setrlimit(RLIMIT_NOFILE, &files);
  return std::clamp<size_t>((std::max(files.rlim_cur, kReserved) - kReserved) / 3, 16,
                            kMaxConnections);
}

}  // namespace

class Server::Impl {
 public:
  Impl(EventLoop& loop, Service& service, Tokens tokens)
      : loop_(loop),
        shared_(std::make_shared<Shared>(Shared{Router(service, tokens), service.dependencies.clock,
                                                service.committer, service.workers.reader,
                                                service.metrics.measured})),
        pace_(loop.io()) {
    loop.every(1s, [this] { enforce_deadlines(); });
    service.hosts.on_growth = [this] { wake_tails_soon(); };
    service.metrics.measured.connections = [this] { return shared_->connections.size(); };
    Probes& probes = service.probes;
    probes.of[health::Component::kHttp] = [this, &probes] {
      const bool full = std::ranges::any_of(listeners_, &Listener::is_full);
      return probes.seen_now(full ? health::Reason::kConnectionsFull : health::Reason::kOk);
    };
    probes.of[health::Component::kAuthentication] = [&probes, &home = service.home,
                                                     tokens = std::move(tokens)] {
      return probes.seen_now(check_token_files(home, tokens));
    };
  }

  void listen(Descriptor socket, Listener::Kind kind) {
    if (!socket) return;
    const Executor executor = loop_.io().get_executor();
    Acceptor acceptor(executor, Protocol(kind == Listener::Kind::kTcp ? AF_INET6 : AF_UNIX, 0),
                      socket.release());
    listeners_.push_back(
        std::make_shared<Listener>(Listener{std::move(acceptor), kind, connections_allowed()}));
    asio::co_spawn(executor, admit_connections(shared_, listeners_.back()), asio::detached);
  }

  void stop(Task drained) {
    shared_->stopping = true;
    for (const auto& listener : listeners_) listener->acceptor.close();
    const Clock& clock = shared_->clock;
    loop_.every(2ms, [this, &clock, give_up = clock.steady() + kStopTimeout,
                      drained = std::move(drained)]() mutable {
      enforce_deadlines();
      if (drained && (shared_->connections.empty() || clock.steady() > give_up))
        std::exchange(drained, nullptr)();
    });
  }

 private:
  // Over a copy, because a connection that is woken may end there and then.
  template <class Visit>
  void for_each_connection(Visit visit) {
    const std::vector<Connection*> all(shared_->connections.begin(), shared_->connections.end());
    for (Connection* connection : all) visit(*connection);
  }

  void enforce_deadlines() {
    const Monotonic now = shared_->clock.steady();
    for_each_connection([now](Connection& connection) { connection.enforce_deadline(now); });
  }

  // Twice for each burst of growth: a tail that was busy the first time may have missed its end.
  void wake_tails_soon(bool again = true) {
    if (shared_->tails == 0) return;
    wake_again_ = again;
    if (pacing_) return;
    pacing_ = true;
    pace_.expires_after(kTailPace);
    pace_.async_wait([this](Failure cancelled) {
      if (cancelled) return;
      pacing_ = false;
      for_each_connection([](Connection& connection) { connection.wake_if_behind(); });
      if (wake_again_) wake_tails_soon(false);
    });
  }

  EventLoop& loop_;
  const std::shared_ptr<Shared> shared_;
  std::vector<std::shared_ptr<Listener>> listeners_;
  asio::steady_timer pace_;
  bool pacing_ = false;
  bool wake_again_ = false;
};

Server::Server(EventLoop& loop, Service& service, Tokens tokens, Sockets sockets)
    : impl_(std::make_unique<Impl>(loop, service, std::move(tokens))) {
  impl_->listen(std::move(sockets.tcp), Listener::Kind::kTcp);
  impl_->listen(std::move(sockets.home), Listener::Kind::kHome);
  impl_->listen(std::move(sockets.guest), Listener::Kind::kGuest);
}

Server::~Server() = default;

void Server::stop(Task drained) { impl_->stop(std::move(drained)); }

}  // namespace rollcall::http
