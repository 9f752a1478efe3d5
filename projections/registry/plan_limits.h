// How much of each account's plan is used, in each of its windows, as harnesses last told.
#pragma once

#include "projections/registry/instance.h"

namespace rollcall {

struct PlanLimit {
  std::string harness;
  std::string account;
  int64_t window_minutes = 0;
  double used_percent = 0;
  Timestamp resets_at;
  Timestamp seen_at;
  std::string host;

  static constexpr double kNearPercent = 90;

  static constexpr std::string_view kSchemaName = "PlanLimit";
  static constexpr std::string_view kRequired =
      "harness window_minutes used_percent resets_at seen_at";
  static constexpr auto kNotes = std::to_array<FieldNote>({
      {"account", "The harness's folder."},
      {"seen_at", "When this figure was first told."},
  });
};
BOOST_DESCRIBE_STRUCT(PlanLimit, (),
                      (harness, account, window_minutes, used_percent, resets_at, seen_at, host))

// Such as "42% of 5 hours, resets 14:30", in this process's zone.
std::string limit_in_words(const PlanLimit& limit, Timestamp now);

struct LimitList {
  std::vector<PlanLimit> limits;

  static constexpr std::string_view kSchemaName = "LimitList";
  static constexpr std::string_view kRequired = "limits";
};
BOOST_DESCRIBE_STRUCT(LimitList, (), (limits))

// Its texts are all among those that erasing keeps.
struct PlanLimits {
  struct Entry : PlanLimit {
    std::optional<Timestamp> near_at;  // When this window reached kNearPercent,
    InstanceId near_seen_by;           // and who saw that.

    BOOST_DESCRIBE_CLASS(Entry, (PlanLimit), (near_at, near_seen_by), (), ())
  };

  void apply(const Instance& teller, const events::Limits& told, Timestamp time);
  // What is worth logging of that. Idle agents repeat figures that are out of date.
  events::Limits news_in(const HarnessFacts& teller, events::Limits told, Timestamp now) const;
  // Without those that have reset. With `of`, only those of that conversation's account.
  std::vector<PlanLimit> current(Timestamp now, const HarnessFacts* of = nullptr) const;

  std::vector<Entry> entries;  // By harness, account and window.
};
BOOST_DESCRIBE_STRUCT(PlanLimits, (), (entries))

}  // namespace rollcall
