#include "net/wake/swarm_targets.h"

#include <gtest/gtest.h>

#include "core/base/text.h"
#include "core/home/config.h"
#include "tests/support/results.h"
#include "tests/support/scratch.h"

namespace rollcall {
namespace {

constexpr const char* kTeamToml = R"(
  team = [{identity = "Ada"}, {identity = "@bo", participation_status = "benched"},
          {identity = "@cy", participation_status = "Active"}]
)";

SwarmTargets targets_for(const std::string& toml, const SwarmFacts& facts) {
  const Scratch scratch;
  const Home home(scratch.path());
  must(write_file(home.config(), toml));
  return resolve_targets(must(Config::load(home)).swarm, facts);
}

std::string source_toml(std::string_view source) {
  return fmt::format("swarm.target_source = '{}'\n", source);
}

const SwarmFacts kEveryFact = {"", "Variable", "@bridge", "Login", {"@sub", "@other", "@sub"}};

TEST(SwarmResolver, TakesTheFirstStepThatGivesTargets) {
  struct Case {
    std::string toml;
    SwarmFacts facts;
    std::string source;
    std::string identities;
  };
  const std::string listed = "swarm.targets = ['Listed', '@listed', 'second']\n";
  const std::vector<Case> cases = {
      {listed, {" One, @TWO ,,one", "me"}, "explicit", "@one @two"},
      {listed, {" , @,", "me"}, "explicit", "@listed @second"},
      {listed + source_toml("disabled"), kEveryFact, "explicit", "@listed @second"},
      {listed + "profile = 'cloud'", {}, "explicit", "@listed @second"},
      {"profile = 'cloud'", {"one"}, "explicit", "@one"},
      {"swarm.targets = ['bo']" + std::string(kTeamToml), {}, "explicit", "@bo"},
      {kTeamToml, kEveryFact, "self", "@variable"},
      {"swarm.targets = []", {"", " ", "@bridge", "Login"}, "self", "@bridge"},
      {source_toml("self"), {"", "", "", "Login"}, "self", "@login"},
      {source_toml("active-local-team") + kTeamToml, kEveryFact, "active-local-team", "@ada @cy"},
      {source_toml("active-subscribers"), kEveryFact, "active-subscribers", "@sub @other"},
      {source_toml("active-subscribers"), {"", "me"}, "active-subscribers", ""},
  };
  for (const Case& one : cases) {
    const SwarmTargets targets = targets_for(one.toml, one.facts);
    EXPECT_EQ(targets.off_reason, "") << one.toml;
    EXPECT_EQ(targets.source, one.source) << one.toml;
    EXPECT_EQ(join(targets.identities, " "), one.identities) << one.toml;
  }
}

TEST(SwarmResolver, IsOffWithAReasonAndNoBuiltInIdentity) {
  const std::vector<std::tuple<std::string, SwarmFacts, std::string>> cases = {
      {"", {}, "No identity is known"},
      {kTeamToml, {.subscribers = {"@sub"}}, "No identity is known"},
      {source_toml("disabled"), kEveryFact, "disabled"},
      {source_toml("active-local-team"), kEveryFact, "No member"},
      {"profile = 'cloud'", kEveryFact, "cloud profile"},
      {"profile = 'cloud'\n" + source_toml("active-local-team") + kTeamToml, {}, "cloud profile"},
  };
  for (const auto& [toml, facts, reason] : cases) {
    const SwarmTargets targets = targets_for(toml, facts);
    EXPECT_NE(targets.off_reason.find(reason), std::string::npos) << toml << targets.off_reason;
    EXPECT_TRUE(targets.identities.empty()) << toml;
  }
}

TEST(SwarmResolver, ReadsTheLoginFromTheSettingsOfGh) {
  const std::vector<std::pair<std::string, std::string>> cases = {
      {"", ""},
      {"github.com:\n    git_protocol: ssh\n", ""},
      {"github.com:\n    users:\n        old:\n        ada:\n    user: ada\n", "ada"},
      {"\xEF\xBB\xBF\"github.com\":\r\n  user: 'ada' # me\r\n", "ada"},
      {"git.example:\n  user: work\ngithub.com:\n  user: ada\nz.example:\n  user: z", "ada"},
      {"git.example:\n  user: work\nz.example:\n  user: z", "work"},
  };
  for (const auto& [text, login] : cases) EXPECT_EQ(gh_login_in(text), login) << text;
}

}  // namespace
}  // namespace rollcall
