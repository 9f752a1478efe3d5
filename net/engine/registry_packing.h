#pragma once

#include "net/engine/committer.h"
#include "net/engine/hosts.h"

namespace rollcall {

// Packs each registry in which enough has gathered, and gives the memory back to the system.
void pack_registries(const Hosts& hosts, Committer& committer);

}  // namespace rollcall
