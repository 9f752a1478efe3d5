// Work on a home that no daemon is using: filling it, scanning it, compacting it.
#include <fstream>
#include <random>
#include <set>

#include "core/events/event.h"
#include "eventlog/database.h"
#include "net/engine/log_key.h"
#include "tools/bench/bench.h"
#include "tools/bench/traffic.h"

namespace rollcall::bench {
namespace {

// The pace is the same for every size, so a five-minute window always holds about 12,000 events.
// Ten million of them cover three days.
constexpr Duration kPace{25};
constexpr uint64_t kProjects = 100;
// The first instance gets this share, so that even a small log has a hundred events of it.
constexpr uint64_t kBusyOneIn = 500;
constexpr size_t kAppendedAtOnce = 4096;

template <class T>
T must(Result<T> result) {
  if (!result) throw std::runtime_error(result.error().message);
  if constexpr (!std::is_void_v<T>) return std::move(result).value();
}

LogOptions log_in(const Home& home) { return {.folder = home.log(), .mark = home.head_mark()}; }

// Makes up a log: first the registrations, then heartbeats of instances drawn at random.
class History {
 public:
  History(uint64_t instances, Timestamp start) : instances_(instances), start_(start) {}

  std::string line(Seq seq) {
    const Timestamp time = start_ + kPace * (seq.value - 1) + Duration(random_() % kPace.count());
    return agents_.size() < instances_ ? registration(seq, time) : heartbeat(seq, time);
  }

  void write_ids(const std::string& path) const {
    std::ofstream file(path);
    for (const Agent& agent : agents_) file << agent.id.text() << '\n';
  }

 private:
  struct Agent {
    InstanceId id;
    uint64_t context_percent = 0;
  };

  std::string registration(Seq seq, Timestamp time) {
    const std::string project = fmt::format("project-{}", seq.value % kProjects);
    InstanceId id;
    do {
      id = InstanceId::draw(project, "PS", time, std::to_string(random_()));
    } while (!taken_.insert(id).second);
    agents_.push_back({id});
    const std::string data =
        fmt::format(R"({{"project":"{}","type":"PS","host":"bench"}})", project);
    return EventLine{.seq = seq,
                     .time = time,
                     .type = events::Registered::kType,
                     .instance_id = id.text(),
                     .data = data}
        .to_line();
  }

  std::string heartbeat(Seq seq, Timestamp time) {
    Agent& agent = agents_[seq.value % kBusyOneIn == 0 ? 0 : random_() % agents_.size()];
    agent.context_percent = (agent.context_percent + random_() % 8) % kCheckpointPercent;
    const std::string data = fmt::format(R"({{"context_percent":{}}})", agent.context_percent);
    return EventLine{.seq = seq,
                     .time = time,
                     .type = events::Heartbeat::kType,
                     .instance_id = agent.id.text(),
                     .data = data}
        .to_line();
  }

  const uint64_t instances_;
  const Timestamp start_;
  std::mt19937_64 random_;
  std::vector<Agent> agents_;
  std::set<InstanceId> taken_;
};

// One terminal's conversations, as the daemon would have logged them.
class Lane {
 public:
  explicit Lane(uint64_t seed) : traffic_(seed, "/home/dev/src"), random_(seed) {}

  std::string line(Seq seq, Timestamp time) {
    const Draft draft = next(time);
    const std::string request_id = dump(traffic_.hex(20));
    const std::string request_hash = traffic_.hex(16) + '~' + traffic_.hex(20);
    const std::string data = draft.data();
    return EventLine{.seq = seq,
                     .time = time,
                     .type = draft.type(),
                     .instance_id = draft.instance_id.text(),
                     .request_id = request_id,
                     .request_hash = request_hash,
                     .data = data}
        .to_line();
  }

