#include "core/home/place.h"

#include <unistd.h>

#include "core/base/text.h"
#include "core/json/codec.h"
#include "core/os/mounts.h"
#include "core/os/processes.h"

namespace rollcall {
namespace {

// The kernel gives its first one this name at every boot.
constexpr std::string_view kOutermostNamespace = "pid:[4026531836]";

struct DaemonPlace {
  std::string pid_namespace;
  std::string mount;  // That which has the home.
};
BOOST_DESCRIBE_STRUCT(DaemonPlace, (), (pid_namespace, mount))

std::string mount_of_home(const Home& home) {
  std::error_code missing;
  const std::vector<Mount> mounts = mounts_of(getpid());
  const Mount* mount = mount_with(mounts, std::filesystem::canonical(home.root(), missing));
  return mount ? mend_utf8(fmt::format("{} at {}", mount->source.native(), mount->point.native()))
               : "";
}

}  // namespace

Status note_place_of_daemon(const Home& home) {
  return write_file(home.place(),
                    encode(DaemonPlace{own_pid_namespace(), mount_of_home(home)}) + '\n');
}

bool is_away_from_daemon(const Home& home) {
  const auto last = json_as<DaemonPlace>(parse_stored(read_trimmed(home.place())));
  const std::string& here = own_pid_namespace();
  if (last.pid_namespace.empty() || here == last.pid_namespace || here == kOutermostNamespace)
    return false;
  return last.pid_namespace == kOutermostNamespace || last.mount != mount_of_home(home);
}

}  // namespace rollcall
