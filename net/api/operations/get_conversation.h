#pragma once

#include "net/api/operations/fields.h"

namespace rollcall::api {

struct ConversationRequest {
  std::string instance_id;
  std::string cursor;
  std::string host;
};

inline Declared<ConversationRequest> get_conversation() {
  return {{.name = "get_conversation",
           .method = "GET",
           .path = "/v1/instances/{id}/conversation",
           .title = "Read a conversation",
           .description = "Its prompts, replies, work and sub-agents in the order in which they "
                          "happened, on every host that has had it, in pages of about 4 MiB."},
          {{&ConversationRequest::instance_id,
            field::instance_id("A full id, or the start of an id or of its six-character hash.")},
           {&ConversationRequest::cursor, {"cursor", Kind::kText, "That of the previous reply."}},
           {&ConversationRequest::host, field::host()}}};
}

}  // namespace rollcall::api
