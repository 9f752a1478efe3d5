#include "tests/support/scratch.h"

#include <cstdlib>

#include "tests/support/results.h"

namespace rollcall {

Scratch::Scratch() {
  std::string name = std::filesystem::temp_directory_path() / "rollcall-test-XXXXXX";
  if (!mkdtemp(name.data())) must(Status(system_failure("make a scratch folder")));
  path_ = name;
}

Scratch::~Scratch() {
  std::error_code ignored;
  std::filesystem::remove_all(path_, ignored);
}

std::map<Path, std::string> Scratch::contents() const {
  std::map<Path, std::string> files;
  for (const auto& entry : std::filesystem::recursive_directory_iterator(path_)) {
    if (entry.is_regular_file()) files[entry.path()] = must(read_file(entry.path()));
  }
  return files;
}

}  // namespace rollcall
