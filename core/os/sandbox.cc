#include "core/os/sandbox.h"

#include <algorithm>

#include "core/base/text.h"

namespace rollcall {
namespace {

constexpr size_t kMostAncestors = 200;

struct Lineage {
  int64_t pid = 0;
  int64_t parent = 0;
  int64_t uid = 0;
  size_t depth = 0;  // Of its pid namespace, below that of /proc.
  int64_t inner_pid = 0;
};

std::vector<int64_t> numbers_after(std::string_view status, std::string_view label) {
  const size_t start = status.find(label);
  if (start == std::string_view::npos) return {};
  status.remove_prefix(start + label.size());
  std::vector<int64_t> numbers;
  for (const std::string& word : split(take_line(status), '\t'))
    numbers.push_back(static_cast<int64_t>(parse_count(word).value_or(0)));
  return numbers;
}

// The kernel escapes a newline in a process's name, so no name can pass for one of these lines.
std::optional<Lineage> lineage_of(int64_t pid) {
  const std::string status = read_trimmed(fmt::format("/proc/{}/status", pid));
  const std::vector<int64_t> parent = numbers_after(status, "\nPPid:");
  const std::vector<int64_t> uids = numbers_after(status, "\nUid:");
  const std::vector<int64_t> pids = numbers_after(status, "\nNSpid:");
  if (parent.empty() || uids.size() < 2 || pids.empty()) return std::nullopt;
  return Lineage{pid, parent[0], uids[1], pids.size() - 1, pids.back()};
}

// It names each mount by a number that no other has, so equal texts mean one view of files.
std::string mount_table_of(int64_t pid) {
  return read_trimmed(fmt::format("/proc/{}/mountinfo", pid));
}

// The last of its line of ancestors that `is_inside`, which it must be itself.
template <class Test>
std::optional<Lineage> eldest_inside(Lineage eldest, const Test& is_inside) {
  for (size_t count = 0; count < kMostAncestors; ++count) {
    const std::optional<Lineage> parent = lineage_of(eldest.parent);
    if (!parent || !is_inside(*parent)) return eldest;
    eldest = *parent;
  }
  return std::nullopt;
}

// In the namespace at that depth which has the process.
std::optional<Lineage> eldest_at(const Lineage& process, size_t depth) {
  if (depth > 0)
    return eldest_inside(process, [&](const Lineage& one) { return one.depth >= depth; });
  const std::string mounts = mount_table_of(process.pid);
  return eldest_inside(process,
                       [&](const Lineage& one) { return mount_table_of(one.pid) == mounts; });
}

// One that was put in from outside, as by `docker exec`, does not descend from pid 1.
std::optional<int64_t> first_at(const Lineage& process, size_t depth) {
  const std::optional<Lineage> eldest = eldest_at(process, depth);
  if (!eldest) return std::nullopt;
  if (depth == 0 || eldest->inner_pid == 1) return eldest->pid;
  const std::string mounts = mount_table_of(eldest->pid);
  for (const int64_t pid : all_processes()) {
    const std::optional<Lineage> other = lineage_of(pid);
    if (other && other->inner_pid == 1 && other->depth == depth && mount_table_of(pid) == mounts)
      return pid;
  }
  return eldest->pid;
}

}  // namespace

std::optional<Enclosure> Enclosure::around(int64_t pid) {
  const std::optional<Lineage> process = lineage_of(pid);
  if (!process) return std::nullopt;
  const std::optional<int64_t> first = first_at(*process, process->depth);
  const std::optional<int64_t> outermost = process->depth > 1 ? first_at(*process, 1) : first;
  if (!first || !outermost) return std::nullopt;
  Enclosure found;
  found.member_ = pid;
  found.uid_ = process->uid;
  found.depth_ = process->depth;
  found.mounts_ = mount_table_of(pid);
  found.first_ = identify_process(*first);
  found.outermost_ = identify_process(*outermost);
  return found;
}

bool Enclosure::holds(int64_t pid) const {
  const std::optional<Lineage> process = lineage_of(pid);
  if (!process || process->depth != depth_ || process->uid != uid_ ||
      mount_table_of(pid) != mounts_)
    return false;
  // With neither pids nor mounts of its own it is no sandbox, and has no process to call its own.
  if (depth_ == 0) return mounts_ != read_trimmed("/proc/self/mountinfo");
  return first_at(*process, depth_) == first_.pid;
}

std::optional<int64_t> Enclosure::find(int64_t inner_pid) const {
  const auto is_it = [&](const std::optional<Lineage>& one) {
    return one && one->inner_pid == inner_pid && holds(one->pid);
  };
  // A hook nearly always names its parent, or that one's.
  std::optional<Lineage> near = lineage_of(member_);
  for (int steps = 0; near && steps < 5; ++steps, near = lineage_of(near->parent)) {
    if (is_it(near)) return near->pid;
  }
  for (const int64_t pid : all_processes()) {
    if (is_it(lineage_of(pid))) return pid;
  }
  return std::nullopt;
}

bool is_in_inner_namespace(int64_t pid) { return lineage_of(pid).value_or(Lineage()).depth > 0; }

int64_t inner_pid_of(int64_t pid) { return lineage_of(pid).value_or(Lineage()).inner_pid; }

int64_t starter_of_sandbox(int64_t pid) {
  const std::optional<Lineage> process = lineage_of(pid);
  const std::optional<Lineage> eldest =
      process ? eldest_at(*process, std::min<size_t>(process->depth, 1)) : std::nullopt;
  return eldest ? eldest->parent : 0;
}

}  // namespace rollcall
