#include "net/handlers/resume_plan.h"

#include "core/base/text.h"
#include "core/harness/resume_command.h"
#include "core/os/files.h"
#include "core/os/processes.h"

namespace rollcall {
namespace {

bool can_reopen(const Path& transcript, const Harness* program) {
  std::error_code missing;
  const uintmax_t size = std::filesystem::file_size(transcript, missing);
  if (missing || !program || !program->holds_conversation || size > limits::kMiB) return !missing;
  return program->holds_conversation(read_trimmed(transcript));
}

std::string find_folder(const Facts& facts, std::vector<Warning>& warnings) {
  const std::string& cwd = facts.harness.cwd;
  if (cwd.empty() || is_present(cwd)) return cwd;
  // For a worktree of a bare repository or of a submodule, `repo` is git's own folder.
  const GitFacts git = facts.git.value_or(GitFacts());
  for (const std::string& checkout : {git.worktree, git.repo}) {
    if (checkout.empty() || !is_present(Path(checkout) / ".git")) continue;
    warnings.push_back(
        {"cwd_missing",
         fmt::format("The folder that it started in is not on this machine, so it goes on in {}.",
                     checkout)});
    return checkout;
  }
  warnings.push_back({"cwd_missing",
                      "The folder that it started in is not on this machine, so it goes on "
                      "wherever the command is run."});
  return {};
}

// What was stored may come from another host, or another release.
HarnessLaunch check_launch(const Harness& program, const Facts& facts,
                           std::vector<Warning>& warnings) {
  const HarnessLaunch stored = facts.launch.value_or(HarnessLaunch());
  HarnessLaunch launch = allowed_of(program, stored, [](const std::string& path) {
    return path.starts_with('/') && is_present(path) ? std::optional(path) : std::nullopt;
  });
  if (launch.args != stored.args || launch.env != stored.env) {
    warnings.push_back({"launch_changed",
                        "Some of its flags or variables are left out: they name what is not on "
                        "this machine, or are not ones that rollcall repeats.",
                        false});
  }
  if (const std::vector<std::string> flags = bypasses_in(program, launch); !flags.empty()) {
    warnings.push_back({"bypasses_permissions",
                        fmt::format("As before, it bypasses permissions: {}", join(flags, ", ")),
                        false});
  }
  return launch;
}

}  // namespace

std::string plan_resume_inside(const Instance& instance) {
  const Profile& profile = *instance.profile;
  const Harness* program = find_harness(profile.harness.name);
  if (!program || !profile.agent_id.empty()) return {};
  const std::string& session_id = profile.harness.session_id;
  ResumePlan plan{.instance_id = instance.id, .has_work = true};
  plan.session_id = session_id.substr(0, session_id.find('~'));
  plan.folder = profile.sandbox ? profile.sandbox.folder : profile.harness.cwd;
  if (!plan.folder.starts_with('/')) plan.folder.clear();
  plan.launch = allowed_in_sandbox(*program, profile.launch.value_or(HarnessLaunch()));
  const std::string is_inside =
      profile.sandbox.is_guest
          ? R"(test -n "$ROLLCALL_GUEST")"
          : fmt::format(R"sh(test "$(readlink /proc/self/ns/pid)" != '{}')sh", own_pid_namespace());
  return is_inside + " && " + resume_command(*program, plan);
}

std::string plan_resume(const Instance& instance, const std::string& harness,
                        std::vector<Warning>& warnings) {
  const Profile& profile = *instance.profile;
  const Harness* own = find_harness(profile.harness.name);
  const Harness* program = harness.empty() ? own : find_harness(ascii_lower(harness));
  // One that a person opened, and never gave anything to do.
  const bool blank = profile.terminal && profile.hooked && !instance.has_worked;
  ResumePlan plan{.instance_id = instance.id, .has_work = !blank};

  const std::string& transcript = profile.harness.transcript_path;
  if (transcript.empty() || can_reopen(transcript, own)) {
    if (program == own && profile.agent_id.empty()) plan.session_id = profile.harness.session_id;
  } else if (plan.has_work) {
    warnings.push_back(
        {"transcript_missing",
         "Its transcript is not on this machine, so it can go on from its brief only."});
  }
  plan.folder = find_folder(profile, warnings);
  if (!program) return {};
  if (program == own) plan.launch = check_launch(*program, profile, warnings);
  return resume_command(*program, plan);
}

}  // namespace rollcall
