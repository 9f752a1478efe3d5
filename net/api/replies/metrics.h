#pragma once

#include <array>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "core/json/codec.h"

namespace rollcall::api {

BOOST_DEFINE_ENUM_CLASS(MetricKind, kCounter, kGauge, kHistogram)

struct MetricBucket {
  double le = 0;
  uint64_t count = 0;

  static constexpr std::string_view kRequired = "le count";
};
BOOST_DESCRIBE_STRUCT(MetricBucket, (), (le, count))

struct MetricSeries {
  std::map<std::string, std::string> labels;
  std::optional<Number> value;
  std::optional<uint64_t> count;
  std::optional<double> sum;
  std::vector<MetricBucket> buckets;

  static constexpr std::string_view kSchemaName = "Series";
  static constexpr std::string_view kRequired = "labels";
  static constexpr auto kNotes = std::to_array<FieldNote>(
      {{"", "A histogram's has count, sum and cumulative buckets in place of value."}});
};
BOOST_DESCRIBE_STRUCT(MetricSeries, (), (labels, value, count, sum, buckets))

struct Metric {
  std::string name;
  MetricKind type = MetricKind::kGauge;
  std::string help;
  std::vector<MetricSeries> series;

  static constexpr std::string_view kRequired = "name type help series";
};
BOOST_DESCRIBE_STRUCT(Metric, (), (name, type, help, series))

struct MetricsReply {
  int schema_version = 1;
  Timestamp observed_at;
  std::vector<Metric> metrics;

  static constexpr std::string_view kSchemaName = "Metrics";
  static constexpr std::string_view kRequired = "schema_version observed_at metrics";
};
BOOST_DESCRIBE_STRUCT(MetricsReply, (), (schema_version, observed_at, metrics))

}  // namespace rollcall::api
