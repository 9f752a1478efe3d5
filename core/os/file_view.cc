#include "core/os/file_view.h"

#include <fcntl.h>
#include <linux/openat2.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "core/base/limits.h"
#include "core/os/mounts.h"
#include "core/os/processes.h"

namespace rollcall {
namespace {

constexpr off_t kLargestInSandbox = 1024 * limits::kMiB;

Path as_named_inside(const Path& path) {
  const std::string& text = path.native();
  return Path(text.starts_with(kInSandbox) ? text.substr(kInSandbox.size()) : text)
      .lexically_normal();
}

}  // namespace

Descriptor open_beneath(const Descriptor& root, const Path& path) {
  open_how how{.flags = O_PATH | O_CLOEXEC, .resolve = RESOLVE_NO_SYMLINKS};
  if (root) how.resolve = RESOLVE_IN_ROOT | RESOLVE_NO_MAGICLINKS;
  return Descriptor(static_cast<int>(
      syscall(SYS_openat2, root ? root.get() : AT_FDCWD, path.c_str(), &how, sizeof how)));
}

FileView::FileView(Process process, const Path& folder)
    : process_(std::move(process)), folder_(as_named_inside(folder)) {}

void FileView::attach() {
  // Root could read what the sandbox's own user cannot.
  if (attached_ || !process_ || !is_own_process(process_.pid)) return;
  const Descriptor root(
      open(fmt::format("/proc/{}/root", process_.pid).c_str(), O_PATH | O_CLOEXEC));
  if (root && liveness_of(process_) == Liveness::kRunning) attached_ = open_beneath(root, folder_);
}

FileView::Held FileView::hold(const Path& path) {
  if (!is_of_sandbox()) return {path, Descriptor()};
  attach();
  const Path inner = as_named_inside(path);
  if (!attached_ || !lies_within(inner, folder_) || inner.extension() == ".zst") return {};
  Descriptor file = open_beneath(attached_, inner.lexically_relative(folder_));
  struct stat facts{};
  if (fstat(file.get(), &facts) != 0 || facts.st_size > kLargestInSandbox) return {};
  if (!S_ISREG(facts.st_mode) && !S_ISDIR(facts.st_mode)) return {};
  Path name = fmt::format("/proc/self/fd/{}", file.get());
  return {std::move(name), std::move(file)};
}

}  // namespace rollcall