 private:
  Draft next(Timestamp time) {
    if (turn_ended_) {
      turn_ended_ = false;
      return {open_.back(), usage(), time};
    }
    const Json report = traffic_.next();
    if (has(report, "event_type")) {
      turn_ended_ = text_at(report, "event_type") == events::TurnEnded::kType;
      return Draft::given(open_.back(), text_at(report, "event_type"), at(report, "event_data"));
    }
    if (text_at(report, "kind") == "end") {
      const Draft closed{open_.back(), events::Closed{{text_at(report, "reason")}}};
      open_.pop_back();
      return closed;
    }
    auto facts = json_as<Facts>(report);
    overlay(facts, {.type = "PS",
                    .hooked = true,
                    .parent_id = open_.empty() ? InstanceId() : open_[0],
                    .host = "bench"});
    open_.emplace_back(fmt::format("{}-PS-{:06x}", facts.project, ++instances));
    return {open_.back(), changes_between<events::Registered>({}, facts)};
  }

  events::Usage usage() {
    const auto count = [this](uint64_t most) { return static_cast<int64_t>(random_() % most); };
    events::Usage usage{{},
                        {count(4) == 0 ? "claude-haiku-5-5" : "claude-opus-5-6"},
                        {count(500), count(1'000'000), count(30'000), count(9000)}};
    usage.requests.resize(10);
    for (int64_t& request : usage.requests) request = count(1ULL << 53);
    return usage;
  }

  static inline uint64_t instances = 0;
  Traffic traffic_;
  std::mt19937_64 random_;
  std::vector<InstanceId> open_;  // The conversation, and any sub-agent.
  bool turn_ended_ = false;
};

void write_log(const Arguments& args, Timestamp now,
               const std::function<std::string(Seq)>& line_of) {
  const Home home(args.text("home"));
  const uint64_t events = args.count("events");
  must(home.prepare());
  const std::unique_ptr<Log> log = must(Log::open(log_in(home)));
  must(key_for(home, *log, "bench", now));
  std::vector<std::string> batch;
  for (Seq seq{1}; seq.value <= events; seq = seq.next()) {
    batch.push_back(line_of(seq));
    if (batch.size() < kAppendedAtOnce && seq.value < events) continue;
    must(log->append(batch));
    batch.clear();
  }
  must(log->write_mark());
}

}  // namespace

void fill(const Arguments& args) {
  const Timestamp now = std::chrono::floor<Duration>(std::chrono::system_clock::now());
  const Timestamp start = now - kPace * args.count("events");
  History history(args.count("instances"), start);
  write_log(args, now, std::bind_front(&History::line, &history));
  history.write_ids(args.text("ids"));
  fmt::print(R"({{"start":"{}","end":"{}"}})", format_time(start), format_time(now));
}

void fill_with_work(const Arguments& args) {
  constexpr uint64_t kLanes = 10;
  const Timestamp now = std::chrono::floor<Duration>(std::chrono::system_clock::now());
  const uint64_t events = args.count("events");
  const Duration pace = Duration(std::chrono::days(args.count("days"))) / events;
  std::deque<Lane> lanes;
  while (lanes.size() < kLanes) lanes.emplace_back(lanes.size());
  write_log(args, now, [&](Seq seq) {
    return lanes[seq.value % kLanes].line(seq, now - pace * (events - seq.value));
  });
  fmt::print("{{}}");
}

void scan(const Arguments& args) {
  const auto database =
      must(Database::open(log_in(Home(args.text("home"))), LogOptions::Mode::kRead));
  uint64_t events = 0;
  uint64_t bytes = 0;
  const Stopwatch watch;
  const auto cursor = database->iterate(database->events(), true);
  for (cursor->SeekToFirst(); cursor->Valid(); cursor->Next()) {
    ++events;
    bytes += cursor->value().size();
  }
  must(to_status(cursor->status(), "scan the log"));
  fmt::print(R"({{"count":{},"bytes":{},"rate":{}}})", events, bytes,
             static_cast<double>(events) / watch.seconds());
}

void compact(const Arguments& args) {
  const auto database =
      must(Database::open(log_in(Home(args.text("home"))), LogOptions::Mode::kWrite));
  database->flush();
  for (auto* family : {database->events(), database->nodes(), database->instances()})
    must(to_status((*database)->CompactRange({}, family, nullptr, nullptr), "compact the log"));
  fmt::print("{{}}");
}

}  // namespace rollcall::bench
