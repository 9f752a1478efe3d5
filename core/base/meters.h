// Counts whose labels and buckets are fixed, so that no input can add a series.
#pragma once

#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include <boost/describe/class.hpp>

namespace rollcall {

struct Counter {
  // `labels` must outlive it. The last one takes whatever is not listed.
  explicit Counter(std::span<const std::string_view> labels)
      : labels(labels), counts(labels.size()) {}

  void add(std::string_view label);

  std::span<const std::string_view> labels;
  std::vector<uint64_t> counts;
};
BOOST_DESCRIBE_STRUCT(Counter, (), (counts))

struct Histogram {
  // `bounds` must outlive it, and rise.
  explicit Histogram(std::span<const double> bounds) : bounds(bounds), counts(bounds.size() + 1) {}

  void add(double value);

  std::span<const double> bounds;
  std::vector<uint64_t>
      counts;  // Of values up to each bound and over the one before; then the rest.
  double sum = 0;
};
BOOST_DESCRIBE_STRUCT(Histogram, (), (counts, sum))

}  // namespace rollcall
