#include "net/handlers/metrics.h"

#include <algorithm>
#include <cmath>

#include <prometheus/metric_family.h>
#include <prometheus/text_serializer.h>

#include "core/base/version.h"
#include "net/api/replies/metrics.h"

namespace rollcall {
namespace {

using prometheus::ClientMetric;
using prometheus::MetricFamily;
using prometheus::MetricType;
using Labels = std::vector<std::pair<std::string_view, std::string_view>>;

class Catalogue {
 public:
  // Starts a metric, whose series follow. As in Prometheus, a counter's name ends in _total.
  Catalogue& metric(std::string_view name, std::string_view help) {
    families_.push_back({fmt::format("rollcall_{}", name), std::string(help),
                         name.ends_with("_total") ? MetricType::Counter : MetricType::Gauge});
    return *this;
  }

  template <class Number>
  void series(Number value, const Labels& labels = {}) {
    ClientMetric& series = families_.back().metric.emplace_back();
    series.counter.value = series.gauge.value = static_cast<double>(value);
    for (const auto& [name, text] : labels)
      series.label.push_back({std::string(name), std::string(text)});
  }

  void by(std::string_view label, const Counter& counter, Labels labels = {}) {
    labels.emplace_back(label, "");
    for (size_t i = 0; i < counter.labels.size(); ++i) {
      labels.back().second = counter.labels[i];
      series(counter.counts[i], labels);
    }
  }

  void buckets(const Histogram& histogram) {
    families_.back().type = MetricType::Histogram;
    ClientMetric::Histogram& series = families_.back().metric.emplace_back().histogram;
    series.sample_sum = histogram.sum;
    for (size_t i = 0; i < histogram.counts.size(); ++i) {
      series.sample_count += histogram.counts[i];
      series.bucket.push_back(
          {series.sample_count, i < histogram.bounds.size() ? histogram.bounds[i] : INFINITY});
    }
  }

  std::vector<MetricFamily> take() { return std::move(families_); }

