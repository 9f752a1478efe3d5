// One libFuzzer program for every target. ROLLCALL_FUZZ_TARGET picks one, and its seeds are written
// to the folder ROLLCALL_FUZZ_CORPUS. With no target it lists them.
#include <filesystem>
#include <fstream>
#include <map>

#include "tests/fuzz/targets.h"

namespace rollcall::fuzz {
namespace {

Target chosen;

void choose(const char* name, const char* corpus) {
  const std::map<std::string_view, Target (*)()> targets = {{"times", times},
                                                            {"heads", heads},
                                                            {"events", event_lines},
                                                            {"exports", exports},
                                                            {"transcripts", transcripts},
                                                            {"messages", messages},
                                                            {"arguments", arguments}};
  if (!name) {
    for (const auto& target : targets) fmt::print("{}\n", target.first);
    std::exit(0);
  }
  insist(targets.contains(name), "ROLLCALL_FUZZ_TARGET names a target");
  chosen = targets.at(name)();
  for (size_t i = 0; corpus && i < chosen.seeds.size(); ++i) {
    std::ofstream(std::filesystem::path(corpus) / fmt::format("seed-{}", i)) << chosen.seeds[i];
  }
}

}  // namespace
}  // namespace rollcall::fuzz

// NOLINTBEGIN(readability-identifier-naming): libFuzzer's names.
extern "C" int LLVMFuzzerInitialize(int*, char***) {
  rollcall::fuzz::choose(std::getenv("ROLLCALL_FUZZ_TARGET"), std::getenv("ROLLCALL_FUZZ_CORPUS"));
  return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  rollcall::fuzz::chosen.run({reinterpret_cast<const char*>(data), size});
  return 0;
}
// NOLINTEND(readability-identifier-naming)
