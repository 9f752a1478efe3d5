// A real Service on a real log in a scratch home. The test's thread is the state's thread.
#pragma once

#include <map>
#include <memory>
#include <optional>

#include "net/handlers/service.h"
#include "tests/support/fake_clock.h"
#include "tests/support/results.h"
#include "tests/support/scratch.h"

namespace rollcall {

class TestService {
 public:
  // Empty until the reply has come.
  using Pending = std::shared_ptr<std::optional<Result<Json>>>;

  // Opens and starts the service, so the log holds log_started. `medium` must outlive this.
  explicit TestService(Config config = {.host_name = "here"}, const Medium* medium = nullptr);
  ~TestService();

  // Runs an operation and waits for its reply. Lines of events come as a list.
  Result<Json> call(std::string_view operation, Json args = Json::object());
  // Does not wait. Writes that are begun before the next wait share one batch.
  Pending begin(std::string_view operation, Json args = Json::object());
  Result<Json> await(const Pending& pending);

  // Registers a project supervisor, with any `more` arguments, and gives its id.
  std::string enroll(std::string_view project = "odin", Json more = Json::object());
  // The instance in get_instance_details.
  Json details(std::string_view id);
  // What query_events gives.
  Json events(Json query = Json::object());
  Seq last() { return service().ledger->log().last(); }

  // Runs posted tasks until `done`. Throws if none comes for a minute.
  void run_until(const std::function<bool()>& done);
  // Waits until every queued event is synced and answered.
  void settle();
  void tick();
  // Lets time pass in steps too short to count as a pause, with a tick after each.
  void advance(Duration time);
  // Lets time pass at once, as when the machine sleeps, and then ticks.
  void pause(Duration time);

  // Appends log_stopped and closes the log.
  void stop();
  // Closes the log with no farewell. Calls in flight get no reply, and may or may not be stored.
  void crash();
  // Opens and starts the service again, after either.
  Status start();
  void restart();
  void crash_and_restart();

  Service& service() { return *service_; }
  const Home& home() const { return home_; }

  // Ticks, with time for retries, until no erasure is unfinished.
  void finish_erasing();

  FakeClock clock;
  uint64_t snapshot_interval = Ledger::Options().snapshot_interval;  // From the next start.
  std::function<std::string()> entropy;                              // A counter, unless replaced.
  std::map<int64_t, Liveness> liveness;   // By pid. A process that is not listed is running.
  FindTerminals find_terminals;           // From the next start.
  std::function<void(Service&)> on_open;  // Runs before each later start, to provide handlers.

 private:
  void post(Task task);
  Task next_task();

  const Scratch scratch_;
  const Home home_{scratch_.path()};
  const Config config_;
  const Medium* const medium_;
  std::mutex mutex_;
  std::condition_variable posted_;
  std::deque<Task> tasks_;
  std::unique_ptr<Service> service_;
};

}  // namespace rollcall
