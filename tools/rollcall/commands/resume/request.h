// What `resume` asks the daemon, and what it gets.
#pragma once

#include <optional>
#include <string>

#include "net/api/replies/brief.h"
#include "tools/rollcall/cli/daemon_link.h"

namespace rollcall {

// The arguments of resume_instance as they were typed, for the daemon to check.
struct ResumeArguments {
  std::optional<std::string> instance_id_hint;
  Json harness;  // These two are objects, or texts that hold one.
  Json process;
  std::optional<std::string> address;
  std::optional<std::string> request_id;
  bool dry_run = false;
  bool launching = false;
  bool unsandboxed = false;
};
BOOST_DESCRIBE_STRUCT(ResumeArguments, (),
                      (instance_id_hint, harness, process, address, request_id, dry_run, launching,
                       unsandboxed))

struct ResumeReply : api::BriefReply {
  std::string body;  // As it came, for --json.

  const std::string& id() const { return instance.instance_id.text(); }
  // Whether it ran in a sandbox that the caller is outside, and nobody has asked to take it out.
  bool belongs_inside(const ResumeArguments& arguments) const {
    return instance.sandboxed && !arguments.unsandboxed && resume_command.empty();
  }
};

inline Result<ResumeReply> ask_to_resume(DaemonLink& daemon, const ResumeArguments& arguments) {
  std::string body = TRY(daemon.call("resume_instance", as_json(arguments)));
  return ResumeReply{decode<api::BriefReply>(body), std::move(body)};
}

}  // namespace rollcall
