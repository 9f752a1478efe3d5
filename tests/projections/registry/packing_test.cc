#include "projections/registry/packing.h"

#include <array>
#include <random>

#include <gtest/gtest.h>

#include "projections/registry/listing.h"
#include "tests/support/fold.h"

namespace rollcall {
namespace {

TEST(RegistryPacking, KeepsEveryKindOfMember) {
  const Facts facts{
      .project = "Ödin",
      .tags = {"a", "", std::string(300, 'x')},
      .process = {.pid = 7, .start_time = -1, .shared = true},
      .git = GitFacts(),
      .parent_id = InstanceId("odin-PS-8f4a2b"),
      .launch = HarnessLaunch{{"--model"}, {{"A", ""}, {"B", std::string("1\0002", 3)}}},
      .terminal = Terminal{"/dev/pts/1", TmuxPane{.pane = "%7", .window = 0}},
      .ended_as = Ending::kReboot};
  std::string bytes;
  packing::write(bytes, facts);
  std::string_view rest = bytes;
  EXPECT_EQ(encode(packing::take<Facts>(rest)), encode(facts));
  EXPECT_TRUE(rest.empty());
}

// The same requests go to a registry that is never packed, and to one that is packed at random.
class RegistryPackedAtRandom : public testing::TestWithParam<int> {
 protected:
  int roll(int sides) { return static_cast<int>(dice() % static_cast<unsigned>(sides)); }
  std::string any_session() { return fmt::format("s{}", roll(16)); }
  std::string any_project() { return roll(2) == 0 ? "Odin" : "thor"; }

  Json any_report() {
    const std::string kind = std::array{"start", "event", "end", "end"}[roll(4)];
    Json report = {{"source", "hook"},
                   {"kind", kind},
                   {"project", any_project()},
                   {"harness", {{"name", "claude"}, {"session_id", any_session()}}},
                   {"process", {{"pid", 100 + roll(4)}, {"start_time", 5}, {"boot_id", "b"}}}};
    if (roll(2) == 0) report["cause"] = "clear";
    if (roll(5) == 0) report["agent_id"] = fmt::format("a{}", roll(2));
    if (kind == "event") {
      report["event_type"] = "prompt";
      report["event_data"] = {{"prompt", fmt::format("words {}", roll(100))}};
    }
    return report;
  }

  void step() {
    // Often no time passes, so that orders have ties to break.
    plain.world.now += Duration(roll(2));
    packed.world.now = plain.world.now;
    if (roll(12) == 0 && !ids.empty()) {
      const Draft archived{ids[dice() % ids.size()], events::Archived()};
      plain.apply(archived);
      packed.apply(archived);
    } else {
      const Json report = any_report();
      const InstanceId id = plain.write("report", report);
      EXPECT_EQ(packed.write("report", report), id);
      if (!id.empty()) ids.push_back(id);
    }
    if (roll(4) == 0) packed.registry.pack();
    if (roll(40) == 0) packed.registry = Registry::load(packed.registry.save());
  }

  static std::string text_of(const Instance* instance) {
    return instance ? encode(*instance) + encode<Facts>(*instance->profile) : "none";
  }

  static std::string text_of(Instances instances) {
    sort_for_listing(instances);
    std::string text;
    for (const Instance* instance : instances) text += text_of(instance);
    return text;
  }

  void expect_same_instances() {
    const Registry& a = plain.registry;
    const Registry& b = packed.registry;
    EXPECT_EQ(a.save(), b.save());
    EXPECT_EQ(a.size(), b.size());
    const std::string session = any_session();
    EXPECT_EQ(text_of(a.of_session("claude", session)), text_of(b.of_session("claude", session)));
    const Process process{100 + roll(4), 5, "b"};
    EXPECT_EQ(text_of(a.of_process(process)), text_of(b.of_process(process)));
    const std::string hint = std::array{"odin", "a", "words 1"}[roll(3)];
    EXPECT_EQ(text_of(matching_hint(a, hint, "")), text_of(matching_hint(b, hint, "")));
  }

  // A list that goes by summaries is the list that looks at every instance.
  void expect_same_list() {
    ListRequest request{.active_only = roll(8) == 0, .limit = 1 + roll(12)};
    if (roll(3) == 0) request.project = any_project();
    if (roll(6) == 0) request.state = InstanceState::kIdle;
    if (roll(2) == 0) request.closed_limit = roll(4);
    Unlisted unlisted;
    Instances some = settled_to_list(packed.registry, request, {}, unlisted);
    for (const Instance& instance : packed.registry.unsettled()) some.push_back(&instance);
    spared += unlisted.omitted + unlisted.on_later_pages;
    EXPECT_EQ(list_reply(some, request, {}, {}, plain.world.now, {}, unlisted),
              list_reply(pointers_to(plain.registry.all()), request, {}, {}, plain.world.now, {}));
  }

  std::mt19937 dice{static_cast<unsigned>(GetParam())};
  Fold plain;
  Fold packed;
  std::vector<InstanceId> ids;
  int64_t spared = 0;
};

TEST_P(RegistryPackedAtRandom, GivesTheSameAnswersAndText) {
  for (int i = 0; i < 250 && !HasFailure(); ++i) {
    step();
    expect_same_instances();
    expect_same_list();
  }
  EXPECT_GT(spared, 0);
}

INSTANTIATE_TEST_SUITE_P(RegistrySeeds, RegistryPackedAtRandom, testing::Range(0, 8));

TEST(RegistryPacking, ReplacesWhatIsPackedAndLeavesCopiesAlone) {
  const auto closed_with = [](const std::string& epic) {
    Fold fold;
    const InstanceId id =
        fold.write("register_instance", {{"project", "odin"}, {"instance_type", "PS"}});
    fold.write("heartbeat",
               {{"instance_id", id.text()}, {"context_percent", 1}, {"current_epic", epic}});
    fold.apply({id, events::Closed()});
    return fold.registry;
  };
  Registry registry = closed_with("secret");
  registry.pack();
  const Registry copy = registry;
  ASSERT_EQ(registry.all().at(0).get().current_epic, "secret");

  registry.replace(closed_with("erased"));
  EXPECT_EQ(registry.save(), closed_with("erased").save());
  EXPECT_EQ(registry.all().at(0).get().current_epic, "erased");
  EXPECT_EQ(copy.save(), closed_with("secret").save());
}

}  // namespace
}  // namespace rollcall
