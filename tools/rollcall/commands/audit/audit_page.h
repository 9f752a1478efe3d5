// An audit, set out for a person.
#pragma once

#include "projections/audit/audit_reply.h"
#include "tools/rollcall/commands/read/layout.h"

namespace rollcall {

Lines audit_page(const Layout& layout, const audit::AuditReply& reply,
                 const std::vector<std::string>& remarks);

}  // namespace rollcall
