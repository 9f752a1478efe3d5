#include "core/os/mounts.h"

#include <algorithm>
#include <ranges>

#include <unistd.h>

#include "core/base/text.h"

namespace rollcall {
namespace {

// A space, for one, is written as \040.
Path unescaped_path(std::string_view field) {
  std::string path;
  for (size_t i = 0; i < field.size(); ++i) {
    if (field[i] != '\\') {
      path += field[i];
      continue;
    }
    path += static_cast<char>(std::strtol(std::string(field.substr(i + 1, 3)).c_str(), nullptr, 8));
    i += 3;
  }
  return path;
}

Path without_last_slash(const Path& path) {
  const Path normal = path.lexically_normal();
  return normal.has_filename() ? normal : normal.parent_path();
}

Path moved(const Path& path, const Path& from, const Path& to) {
  return without_last_slash(to / path.lexically_relative(from));
}

// Each name in `to` for the place that `path` is in `from`.
std::vector<Path> names_across(const Path& path, const std::vector<Mount>& from,
                               const std::vector<Mount>& to) {
  const Mount* holder = mount_with(from, path);
  if (!holder) return {};
  const Path on_device = moved(path, holder->point, holder->source);
  std::vector<Path> names;
  for (const Mount& mount : to) {
    if (mount.device != holder->device || !lies_within(on_device, mount.source)) continue;
    Path name = moved(on_device, mount.source, mount.point);
    if (mount_with(to, name) == &mount) names.push_back(std::move(name));
  }
  return names;
}

}  // namespace

std::vector<Mount> mounts_of(int64_t pid) {
  // Whoever can mount could otherwise make each comparison of two tables take seconds.
  constexpr size_t kMostMounts = 1000;
  std::vector<Mount> mounts;
  for (const std::string& line :
       split(read_trimmed(fmt::format("/proc/{}/mountinfo", pid)), '\n')) {
    const std::vector<std::string> fields = split(line, ' ');
    if (mounts.size() == kMostMounts) return {};
    if (fields.size() < 5) continue;
    mounts.push_back({fields[2], unescaped_path(fields[3]), unescaped_path(fields[4]),
                      line.find(" - overlay ") != std::string::npos});
  }
  // The root is under all others, wherever it is listed.
  std::ranges::stable_partition(mounts, [](const Mount& one) { return one.point == "/"; });
  return mounts;
}

const Mount* mount_with(const std::vector<Mount>& mounts, const Path& path) {
  for (const Mount& mount : std::views::reverse(mounts)) {
    if (lies_within(path, mount.point)) return &mount;
  }
  return nullptr;
}

SandboxMounts::SandboxMounts(int64_t pid) : inner_(mounts_of(pid)), outer_(mounts_of(getpid())) {}

Path SandboxMounts::outer_name(const Path& inner) const {
  Path normal = without_last_slash("/" / inner);
  const std::vector<Path> names = names_across(normal, inner_, outer_);
  if (std::ranges::count(names, normal) > 0) return normal;
  // A container's own files are mounted on the host too, where nobody would look for them.
  const Mount* holder = mount_with(inner_, normal);
  if (names.empty() || (holder->is_overlay && holder->source == "/"))
    return std::string(kInSandbox) + normal.native();
  return names[0];
}

std::vector<Path> SandboxMounts::inner_names(const Path& outer) const {
  return names_across(outer, outer_, inner_);
}

std::vector<Path> SandboxMounts::inner_names_within(const Path& outer) const {
  std::vector<Path> names = inner_names(outer);
  const Mount* holder = mount_with(outer_, outer);
  if (!holder) return names;
  const Path on_device = moved(outer, holder->point, holder->source);
  for (const Mount& mount : inner_) {
    if (mount.device == holder->device && lies_within(mount.source, on_device))
      names.push_back(mount.point);
  }
  return names;
}

std::vector<Path> SandboxMounts::hidden_in(const Path& outer) const {
  std::vector<Path> hidden;
  const auto check = [&](Path place) {
    if (inner_names(place).empty()) hidden.push_back(std::move(place));
  };
  const std::vector<Path> names = inner_names(outer);
  if (names.empty()) return {outer};
  for (const Mount& mount : inner_) {
    if (lies_within(mount.point, names[0])) check(moved(mount.point, names[0], outer));
  }
  for (const Mount& mount : outer_) {
    if (lies_within(mount.point, outer)) check(mount.point);
  }
  return hidden;
}

}  // namespace rollcall
