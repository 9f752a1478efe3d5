// Lists and details, now or as of a past moment.
#pragma once

#include "net/engine/context.h"

namespace rollcall {

void handle_list(Context& context, const Request& request);
void handle_details(Context& context, const Request& request);

// The one instance that a read means by `typed`: a prefix, a hash, or an archived instance's id.
Result<InstanceId> resolve_id(const Ledger& ledger, std::string_view typed,
                              std::string_view project, Timestamp now);

}  // namespace rollcall