 private:
  std::vector<MetricFamily> families_;
};

void add_log_metrics(Catalogue& all, const Counters& counters) {
  all.metric("events_total", "Events in the log.").by("class", counters.events);
  all.metric("closes_total", "Instances closed.").by("reason", counters.closes);
  all.metric("stale_total", "Instances found stale.").by("reason", counters.lapses);
  all.metric("resumes_total", "Instances resumed.").series(counters.resumes);
  all.metric("turns_total", "Turns ended.").by("outcome", counters.turns);
  all.metric("turn_duration_seconds", "From a prompt to the end of its turn.")
      .buckets(counters.turn_seconds);
  all.metric("tools_total", "Tool calls finished.").by("outcome", counters.tools);
  all.metric("tool_duration_seconds", "How long tool calls took, where the harness said.")
      .buckets(counters.tool_seconds);
  all.metric("wakes_total", "Wake events.").by("outcome", counters.wakes);
  all.metric("recoveries_total", "Starts after a crash, restores and recover commands.")
      .by("kind", counters.recoveries);
}

void add_instance_metrics(Catalogue& all, const Registry& registry) {
  std::map<std::pair<InstanceStatus, InstanceState>, size_t> counts;
  for (const Instance& instance : registry.unsettled()) ++counts[{instance.status, instance.state}];
  registry.for_each_settled(
      [&](const InstanceSummary& one) { ++counts[{InstanceStatus::kClosed, one.state}]; });
  all.metric("instances", "This host's instances that are not archived.");
  for (const InstanceStatus status :
       {InstanceStatus::kActive, InstanceStatus::kStale, InstanceStatus::kClosed}) {
    for (const InstanceState state : {InstanceState::kWorking, InstanceState::kWaiting,
                                      InstanceState::kIdle, InstanceState::kUnknown})
      all.series(counts[{status, state}], {{"status", name_of(status)}, {"state", name_of(state)}});
  }
}

void add_health_metrics(Catalogue& all, const Probes& probes) {
  const Timestamp now = probes.clock.wall();
  const Stopwatch probing;
  const health::Report report = health::report(probes.run(), now);
  all.metric("probes_duration_seconds", "How long the health probes took together.")
      .series(probing.seconds());
  all.metric("health_state", "1 for the overall state.");
  for (const std::string& state : names_of<health::State>())
    all.series(name_of(report.state) == state, {{"state", state}});
  all.metric("component_state", "1 for the state of each enabled component.");
  for (const health::ComponentReport& component : report.components) {
    for (const std::string& state : names_of<health::State>()) {
      all.series(component.mode == health::Mode::kEnabled && name_of(component.state) == state,
                 {{"component", component.key}, {"state", state}});
    }
  }
  all.metric("probe_age_seconds", "The age of each component's observation; 0 if it has none.");
  for (const health::ComponentReport& component : report.components) {
    const std::chrono::duration<double> age =
        now - std::min(now, component.observed_at.value_or(now));
    all.series(age.count(), {{"component", component.key}});
  }
}

void add_process_metrics(Catalogue& all, const Metrics& from) {
  const Measurements& measured = from.measured;
  const CommitMeasurements& commits = from.committer.measurements();
  all.metric("build_info", "The daemon's version.").series(1, {{"version", version()}});
  all.metric("requests_total", "HTTP requests answered.");
  for (size_t i = 0; i < measured.requests.size(); ++i) {
    all.by("status", measured.requests[i],
           {{"operation", i < operations().size() ? operations()[i].name : "other"}});
  }
  all.metric("request_duration_seconds", "From a whole request to the start of its reply.")
      .buckets(measured.request_seconds);
  all.metric("connections", "Open connections.").series(measured.connections());
  all.metric("commit_queue_depth", "Events that are decided and not yet synced.")
      .series(from.committer.last_queued().value - from.hosts.own->state().last.value);
  all.metric("commit_wait_seconds", "How long each batch waited for the writer.")
      .buckets(commits.wait_seconds);
  all.metric("commit_sync_seconds", "How long each batch took to hash, write and sync.")
      .buckets(commits.sync_seconds);
  all.metric("commit_batch_events", "Events in each batch.").buckets(commits.batch_events);
  all.metric("writer_lock_seconds", "How long it took to get the home's lock.")
      .series(measured.lock_seconds);
  all.metric("unread_records_total", "Records in harnesses' own files that could not be read.")
      .series(measured.unread_records);
  all.metric("unshown_notices", "Notices that found no desktop or tmux, since one last did.")
      .series(measured.unshown_notices);
  all.metric("disk_free_bytes", "Room on the home's disk.")
      .series(from.home.free_bytes().value_or(0));
}

void add_fleet_metrics(Catalogue& all, const Hosts& hosts) {
  const auto excess = [](uint64_t size, uint64_t done) { return size - std::min(size, done); };
  uint64_t worst_lag = 0;
  size_t silent = 0;
  for (const auto& [name, host] : hosts.followed) {
    const uint64_t verified = host.ledger ? host.ledger->state().last.value : 0;
    worst_lag = std::max(worst_lag, excess(host.announced_size, verified));
    silent += hosts.is_silent(host) ? 1 : 0;
  }
  const uint64_t to_ship = hosts.config.fleet.urls.empty() ? 0 : hosts.own->state().last.value;
  all.metric("fleet_lag_events", "Events not yet shipped; and not yet copied, for the worst host.");
  all.series(excess(to_ship, hosts.shipping.shipped.value), {{"direction", "ship"}});
  all.series(worst_lag, {{"direction", "follow"}});
  all.metric("fleet_hosts", "Followed hosts.");
  all.series(hosts.followed.size() - silent, {{"status", "following"}});
  all.series(silent, {{"status", "silent"}});
}

std::vector<MetricFamily> collect_metrics(const Metrics& from) {
  Catalogue all;
  add_log_metrics(all, from.hosts.own->state().counters);
  add_instance_metrics(all, from.hosts.own->state().registry);
  add_health_metrics(all, from.probes);
  add_process_metrics(all, from);
  add_fleet_metrics(all, from.hosts);
  return all.take();
}

api::MetricSeries series_reply(const ClientMetric& series, MetricType type) {
  api::MetricSeries reply;
  for (const ClientMetric::Label& label : series.label) reply.labels[label.name] = label.value;
  if (type != MetricType::Histogram) {
    reply.value = Number{series.gauge.value};
    return reply;
  }
  reply.count = series.histogram.sample_count;
  reply.sum = series.histogram.sample_sum;
  for (const ClientMetric::Bucket& bucket : series.histogram.bucket) {
    if (std::isfinite(bucket.upper_bound))
      reply.buckets.push_back({bucket.upper_bound, bucket.cumulative_count});
  }
  return reply;
}

api::MetricKind metric_kind_of(MetricType type) {
  if (type == MetricType::Counter) return api::MetricKind::kCounter;
  return type == MetricType::Gauge ? api::MetricKind::kGauge : api::MetricKind::kHistogram;
}

api::Metric metric_reply(const MetricFamily& family) {
  api::Metric reply{family.name, metric_kind_of(family.type), family.help};
  for (const ClientMetric& series : family.metric)
    reply.series.push_back(series_reply(series, family.type));
  return reply;
}

}  // namespace

Status Metrics::handle_json(const Call& call) const {
  api::MetricsReply reply{.observed_at = hosts.clock.wall()};
  for (const MetricFamily& family : collect_metrics(*this))
    reply.metrics.push_back(metric_reply(family));
  return call.answer(encode(reply));
}

Status Metrics::handle_prometheus(const Call& call) const {
  if (!hosts.config.prometheus) {
    return fail(Code::kNotFound,
                "Prometheus text is off; `rollcall restart --prometheus` turns it on");
  }
  return call.answer(prometheus::TextSerializer().Serialize(collect_metrics(*this)));
}

}  // namespace rollcall
