// What an auditor asks for: heads, proofs and backups.
#pragma once

#include "core/audit/signed_head.h"
#include "net/api/operations/backup.h"
#include "net/api/operations/proofs.h"
#include "net/engine/call.h"
#include "net/engine/committer.h"
#include "net/engine/hosts.h"

namespace rollcall {

struct Proofs {
  Status handle_head(const api::ProofRequest& request, const Call& call) const;
  Status handle_key(const api::ProofRequest& request, const Call& call) const;
  Status handle_inclusion(const api::ProofRequest& request, const Call& call) const;
  Status handle_consistency(const api::ProofRequest& request, const Call& call) const;
  Status handle_backup(const Home& home, const api::BackupRequest& request, const Call& call) const;

  const Hosts& hosts;
  const SigningKey& key;
  Committer& committer;
  const PrivacyGate& gate;
  Workers& workers;
};

// The signed head of the log's first events. For any thread.
Result<std::string> sign_head(const Log& log, const SigningKey& key, Seq last);

}  // namespace rollcall
