#include "core/os/files.h"

#include <array>
#include <cerrno>
#include <cstdlib>

#include <fcntl.h>
#include <poll.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

#include "core/base/text.h"

namespace rollcall {

Descriptor::~Descriptor() {
  if (number_ >= 0) close(number_);
}

SocketName::SocketName(const Path& socket) : text_(socket) {
  if (text_.size() < sizeof(sockaddr_un::sun_path)) return;
  folder_ = Descriptor(open(socket.parent_path().c_str(), O_PATH | O_DIRECTORY | O_CLOEXEC));
  text_ = fmt::format("/proc/self/fd/{}/{}", folder_.get(), socket.filename().string());
}

Result<std::string> read_file(const Path& path) {
  const Descriptor file(open(path.c_str(), O_RDONLY | O_CLOEXEC));
  if (!file && errno == ENOENT) return fail(Code::kNotFound, "{} does not exist", path.string());
  std::string content;
  std::array<char, 16384> buffer;
  ssize_t count = -1;
  while (file && (count = read(file.get(), buffer.data(), buffer.size())) > 0) {
    content.append(buffer.data(), static_cast<size_t>(count));
  }
  if (count < 0) return system_failure("read " + path.string());
  return content;
}

std::string read_trimmed(const Path& path) {
  const Result<std::string> content = read_file(path);
  return content ? std::string(trim(skip_bom(content.value()))) : std::string();
}

Status write_all(int descriptor, std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t count = write(descriptor, bytes.data(), bytes.size());
    if (pollfd room{descriptor, POLLOUT, 0}; count < 0 && errno == EAGAIN) {
      poll(&room, 1, -1);  // An inherited pipe may be non-blocking.
    } else if (count < 0 && errno != EINTR) {
      return system_failure("write");
    }
    if (count > 0) bytes.remove_prefix(static_cast<size_t>(count));
  }
  return ok();
}

Status write_file(const Path& path, std::string_view content, std::filesystem::perms mode) {
  const Path folder = path.has_parent_path() ? path.parent_path() : ".";
  std::string draft = folder / ".rollcall-XXXXXX";
  const Descriptor file(mkostemp(draft.data(), O_CLOEXEC));
  if (!file || !write_all(file.get(), content) ||
      fchmod(file.get(), static_cast<mode_t>(mode)) != 0 || fsync(file.get()) != 0 ||
      rename(draft.c_str(), path.c_str()) != 0) {
    Error error = system_failure("write " + path.string());
    if (file) unlink(draft.c_str());
    return error;
  }
  fsync(Descriptor(open(folder.c_str(), O_RDONLY | O_CLOEXEC)).get());
  return ok();
}

bool lies_within(const Path& path, const Path& folder) {
  const std::string& whole = path.native();
  const std::string& start = folder.native();
  return whole.starts_with(start) &&
         (start == "/" || whole.size() == start.size() || whole[start.size()] == '/');
}

bool is_present(const Path& path) { return access(path.c_str(), F_OK) == 0; }
bool is_private(const Path& path) {
  struct stat facts{};
  return stat(path.c_str(), &facts) != 0 || (facts.st_mode & 077) == 0;
}

void remove_quietly(const Path& path) { unlink(path.c_str()); }

std::string variable(const char* name) {
  const char* value = std::getenv(name);
  return std::string(trim(value ? value : ""));
}

std::string variable(const char* name, const char* other_name) {
  std::string value = variable(name);
  return value.empty() ? variable(other_name) : value;
}

}  // namespace rollcall
