#include "tools/rollcall/setup/guest_findings.h"

#include "net/api/operation.h"

namespace rollcall {

// A guest is told nothing of the daemon but that it is refused, which shows that it is there.
DoctorFinding examine_link_to_host(const Home& home, DaemonLink& daemon) {
  constexpr const char* kHowToMount =
      "Mount only the folder `guest` from rollcall's home on the host, and set ROLLCALL_GUEST to "
      "its path here.";
  const Path folder = home.socket().parent_path();
  if (!is_present(folder))
    return {"guest", Severity::kProblem,
            fmt::format("ROLLCALL_GUEST names {}, which does not exist", folder.string()),
            kHowToMount};
  daemon.set_patience(std::chrono::seconds(3));
  const Result<std::string> reply = daemon.call("live");
  if (reply)
    return {"guest", Severity::kProblem,
            "This sandbox has the host's own socket, and can read and change the whole log",
            kHowToMount};
  if (reply.error().message == closed_to_guests().message)
    return {"guest", Severity::kOk,
            "The host's daemon answers. Run `doctor` on the host for its health"};
  return {"guest", Severity::kProblem, reply.error().message,
          "If it is running there, check that the right folder is mounted."};
}

}  // namespace rollcall
