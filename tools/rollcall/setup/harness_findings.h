// What `doctor` says of each harness: whether it is set up, and whether it is really recorded.
#pragma once

#include "core/home/home.h"
#include "core/json/codec.h"
#include "tools/rollcall/cli/daemon_link.h"

namespace rollcall {

BOOST_DEFINE_ENUM_CLASS(Severity, kUnknown, kOk, kAdvice, kProblem)

struct DoctorFinding {
  std::string check;
  Severity severity = Severity::kUnknown;
  std::string message;
  std::string fix;
  std::string version;  // These two are on a harness's first finding.
  std::optional<Timestamp> last_heard;
};
BOOST_DESCRIBE_STRUCT(DoctorFinding, (), (check, severity, message, fix, version, last_heard))

// Each harness's worst comes first. `daemon` is null if it does not answer. This runs no program,
// and changes nothing.
std::vector<DoctorFinding> examine_harnesses(const Home& home, DaemonLink* daemon,
                                             const Path& user_home);

}  // namespace rollcall
