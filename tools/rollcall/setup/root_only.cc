#include "tools/rollcall/setup/root_only.h"

#include <sys/stat.h>

#include "core/base/text.h"
#include "core/os/spawn.h"

namespace rollcall {
namespace {

constexpr int kMostLinks = 40;

Status check_way_to(const Path& file, int links_left = kMostLinks) {
  Path reached;
  for (const Path& name : file) {
    const Path folder = reached;
    reached /= name;
    struct stat facts{};
    if (lstat(reached.c_str(), &facts) != 0) return system_failure("look at " + reached.string());
    const bool is_link = S_ISLNK(facts.st_mode);
    if (facts.st_uid != 0 || (!is_link && (facts.st_mode & (S_IWGRP | S_IWOTH)) != 0)) {
      return fail(Code::kForbidden,
                  "Others than root can change {}, and every user's agents would run what they put "
                  "there. Install rollcall where only root can write, such as /usr or /opt",
                  reached.string());
    }
    if (is_link && links_left == 0) return invalid("{} has too many links", file.string());
    if (is_link) TRY(check_way_to(folder / std::filesystem::read_symlink(reached), links_left - 1));
  }
  return ok();
}

// As the loader finds them for a user who sets no variable. It has been checked itself, so it may
// run.
Result<std::vector<Path>> libraries_of(const Path& program) {
  const Finished traced = TRY(run_command({program, "--version"}, std::chrono::seconds(10), {},
                                          Words{"LD_TRACE_LOADED_OBJECTS=1"}));
  std::vector<Path> libraries;
  for (const std::string& line : split(traced.output, '\n')) {
    if (line.ends_with("not found"))
      return invalid("{} lacks a library: {}", program.string(), line);
    const size_t arrow = line.find(" => ");
    const size_t start = line.find('/', arrow == std::string::npos ? 0 : arrow);
    if (start != std::string::npos)
      libraries.emplace_back(line.substr(start, line.rfind(" (0x") - start));
  }
  return libraries;
}

}  // namespace

Status check_only_root_can_change(const Path& program) {
  TRY(check_way_to(program));
  const Path real = std::filesystem::canonical(program);
  for (const Path& one : {real, real.parent_path() / "rollcalld"}) {
    TRY(check_way_to(one));
    // In the archive, that is only a launcher.
    const Path launched = real.parent_path().parent_path() / "libexec" / one.filename();
    if (is_present(launched)) TRY(check_way_to(launched));
    for (const Path& library : TRY(libraries_of(one))) TRY(check_way_to(library));
  }
  return ok();
}

}  // namespace rollcall
