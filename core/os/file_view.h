// Where the paths of a transcript are opened: on this machine, or in one folder of a sandbox.
#pragma once

#include "core/events/process.h"
#include "core/os/files.h"

namespace rollcall {

class FileView {
 public:
  // A file that is held open, and a name that leads to that very file while it is.
  struct Held {
    Path path;  // Empty if there is no such file.
    Descriptor descriptor{};
  };

  // Of this machine.
  FileView() = default;
  // Of `folder` as that process sees it. Paths may begin with kInSandbox.
  FileView(Process process, const Path& folder);

  bool is_of_sandbox() const { return static_cast<bool>(process_); }
  // Takes hold of the folder, which then stays readable when the sandbox has ended.
  void attach();
  // In a sandbox no link leads out of the folder, and what is very large is taken to be absent.
  Held hold(const Path& path);

 private:
  Process process_;
  Path folder_;
  Descriptor attached_;
};

// Opens it only as a place, as if `root` were the root. With no root, it follows no link at all.
Descriptor open_beneath(const Descriptor& root, const Path& path);

}  // namespace rollcall
