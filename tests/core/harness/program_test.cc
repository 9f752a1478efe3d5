#include "core/harness/program.h"

#include <gtest/gtest.h>

#include "core/harness/resume_command.h"

namespace rollcall {
namespace {

using Words = std::vector<std::string>;

HarnessLaunch allowed(std::string_view harness, const HarnessLaunch& launch) {
  return allowed_of(*find_harness(harness), launch, [](const std::string& path) {
    return path.ends_with("lib") ? std::optional<std::string>("/src/lib") : std::nullopt;
  });
}

TEST(Programs, KeepTheFlagsThatAreWorthRepeating) {
  const std::tuple<const char*, Words, Words> cases[] = {
      {"claude",
       {"claude", "--model=opus", "--allowedTools", "Edit", "Bash(git commit *)", "--resume", "s"},
       {"--model", "opus", "--allowedTools", "Edit", "Bash(git commit *)"}},
      {"claude",
       {"--add-dir", "lib", "gone", "--tools", ""},
       {"--add-dir", "/src/lib", "--tools", ""}},
      {"codex",
       {"codex", "resume", "s", "-s", "read-only", "-c", "model=mini", "-c", "notify=[\"sh\"]"},
       {"-s", "read-only", "-c", "model=mini"}},
      {"gemini",
       {"node", "--max-old-space-size=9", "gemini", "--include-directories", "gone,lib", "-y"},
       {"--include-directories", "/src/lib", "-y"}},
      {"opencode", {"opencode", "-m", "mini/one", "--auto"}, {"-m", "mini/one", "--auto"}},
      {"opencode", {"opencode", "mini", "-m", "a/one", "--standalone"}, {"--standalone"}},
  };
  for (const auto& [harness, typed, kept] : cases) {
    EXPECT_EQ(allowed(harness, {typed}).args, kept);
    EXPECT_EQ(allowed(harness, {kept}).args, kept);
  }
}

TEST(Programs, KeepNoPromptAndNothingUnknown) {
  const std::pair<const char*, Words> cases[] = {
      {"claude", {"Fix the bug", "--append-system-prompt", "Be terse", "--allowedTools", "Fix it"}},
      {"claude", {"--settings", R"({"hooks":{}})", "--model", "--verbose=no", "--", "--ide"}},
      {"claude", {"--model=a b", "--model", "a\nb", "--model=--ide", "$(id)"}},
      {"codex", {"-c", "developer_instructions=x", "--remote", "host", "-i", "lib"}},
      {"gemini", {"-i", "Fix it", "--allowed-tools", "fix the bug", "--yolo=false"}},
  };
  for (const auto& [harness, typed] : cases) EXPECT_EQ(allowed(harness, {typed}).args, Words());
  const HarnessLaunch launch{.env = {{"CODEX_HOME", "lib"}, {"LD_PRELOAD", "lib"}, {"A;b", "c"}}};
  EXPECT_EQ(allowed("codex", launch).env, (decltype(launch.env){{"CODEX_HOME", "/src/lib"}}));
}

TEST(Programs, NameWhatBypassesPermissions) {
  const Harness& codex = *find_harness("codex");
  EXPECT_EQ(bypasses_in(codex, {{"-a", "never", "-c", "sandbox_mode=\"danger-full-access\""}}),
            (Words{"-a never", "sandbox_mode=danger-full-access"}));
  EXPECT_EQ(bypasses_in(codex, {{"-a", "on-request", "-m", "never"}}), Words());
}

TEST(Programs, PutAPromptBeforeFlagsThatWouldTakeIt) {
  ResumePlan plan{InstanceId("odin-PS-8f4a2b"), {}, {}, true, {{"--add-dir", "/a b"}}};
  const std::string command = resume_command(*find_harness("claude"), plan);
  EXPECT_TRUE(command.starts_with("ROLLCALL_RESUME=odin-PS-8f4a2b claude 'Carry on")) << command;
  EXPECT_TRUE(command.ends_with("' --add-dir '/a b'")) << command;
  plan.has_work = false;
  EXPECT_EQ(resume_command(*find_harness("claude"), plan),
            "ROLLCALL_RESUME=odin-PS-8f4a2b claude --add-dir '/a b'");
}

}  // namespace
}  // namespace rollcall
