#include "net/engine/registry_packing.h"

#include <malloc.h>

namespace rollcall {

void pack_registries(const Hosts& hosts, Committer& committer) {
  bool has_packed = false;
  for (const std::shared_ptr<Ledger>& ledger : hosts.every_ledger()) {
    const bool is_own = ledger == hosts.own;
    const bool is_due = ledger->state().registry.is_worth_packing() ||
                        (is_own && committer.ahead().is_worth_packing());
    if (!is_due) continue;
    ledger->pack_registry();
    if (is_own) committer.rebase();  // So that its copy shares the packed bytes.
    has_packed = true;
  }
  if (has_packed) malloc_trim(0);
}

}  // namespace rollcall
