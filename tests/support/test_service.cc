#include "tests/support/test_service.h"

#include "core/base/text.h"

namespace rollcall {
namespace {

constexpr Duration kLongestStep = std::chrono::seconds(2);

Result<Json> read_reply(const Operation& operation, const Result<std::string>& body) {
  if (!body) return body.error();
  if (operation.media_type == kJsonType) return parse_json(body.value(), 2 * limits::kNesting);
  if (operation.media_type != kLinesType) return Json(body.value());
  Json lines = Json::array();
  for (const std::string& line : split(body.value(), '\n')) lines.push_back(parse_stored(line));
  return lines;
}

}  // namespace

TestService::TestService(Config config, const Medium* medium)
    : entropy([drawn = 0]() mutable { return std::to_string(++drawn); }),
      config_(std::move(config)),
      medium_(medium) {
  must(home_.prepare());
  must(start());
}

TestService::~TestService() { crash(); }

Result<Json> TestService::call(std::string_view operation, Json args) {
  return await(begin(operation, std::move(args)));
}

TestService::Pending TestService::begin(std::string_view operation, Json args) {
  auto pending = std::make_shared<Pending::element_type>();
  const Operation& named = operation_named(operation);
  service_->routes.call(named, {.others = std::move(args)}, {},
                        [pending, &named](const Result<std::string>& body) {
                          if (pending->has_value())
                            throw std::logic_error("A call was answered twice");
                          pending->emplace(read_reply(named, body));
                        });
  return pending;
}

Result<Json> TestService::await(const Pending& pending) {
  run_until([&] { return pending->has_value(); });
  return **pending;
}

std::string TestService::enroll(std::string_view project, Json more) {
  more.emplace("project", project);
  more.emplace("instance_type", "PS");
  return text_at(must(call("register_instance", std::move(more))), "instance_id");
}

Json TestService::details(std::string_view id) {
  return at(must(call("get_instance_details", {{"instance_id", id}})), "instance");
}

Json TestService::events(Json query) { return must(call("query_events", std::move(query))); }

void TestService::post(Task task) {
  const std::scoped_lock lock(mutex_);
  tasks_.push_back(std::move(task));
  posted_.notify_one();
}

Task TestService::next_task() {
  std::unique_lock lock(mutex_);
  if (!posted_.wait_for(lock, std::chrono::minutes(1), [this] { return !tasks_.empty(); })) {
    throw std::runtime_error("The service has nothing left to do, yet the test still waits");
  }
  Task task = std::move(tasks_.front());
  tasks_.pop_front();
  return task;
}

void TestService::run_until(const std::function<bool()>& done) {
  while (!done()) next_task()();
}

void TestService::settle() {
  bool settled = false;
  service().writes.queue.after_sync([&](const Result<Seq>&) { settled = true; });
  run_until([&] { return settled; });
}

void TestService::tick() {
  service_->tick();
  // Runs what has been posted so far, as the daemon's loop would between ticks.
  bool reached = false;
  post([&] { reached = true; });
  run_until([&] { return reached; });
  settle();
}

void TestService::advance(Duration time) {
  for (; time > kLongestStep; time -= kLongestStep) pause(kLongestStep);
  pause(time);
}

void TestService::pause(Duration time) {
  clock.advance(time);
  tick();
}

void TestService::finish_erasing() {
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::minutes(1);
  do {
    if (std::chrono::steady_clock::now() > deadline) throw std::runtime_error("Still erasing");
    pause(kLongestStep);
    run_until([&] { return service_->eraser.is_idle(); });
  } while (service_->ledger->log().has_replaced_lines() || is_present(home_.erasing()) ||
           !service_->committer.admits());
}

void TestService::stop() {
  bool stopped = false;
  service_->stop([&] { stopped = true; });
  run_until([&] { return stopped; });
  crash();
}

void TestService::crash() {
  service_.reset();
  tasks_.clear();  // No other thread is left.
}

Status TestService::start() {
  const Dependencies dependencies{.clock = clock,
                                  .post = [this](Task task) { post(std::move(task)); },
                                  .entropy = [this] { return entropy(); },
                                  .liveness =
                                      [this](const Process& process) {
                                        if (!process.observable()) return Liveness::kUnknown;
                                        const auto found = liveness.find(process.pid);
                                        return found == liveness.end() ? Liveness::kRunning
                                                                       : found->second;
                                      },
                                  .find_terminals = find_terminals,
                                  .medium = medium_,
                                  .snapshot_interval = snapshot_interval};
  service_ = TRY(Service::open(home_, config_, dependencies));
  if (on_open) on_open(*service_);
  std::optional<Status> started;
  service_->start([&](Status status) { started = std::move(status); });
  run_until([&] { return started.has_value(); });
  return *started;
}

void TestService::restart() {
  stop();
  must(start());
}

void TestService::crash_and_restart() {
  crash();
  must(start());
}

}  // namespace rollcall
