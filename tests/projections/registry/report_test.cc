#include "projections/registry/writes/report.h"

#include <gtest/gtest.h>

#include "projections/registry/instance_reply.h"
#include "tests/support/fold.h"

namespace rollcall {
namespace {

class Reports : public testing::Test, protected Fold {
 protected:
  InstanceId report(const char* source, const char* kind, const char* session, Json args) {
    args.update({{"source", source}, {"kind", kind}, {"harness", {{"name", "claude"}}}});
    put(args["harness"], "session_id", session);
    args.emplace("project", "odin");
    args["process"] = as_json(harness);
    return write("report", args);
  }
  InstanceId hook(const char* kind, const char* session, Json args = Json::object()) {
    return report("hook", kind, session, std::move(args));
  }
  InstanceId bridge(const char* kind, const char* session = "", Json args = Json::object()) {
    args["bridge"] = as_json(bridge_process);
    return report("bridge", kind, session, std::move(args));
  }
  Json shown(const InstanceId& id) const {
    const Instance* instance = registry.find(id);
    return instance ? as_json(reply_of(*instance, {})) : Json();
  }

  Process harness{100, 1, "boot", "namespace"};
  Process bridge_process{101, 1, "boot", "namespace"};
};

TEST_F(Reports, BridgeThenHookIsOneInstance) {
  const InstanceId id = bridge("join");
  EXPECT_EQ(hook("start", "s1"), id);
  EXPECT_EQ(shown(id)["harness"]["session_id"], "s1");
  EXPECT_EQ(registry.size(), 1U);
}

TEST_F(Reports, HookThenBridgeIsOneInstanceThatOnlyTheHookCloses) {
  const InstanceId id = hook("start", "s1");
  EXPECT_EQ(bridge("join"), id);
  EXPECT_EQ(report("statusline", "heartbeat", "s1", Json::object()), id);
  bridge("end");
  EXPECT_EQ(shown(id)["status"], "active");
  hook("end", "s1");
  EXPECT_EQ(shown(id)["status"], "closed");
}

TEST_F(Reports, AHooksSessionBeatsTheBridgesGuess) {
  const InstanceId id = bridge("join", "guess");
  EXPECT_EQ(hook("start", "s1"), id);
  EXPECT_EQ(bridge("heartbeat", "guess"), id);
  EXPECT_EQ(shown(id)["harness"]["session_id"], "s1");
}

TEST_F(Reports, ABridgeWithoutHooksClosesAndItsSuccessorContinues) {
  const InstanceId id = bridge("join");
  bridge("end");
  EXPECT_EQ(shown(id)["close_reason"], "bridge_ended");
  bridge_process.pid = 102;
  world.liveness = [](const Process& p) {
    return p.pid == 101 ? Liveness::kGone : Liveness::kRunning;
  };
  EXPECT_EQ(bridge("join"), id);
  EXPECT_EQ(shown(id)["status"], "active");
}

TEST_F(Reports, AnEndAloneRegistersNothing) {
  hook("end", "s1");
  bridge("end");
  EXPECT_EQ(last.value, 0U);
}

TEST_F(Reports, ALateHookDoesNotReopen) {
  const InstanceId id = hook("start", "s1");
  hook("end", "s1");
  hook("event", "s1", {{"event_type", "turn_ended"}});
  EXPECT_EQ(shown(id)["status"], "closed");
}

TEST_F(Reports, ClearOpensTheNextInstanceAndTheBridgeFollows) {
  const InstanceId first = hook("start", "s1");
  bridge("join", "s1");
  hook("end", "s1", {{"reason", "clear"}});
  const InstanceId next = hook("start", "s2", {{"cause", "clear"}});
  EXPECT_EQ(shown(first)["status"], "closed");
  EXPECT_EQ(shown(next)["previous_id"], first.text());
  EXPECT_EQ(bridge("heartbeat", "s1", {{"instance_id", first.text()}}), next);
}

TEST_F(Reports, AResumeContinuesTheIdAndReplacesTheBridgesStandIn) {
  const InstanceId id = hook("start", "s1");
  hook("end", "s1");
  harness.pid = 200;
  const InstanceId stand_in = bridge("join", "guess");
  EXPECT_EQ(hook("start", "s1", {{"cause", "resume"}}), id);
  EXPECT_EQ(shown(id)["process"]["pid"], 200);
  EXPECT_EQ(shown(stand_in)["close_reason"], "replaced");
  EXPECT_EQ(bridge("heartbeat", "guess", {{"instance_id", stand_in.text()}}), id);
}

TEST_F(Reports, SubAgentsAreChildrenThatEndAloneOrWithTheirParent) {
  const InstanceId parent = hook("start", "s1");
  const InstanceId first = hook("start", "s1", {{"agent_id", "a1"}});
  const InstanceId second = hook("start", "s1", {{"agent_id", "a2"}});
  EXPECT_EQ(shown(first)["parent_id"], parent.text());
  EXPECT_EQ(bridge("heartbeat"), parent);
  hook("end", "s1", {{"agent_id", "a1"}});
  EXPECT_EQ(shown(first)["status"], "closed");
  EXPECT_EQ(shown(parent)["status"], "active");
  hook("end", "s1");
  EXPECT_EQ(shown(second)["close_reason"], "parent_closed");
}

TEST_F(Reports, ASharedProcessKeepsItsConversationsApart) {
  harness.shared = true;
  const InstanceId first = bridge("join", "s1");
  const InstanceId second = hook("start", "s2");
  EXPECT_NE(first, second);
  EXPECT_EQ(hook("start", "s1"), first);
  EXPECT_EQ(bridge("join", "s2"), second);
  EXPECT_FALSE(has(shown(first), "alive"));
}

TEST_F(Reports, TheFirstRegisterClaimsAndLaterOnesMakeChildren) {
  const InstanceId id = bridge("join");
  EXPECT_EQ(bridge("register", "", {{"project", "ODIN"}, {"instance_type", "PS"}}), id);
  EXPECT_EQ(shown(bridge("register", "", {{"instance_type", "PS"}}))["parent_id"], id.text());
  EXPECT_EQ(bridge("heartbeat"), id);
}

TEST_F(Reports, AFirstRegisterOfAnotherTypeReplaces) {
  const InstanceId id = hook("start", "s1");
  const InstanceId next = bridge("register", "", {{"instance_type", "MS"}});
  EXPECT_EQ(shown(id)["close_reason"], "replaced");
  EXPECT_EQ(shown(next)["type"], "MS");
  EXPECT_EQ(hook("heartbeat", "s1"), next);
}

TEST_F(Reports, EventsSayWhatTheAgentIsDoing) {
  const std::pair<const char*, const char*> steps[] = {{"prompt_submitted", "working"},
                                                       {"input_requested", "waiting"},
                                                       {"tool_finished", "working"},
                                                       {"turn_ended", "idle"}};
  for (const auto& [type, state] : steps) {
    EXPECT_EQ(shown(hook("event", "s1", {{"event_type", type}}))["state"], state) << type;
  }
}

}  // namespace
}  // namespace rollcall
