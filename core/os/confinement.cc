#include "core/os/confinement.h"

#include <algorithm>
#include <atomic>
#include <future>
#include <thread>

#include <fcntl.h>
#include <linux/landlock.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "core/os/file_view.h"

namespace rollcall {
namespace {

constexpr uint64_t kRightsToRead = LANDLOCK_ACCESS_FS_READ_FILE | LANDLOCK_ACCESS_FS_READ_DIR;
constexpr int kMostConfinedThreads = 32;
std::atomic<int> confined_threads = 0;

void grant(const Descriptor& rules, const Descriptor& place, uint64_t rights) {
  struct stat facts{};
  if (fstat(place.get(), &facts) != 0) return;
  if (!S_ISDIR(facts.st_mode)) rights &= LANDLOCK_ACCESS_FS_READ_FILE;
  const landlock_path_beneath_attr rule{rights, place.get()};
  syscall(SYS_landlock_add_rule, rules.get(), LANDLOCK_RULE_PATH_BENEATH, &rule, 0);
}

// A right holds for all that is below, so one is given for each neighbour of what is hidden.
void grant_all_but(const Descriptor& rules, const Path& path, const std::vector<Path>& hidden) {
  if (std::ranges::count(hidden, path) > 0) return;
  const bool is_whole =
      std::ranges::none_of(hidden, [&](const Path& one) { return lies_within(one, path); });
  grant(rules, open_beneath(Descriptor(), path),
        is_whole ? kRightsToRead : LANDLOCK_ACCESS_FS_READ_DIR);
  if (is_whole) return;
  std::error_code unlisted;
  for (const auto& entry : std::filesystem::directory_iterator(path, unlisted))
    grant_all_but(rules, entry.path(), hidden);
}

Status confine_this_thread(const Bounds& bounds) {
  const landlock_ruleset_attr handled{.handled_access_fs = kRightsToRead};
  const Descriptor rules(
      static_cast<int>(syscall(SYS_landlock_create_ruleset, &handled, sizeof handled, 0)));
  if (!rules) return system_failure("use Landlock");
  for (const Path& folder : bounds.folders) grant_all_but(rules, folder, bounds.hidden);
  for (const Path& file : bounds.files)
    grant(rules, Descriptor(open(file.c_str(), O_PATH | O_CLOEXEC)), LANDLOCK_ACCESS_FS_READ_FILE);
  if (prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) != 0 ||
      syscall(SYS_landlock_restrict_self, rules.get(), 0) != 0)
    return system_failure("use Landlock");
  return ok();
}

}  // namespace

Status run_confined(Bounds bounds, Duration patience, std::function<void()> job) {
  if (confined_threads >= kMostConfinedThreads)
    return fail(Code::kOverloaded, "Too many jobs hang");
  std::packaged_task<Status()> task([bounds = std::move(bounds), job = std::move(job)]() -> Status {
    TRY(confine_this_thread(bounds));
    job();
    return ok();
  });
  std::future<Status> outcome = task.get_future();
  ++confined_threads;
  std::thread([task = std::move(task)]() mutable {
    task();
    --confined_threads;
  }).detach();
  if (outcome.wait_for(patience) == std::future_status::ready) return outcome.get();
  return fail(Code::kUnavailable, "It did not finish in time").with("timed_out", true);
}

}  // namespace rollcall
