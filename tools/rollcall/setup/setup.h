// Bringing one harness's settings files to what they should be.
#pragma once

#include "core/harness/harness.h"
#include "core/home/home.h"
#include "core/json/codec.h"

namespace rollcall {

struct SetupMode {
  bool removing = false;
  bool dry_run = false;
  bool no_mcp = false;
};

bool is_installed(const Harness& harness, const Path& user_home);

BOOST_DEFINE_ENUM_CLASS(FileResult, kUnchanged, kChanged, kRemoved, kLeftAlone)

struct FileOutcome {
  std::string path;
  FileResult result = FileResult::kUnchanged;
  std::string difference;  // In a dry run.
  std::string reason;      // These three are for one that is left alone, to be edited by hand.
  std::optional<std::string> snippet;
  std::optional<bool> take_out;

  static constexpr std::string_view kRequired = "path result";
};
BOOST_DESCRIBE_STRUCT(FileOutcome, (), (path, result, difference, reason, snippet, take_out))

struct SetupOutcome {
  std::string harness;
  std::string title;
  std::vector<FileOutcome> files;
  std::optional<std::string> left_to_do;
  std::string warning;
  std::string fix;

  static constexpr std::string_view kRequired = "harness title files";
};
BOOST_DESCRIBE_STRUCT(SetupOutcome, (), (harness, title, files, left_to_do, warning, fix))

SetupOutcome set_up(const Harness& harness, const Path& user_home, const Home& home,
                    SetupMode mode);

// The path that this program was run by. A link in it outlasts an upgrade, and its target may not.
// Entries are known by the program's name, so a link of another name will not do.
Path stable_program();

// For every user, in the administrator's settings under `root`. The hooks run `program`.
SetupOutcome set_up_managed(const Harness& harness, const Path& root, const Path& program,
                            SetupMode mode);

// What a harness's settings hold of rollcall's.
struct Entries {
  bool any = false;
  bool bridge = false;
  std::string program;
  std::string missing_program;  // One that they name, and that cannot be run.
};

Entries entries_of(const Harness& harness, const Path& user_home);
// The same of the administrator's.
Entries managed_entries_of(const Harness& harness);

}  // namespace rollcall
