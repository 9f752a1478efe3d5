#include "tools/rollcall/agent/bridge.h"

#include <algorithm>
#include <array>
#include <condition_variable>
#include <csignal>
#include <deque>
#include <future>
#include <mutex>

#include <poll.h>
#include <unistd.h>

#include "core/base/text.h"
#include "core/os/processes.h"
#include "core/os/signals.h"
#include "tools/rollcall/agent/base_report.h"
#include "tools/rollcall/agent/bridge_session.h"

namespace rollcall {
namespace {

using namespace std::chrono_literals;

// A client that only probes is gone by then, and a start hook has had its say.
constexpr auto kPresenceDelay = 1s;
constexpr size_t kLongestLine = limits::kBodyBytes + 16 * limits::kKiB;
constexpr size_t kMaxWaitingCalls = 256;

// The reading thread answers the handshake and the lists by itself, so that they never wait for
// storage. Calls and heartbeats go to one other thread, in order.
class Bridge {
 public:
  Bridge(const Home& home, bool presence)
      : harness_(identify_process(harness_pid())),
        transport_{.is_bridge = true, .is_guest = home.is_guest()},
        session_(home, harness_.pid, presence) {}

  // Does not return: the other thread may be stuck on a frozen daemon, and must not hold up the
  // exit.
  [[noreturn]] void run(int signals) {
    const std::future<void> worker = std::async(std::launch::async, [this] { work(); });
    const bool input_ended = read_input(signals);
    {
      const std::scoped_lock lock(mutex_);
      if (!input_ended) waiting_.clear();
      ending_ = true;
    }
    wake_.notify_one();
    if (worker.wait_for(input_ended ? 25s : 2s) == std::future_status::ready)
      worker.wait();  // Joins it.
    _exit(0);
  }

 private:
  bool harness_lives() const { return liveness_of(harness_) != Liveness::kGone; }

  // True at the end of the input; false for a signal, or the harness's death.
  bool read_input(int signals) {
    const int parent = getppid();
    std::array<pollfd, 2> watched = {{{STDIN_FILENO, POLLIN, 0}, {signals, POLLIN, 0}}};
    std::array<char, 16384> buffer;
    while (true) {
      if (poll(watched.data(), watched.size(), 1000) <= 0) {
        if (getppid() != parent || !harness_lives()) return false;
        continue;
      }
      if (watched[1].revents != 0) return false;
      const ssize_t count = read(STDIN_FILENO, buffer.data(), buffer.size());
      if (count < 0 && errno == EAGAIN) continue;
      take_bytes(count > 0 ? std::string_view(buffer.data(), static_cast<size_t>(count)) : "\n");
      if (count <= 0) return true;
    }
  }

  void take_bytes(std::string_view bytes) {
    while (!bytes.empty()) {
      const size_t end = bytes.find('\n');
      if (line_.size() <= kLongestLine) line_ += bytes.substr(0, end);
      if (end == std::string_view::npos) return;
      bytes.remove_prefix(end + 1);
      const std::string line = std::exchange(line_, {});
      if (line.size() > kLongestLine) {
        send(dump(mcp::oversize_reply(line)));
      } else if (!trim(line).empty()) {
        take_delivery(mcp::receive(line, transport_));
      }
    }
  }

  void take_delivery(mcp::Delivery delivery) {
    std::unique_lock lock(mutex_);
    for (const mcp::Message& message : delivery.messages) notice(message);
    const auto is_call = [](const mcp::Message& message) { return message.call.has_value(); };
    if (std::ranges::any_of(delivery.messages, is_call) && waiting_.size() < kMaxWaitingCalls) {
      waiting_.push_back(std::move(delivery));
      lock.unlock();
    } else {
      lock.unlock();
      for (mcp::Message& message : delivery.messages) {
        if (message.call)
          message.reply =
              mcp::answer(*message.call,
                          fail(Code::kOverloaded, "Too many calls are waiting; try again shortly"));
      }
      send(delivery.response());
    }
    wake_.notify_one();
  }

  // With the lock held.
  void notice(const mcp::Message& message) {
    const Json& result = at(message.reply, "result");
    if (message.method == "initialize" && result.is_object())
      transport_.version = text_at(result, "protocolVersion");
    for (const Json* info :
         {&at(message.params, "clientInfo"),
          &at(at(message.params, "_meta"), "io.modelcontextprotocol/clientInfo")}) {
      if (has(*info, "name")) client_name_ = text_at(*info, "name");
    }
    if (next_heartbeat_ == Deadline::max() && (message.call || result.is_object()) &&
        message.method != "server/discover") {
      next_heartbeat_ = deadline_in(kPresenceDelay);
    }
    if (message.method != "notifications/cancelled") return;
    const Json& id = at(message.params, "requestId");
    if (in_hand_ == id && !id.is_null()) session_.abandoned() = true;
    std::erase_if(waiting_, [&](const mcp::Delivery& waiting) {
      return !waiting.is_batch && waiting.messages[0].call->id == id;
    });
  }

  void work() {
    std::unique_lock lock(mutex_);
    while (!ending_ || !waiting_.empty()) {
      session_.meet(client_name_);
      if (has_passed(next_heartbeat_) && !ending_) {
        lock.unlock();
        const Duration pause = session_.keep_present();
        lock.lock();
        next_heartbeat_ = deadline_in(pause);
      } else if (!waiting_.empty()) {
        serve_next(lock);
      } else {
        wake_.wait_until(lock, std::min(next_heartbeat_, deadline_in(1h)));
      }
    }
    lock.unlock();
    // A harness that was killed did not mean to end: its instance goes stale, to be resumed.
    if (harness_lives()) session_.leave();
  }

  void serve_next(std::unique_lock<std::mutex>& lock) {
    mcp::Delivery delivery = std::move(waiting_.front());
    waiting_.pop_front();
    for (mcp::Message& message : delivery.messages) {
      if (!message.call) continue;
      in_hand_ = message.call->id;
      lock.unlock();
      Json reply = mcp::answer(*message.call, session_.serve(*message.call));
      lock.lock();
      in_hand_ = nullptr;
      if (!session_.abandoned().exchange(false)) message.reply = std::move(reply);
    }
    lock.unlock();
    send(delivery.response());
    lock.lock();
  }

  void send(const std::string& message) {
    const std::scoped_lock lock(output_mutex_);
    // If this fails, the harness has gone, which the reading thread is about to find.
    if (!message.empty()) static_cast<void>(write_all(STDOUT_FILENO, message + '\n'));
  }

  const Process harness_;
  mcp::Transport transport_;
  std::string line_;
  BridgeSession session_;
  std::mutex output_mutex_;

  std::mutex mutex_;  // Guards what follows.
  std::condition_variable wake_;
  std::deque<mcp::Delivery> waiting_;
  Json in_hand_;  // The id of the call being served.
  std::string client_name_;
  Deadline next_heartbeat_ = Deadline::max();
  bool ending_ = false;
};

}  // namespace

Result<int> run_bridge(const Home& home, bool presence) {
  std::signal(SIGPIPE, SIG_IGN);
  const Descriptor signals = TRY(watch_ending_signals());
  Bridge(home, presence).run(signals.get());
}

}  // namespace rollcall
