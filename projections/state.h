#pragma once

#include "projections/counters/counters.h"
#include "projections/erasure/dated_spans.h"
#include "projections/registry/registry.h"
#include "projections/registry/request_ids.h"

namespace rollcall {

// Every fold that the daemon keeps, up to one position in a log.
struct State {
  // Raise it whenever `apply` or `save` changes, so that older snapshots are passed over.
  static constexpr int kFoldVersion = 13;

  Registry registry;
  RequestIds request_ids;
  Counters counters;
  ImportedDates imported;
  Seq last;
  Timestamp last_time;
  bool stopped = true;  // Whether the last event, if any, is log_stopped.

  void apply(const Event& event);

  std::string save() const;
  static State load(std::string_view saved);
  static constexpr std::string_view kRequired = "counters last last_time stopped";
};
// These are saved as JSON, and each that has an `apply` is given every event.
BOOST_DESCRIBE_STRUCT(State, (), (counters, imported, last, last_time, stopped))

}  // namespace rollcall
