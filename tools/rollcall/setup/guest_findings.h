// What `setup` and `doctor` say in a sandbox, of its link to the host's daemon.
#pragma once

#include "tools/rollcall/setup/harness_findings.h"

namespace rollcall {

DoctorFinding examine_link_to_host(const Home& home, DaemonLink& daemon);

}  // namespace rollcall
