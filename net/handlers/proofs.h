// Heads, proofs, the sealing of exports, and backups.
#pragma once

#include "net/engine/context.h"

namespace rollcall {

void handle_head(Context& context, Request request);
void handle_key(Context& context, const Request& request);
void handle_inclusion(Context& context, Request request);
void handle_consistency(Context& context, Request request);
void handle_export(Context& context, Request request);
void handle_backup(Context& context, Request request);

// The signed head of the log's first events. For any thread.
Result<std::string> sign_head(const Log& log, const SigningKey& key, Seq last);

}  // namespace rollcall
