// Fetches a conversation and its sub-agents', and sets them out as lines.
#pragma once

#include "net/api/replies/conversation.h"
#include "tools/rollcall/cli/daemon_link.h"
#include "tools/rollcall/commands/read/layout.h"

namespace rollcall {

// All its pages, as one.
Result<api::ConversationReply> fetch_conversation(DaemonLink& daemon, const InstanceId& id,
                                                  const std::string& host);

struct ReadingPlan {
  DaemonLink& daemon;
  bool lists_tools = false;
  std::string place;  // The seq of an event to look out for.
};

struct SetOut {
  Lines lines;
  std::optional<size_t> line_of_place;
};

Result<SetOut> set_out(const ReadingPlan& plan, const Layout& layout, const InstanceId& id,
                       const std::string& host, size_t depth = 0);

}  // namespace rollcall
