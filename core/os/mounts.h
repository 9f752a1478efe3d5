// Which folders of this machine a process in a sandbox sees, and under which names.
#pragma once

#include <optional>
#include <vector>

#include "core/os/files.h"

namespace rollcall {

// What is put before a path that exists only in a sandbox, so that it names no file of the host's.
inline constexpr std::string_view kInSandbox = "/[sandbox]";

struct Mount {
  std::string device;
  Path source;  // Within the device's file system.
  Path point;
  bool is_overlay = false;
};

// Those of a process, the one that hides others last.
std::vector<Mount> mounts_of(int64_t pid);
// Null if the path is not absolute.
const Mount* mount_with(const std::vector<Mount>& mounts, const Path& path);

// It goes by names alone, and follows no link.
class SandboxMounts {
 public:
  SandboxMounts() = default;
  explicit SandboxMounts(int64_t pid);

  // Marked with kInSandbox, if the host has no such place.
  Path outer_name(const Path& inner) const;
  // Each name that the sandbox has for that place.
  std::vector<Path> inner_names(const Path& outer) const;
  // The same for a folder, and for whatever is mounted from within it.
  std::vector<Path> inner_names_within(const Path& outer) const;
  // The places within a folder of the host's that the sandbox has covered with other mounts.
  std::vector<Path> hidden_in(const Path& outer) const;

 private:
  std::vector<Mount> inner_;
  std::vector<Mount> outer_;
};

}  // namespace rollcall
