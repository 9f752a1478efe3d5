#pragma once

#include "net/api/operations/get_conversation.h"
#include "net/engine/call.h"
#include "net/engine/hosts.h"

namespace rollcall {

Status handle_conversation(const Hosts& hosts, Worker& chores,
                           const api::ConversationRequest& request, const Call& call);

}  // namespace rollcall
