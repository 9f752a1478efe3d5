#pragma once

#include "core/audit/signed_head.h"
#include "core/home/home.h"
#include "net/engine/ledger.h"

namespace rollcall {

// Copies the log up to `last`, with its key and the settings, and gives the reply. The folder must
// be new, or hold a backup that was cut short. For a worker's thread.
Result<std::string> write_backup(const Home& home, const Ledger& ledger, const SigningKey& key,
                                 const Home& backup, Seq last);

}  // namespace rollcall
