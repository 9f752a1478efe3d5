// The replies to writes, and to the probes.
#pragma once

#include "projections/registry/instance_reply.h"
#include "projections/registry/plan_limits.h"

namespace rollcall::api {

struct WriteReply : InstanceReply {
  Seq seq;

  static constexpr std::string_view kSchemaName = "WriteReply";
  static constexpr std::string_view kRequired = "seq";
};
BOOST_DESCRIBE_STRUCT(WriteReply, (InstanceReply), (seq))

struct SeenReply : InstanceReply {
  Seq seq;

  static constexpr std::string_view kSchemaName = "SeenReply";
  static constexpr auto kNotes =
      std::to_array<FieldNote>({{"seq", "Absent if nothing was appended."}});
};
BOOST_DESCRIBE_STRUCT(SeenReply, (InstanceReply), (seq))

struct HeartbeatReply : WriteReply {
  bool stale = false;
  std::vector<Message> messages;

  static constexpr std::string_view kSchemaName = "HeartbeatReply";
  static constexpr std::string_view kRequired = "stale";
  static constexpr auto kNotes =
      std::to_array<FieldNote>({{"stale", "Whether it was stale until this heartbeat."}});
};
BOOST_DESCRIBE_STRUCT(HeartbeatReply, (WriteReply), (stale, messages))

// What a hook needs to know. Unless the caller prefers a minimal reply, it comes with all the
// fields of the instance, if the report concerned one.
struct ReportReply {
  InstanceId instance_id;
  bool unroutable = false;
  Seq seq;
  std::vector<Message> messages;
  BriefForm owed_brief = BriefForm::kNone;
  bool brief_due = false;
  int64_t stale_after_ms = 0;
  std::vector<PlanLimit> limits;
  int64_t others_need_you = 0;

  using AlsoWith = InstanceReply;
  static constexpr std::string_view kSchemaName = "ReportReply";
  static constexpr std::string_view kRequired = "stale_after_ms";
  static constexpr auto kNotes = std::to_array<FieldNote>({
      {"",
       "With the fields of the instance, if the report concerned one, unless it was sent with the "
       "header Prefer: return=minimal."},
      {"seq", "Absent if nothing was appended."},
      {"owed_brief",
       "The model should be given its brief. This is said until a report of the kind briefed."},
      {"brief_due", "Its context was compacted, and no start hook has given it its brief."},
      {"limits", "For a status line: those of its account."},
      {"others_need_you", "For a status line: how many do, besides itself and its sub-agents."},
  });
};
BOOST_DESCRIBE_STRUCT(ReportReply, (),
                      (instance_id, unroutable, seq, messages, owed_brief, brief_due,
                       stale_after_ms, limits, others_need_you))

struct BatchReply {
  Seq first_seq;
  Seq seq;

  static constexpr std::string_view kSchemaName = "BatchReply";
  static constexpr std::string_view kRequired = "first_seq seq";
  static constexpr auto kNotes = std::to_array<FieldNote>({{"seq", "The last."}});
};
BOOST_DESCRIBE_STRUCT(BatchReply, (), (first_seq, seq))

struct ProbeReply {
  std::string status;

  static constexpr std::string_view kSchemaName = "Probe";
  static constexpr std::string_view kRequired = "status";
};
BOOST_DESCRIBE_STRUCT(ProbeReply, (), (status))

}  // namespace rollcall::api
