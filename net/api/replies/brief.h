// The reply to get_brief and to resume_instance.
#pragma once

#include "projections/registry/instance_reply.h"

namespace rollcall::api {

struct BriefWarning {
  std::string code;
  std::string message;

  static constexpr std::string_view kRequired = "code message";
};
BOOST_DESCRIBE_STRUCT(BriefWarning, (), (code, message))

struct BriefReply {
  InstanceReply instance;
  std::string brief;
  std::string resume_command;
  std::string sandbox_command;
  std::vector<BriefWarning> warnings;
  Seq seq;
  bool needs_claim = false;

  static constexpr std::string_view kSchemaName = "Brief";
  static constexpr std::string_view kRequired = "instance brief warnings";
  static constexpr auto kNotes = std::to_array<FieldNote>({
      {"brief", "Markdown, under 8,000 characters."},
      {"resume_command", "For a POSIX shell."},
      {"sandbox_command", "In its place, for one that ran in a sandbox: what to run inside that."},
      {"needs_claim",
       "After a dry run: it is archived or on another host, so its command works only once it has "
       "been resumed with launching."},
  });
};
BOOST_DESCRIBE_STRUCT(BriefReply, (),
                      (instance, brief, resume_command, sandbox_command, warnings, seq,
                       needs_claim))

}  // namespace rollcall::api
