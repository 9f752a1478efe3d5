#include "net/http/event_loop.h"

#include <csignal>
#include <list>
#include <utility>

#include <boost/asio/executor_work_guard.hpp>
#include <boost/asio/io_context.hpp>
#include <boost/asio/post.hpp>
#include <boost/asio/signal_set.hpp>
#include <boost/asio/steady_timer.hpp>

namespace rollcall {

namespace asio = boost::asio;

struct EventLoop::Parts {
  struct Repeater {
    asio::steady_timer timer;
    Duration interval;
    Task task;

    void arm() {
      timer.expires_after(interval);
      timer.async_wait([this](boost::system::error_code cancelled) {
        if (cancelled) return;
        task();
        arm();
      });
    }
  };

  asio::io_context io{1};
  asio::signal_set signals{io, SIGINT, SIGTERM};
  std::list<Repeater> repeaters;
};

EventLoop::EventLoop() : parts_(std::make_unique<Parts>()) {}
EventLoop::~EventLoop() = default;

Post EventLoop::poster() {
  return [this](Task task) { asio::post(parts_->io, std::move(task)); };
}

void EventLoop::every(Duration interval, Task task) {
  parts_->repeaters.push_back({asio::steady_timer(parts_->io), interval, std::move(task)});
  parts_->repeaters.back().arm();
}

void EventLoop::on_stop_signal(Task task) {
  parts_->signals.async_wait([task = std::move(task)](boost::system::error_code cancelled, int) {
    if (!cancelled) task();
  });
}

void EventLoop::run() {
  const auto keep_running = asio::make_work_guard(parts_->io);
  parts_->io.restart();
  parts_->io.run();
}

void EventLoop::stop() { parts_->io.stop(); }
asio::io_context& EventLoop::io() { return parts_->io; }

}  // namespace rollcall
