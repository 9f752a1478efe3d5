// Checking an export in its folder, and saying what that has shown.
#pragma once

#include "core/audit/export.h"
#include "tools/rollcall/cli/command.h"

namespace rollcall {

// The text that `rollcall key` printed, or a file that has it.
Result<VerifierKey> read_key(const std::string& typed);

// With `stamp_ca`, a file of the authorities that are trusted, its time stamps are checked too.
Result<AuditVerdict> verify_export(const Path& folder, const VerifierKey& key,
                                   const std::string& earlier_head,
                                   const std::optional<std::string>& stamp_ca);
Option stamp_ca_option();

// What the seal says that the window lacks, a sentence each, without the full stop.
std::vector<std::string> lacks_of(const AuditVerdict& verdict);
std::string describe_stamps(const StampVerdict& stamped);

}  // namespace rollcall
