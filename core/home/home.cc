#include "core/home/home.h"

#include <algorithm>
#include <thread>
#include <vector>

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "core/base/crypto.h"
#include "core/base/text.h"

namespace rollcall {

namespace {

constexpr std::string_view kGuestsHome = "rollcall-guest";
constexpr std::string_view kHostsFolder = "host";

// A container's user may have no HOME that they can write to.
Path root_of_guest(const std::string& user_home) {
  if (access(user_home.c_str(), W_OK) == 0) return Path(user_home) / ".local/state" / kGuestsHome;
  return Path(fmt::format("/tmp/rollcall-{}", geteuid())) / kGuestsHome;
}

}  // namespace

Status Home::check_not_guest() const {
  if (!is_guest()) return ok();
  return fail(Code::kForbidden,
              "ROLLCALL_GUEST is set, so the daemon is the host's. Run this there");
}

Status Home::remember_host() const {
  TRY(prepare());
  return write_file(root_ / kHostsFolder, guest_folder_.string() + '\n');
}

Result<Home> Home::locate(const std::string& flag) {
  const std::string user_home = variable("HOME");
  if (const Path host = variable("ROLLCALL_GUEST"); !host.empty()) {
    Home home(root_of_guest(user_home));
    home.guest_folder_ =
        std::filesystem::absolute(host.filename() == "socket" ? host.parent_path() : host);
    return home;
  }
  std::string root = flag.empty() ? variable("ROLLCALL_HOME") : flag;
  // Settings files and `--home=~/x` are read by no shell.
  if (root.starts_with("~/") && !user_home.empty()) root.replace(0, 1, user_home);
  if (const std::string state = variable("XDG_STATE_HOME");
      root.empty() && state.starts_with('/')) {
    root = state + "/rollcall";
  }
  if (root.empty() && !user_home.empty()) root = user_home + "/.local/state/rollcall";
  if (root.empty()) return invalid("HOME is not set; give --home or ROLLCALL_HOME");
  const Path normal = std::filesystem::absolute(root).lexically_normal();
  Home home(normal.has_filename() ? normal : normal.parent_path());
  if (home.root_.filename() == kGuestsHome)
    home.guest_folder_ = read_trimmed(home.root_ / kHostsFolder);
  return home;
}

Status Home::prepare() const {
  std::error_code error;
  std::filesystem::create_directories(root_, error);
  if (error)
    return fail(Code::kUnavailable, "Cannot create {}: {}", root_.string(), error.message());
  struct stat facts{};
  if (stat(root_.c_str(), &facts) != 0) return system_failure("read " + root_.string());
  if (facts.st_uid != geteuid() || (facts.st_mode & S_ISVTX) != 0) {
    return fail(Code::kForbidden, "{} is not yours alone; give --home a folder of its own",
                root_.string());
  }
  if ((facts.st_mode & 0777) != 0700 && chmod(root_.c_str(), 0700) != 0) {
    return system_failure("make " + root_.string() + " private");
  }
  return ok();
}

std::optional<Path> Home::barred_path() const {
  const auto is_barred = [](const Path& path, int rights) {
    return access(path.c_str(), rights) != 0 && errno == EACCES;
  };
  for (const Path& folder : {root_, log()}) {
    if (is_barred(folder, R_OK | W_OK | X_OK)) return folder;
  }
  std::vector<Path> files = {signing_key(), head_mark(), token(), read_token()};
  std::error_code no_log;
  for (const auto& file : std::filesystem::directory_iterator(log(), no_log)) files.push_back(file);
  const auto file =
      std::ranges::find_if(files, [&](const Path& path) { return is_barred(path, R_OK); });
  return file == files.end() ? std::nullopt : std::optional(*file);
}

std::optional<uintmax_t> Home::free_bytes() const {
  std::error_code error;
  const uintmax_t available = std::filesystem::space(root_, error).available;
  return error ? std::nullopt : std::optional(available);
}

Result<Descriptor> Home::take_lock() const {
  TRY(check_not_guest());
  // Or a sound log that cannot be read would pass for a damaged one.
  if (const std::optional<Path> barred = barred_path())
    return fail(Code::kForbidden, "You have no permission to use {}; see `rollcall doctor`",
                barred->string());
  Descriptor file(open(lock().c_str(), O_RDWR | O_CREAT | O_CLOEXEC | O_NOFOLLOW, 0600));
  if (!file) return system_failure("open " + lock().string());
  // A client that only looks holds the lock, shared, for an instant.
  for (int tries = 0; flock(file.get(), LOCK_EX | LOCK_NB) != 0; ++tries) {
    if (const auto pid = lock_holder(); pid || tries == 1000) {
      return fail(Code::kUnavailable,
                  "Another rollcalld (pid {}) holds {}; `rollcall stop` stops it", pid.value_or(0),
                  root_.string())
          .with("pid", pid.value_or(0));
    }
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }
  // Overwritten before it is cut to length, which needs no free block on a full disk.
  const std::string pid = fmt::format("{}\n", getpid());
  if (!write_all(file.get(), pid) || ftruncate(file.get(), std::ssize(pid)) != 0) {
    return system_failure("write " + lock().string());
  }
  return file;
}

std::optional<int> Home::lock_holder() const {
  const Descriptor file(open(lock().c_str(), O_RDONLY | O_CLOEXEC));
  if (!file || flock(file.get(), LOCK_SH | LOCK_NB) == 0) return std::nullopt;
  return static_cast<int>(parse_count(read_trimmed(lock())).value_or(0));
}

Result<std::string> Home::token_in(const Path& file) {
  struct stat facts{};
  if (lstat(file.c_str(), &facts) != 0) {
    TRY(write_file(file, to_hex(random_bytes(32)) + "\n"));
  } else if (!S_ISREG(facts.st_mode) || facts.st_uid != geteuid()) {
    return fail(Code::kForbidden, "{} is not a plain file of yours; delete it to get a new token",
                file.string());
  } else if ((facts.st_mode & 077) != 0) {
    chmod(file.c_str(), 0600);
  }
  std::string token = read_trimmed(file);
  if (token.size() < 16)
    return invalid("{} holds no usable token; delete it to get a new one", file.string());
  return token;
}

}  // namespace rollcall
