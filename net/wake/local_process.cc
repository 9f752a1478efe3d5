#include <algorithm>
#include <set>

#include <boost/algorithm/string/replace.hpp>

#include "core/base/text.h"
#include "core/os/processes.h"
#include "core/os/spawn.h"
#include "net/wake/delivery.h"

namespace rollcall {
namespace {

struct AdapterNotice : WakeNotice {
  GivenAddress address;
  std::string phrase;
  int64_t pid = 0;
};
BOOST_DESCRIBE_STRUCT(AdapterNotice, (WakeNotice), (address, phrase, pid))

bool was_started_with(int64_t pid, const Path& folder) {
  constexpr std::string_view kFlag = "--user-data-dir";
  Words words = command_line_of(pid);
  // Chromium and Electron rewrite their arguments into one.
  if (words.size() == 1) words = split(boost::replace_all_copy(words[0], " --", "\n--"), '\n');
  const auto is_helper = [](const std::string& word) { return word.starts_with("--type="); };
  if (std::ranges::any_of(words, is_helper)) return false;
  for (size_t i = 0; i < words.size(); ++i) {
    if (words[i].substr(0, words[i].find('=')) != kFlag) continue;
    const bool joined = words[i].size() > kFlag.size();
    const Path given = joined                 ? words[i].substr(kFlag.size() + 1)
                       : i + 1 < words.size() ? words[i + 1]
                                              : "";
    if ((given / "").lexically_normal() == (folder / "").lexically_normal()) return true;
  }
  return false;
}

// Its server and its clients keep the command line of the program that they were asked to start.
bool is_tmux(int64_t pid) {
  const std::optional<ProcessFacts> facts = inspect_process(pid);
  return facts && (facts->name == "tmux" || facts->name.starts_with("tmux: "));
}

Result<int64_t> process_using(const Path& folder) {
  std::set<int64_t> users;
  for (const int64_t pid : all_processes()) {
    if (is_own_process(pid) && was_started_with(pid, folder) && !is_tmux(pid)) users.insert(pid);
  }
  // A launcher passes the flag on to its children.
  std::vector<int64_t> topmost;
  std::ranges::copy_if(users, std::back_inserter(topmost), [&](int64_t pid) {
    const std::optional<ProcessFacts> facts = inspect_process(pid);
    return facts && !users.contains(facts->parent);
  });
  if (topmost.size() == 1) return topmost[0];
  return undelivered(topmost.empty() ? "process_not_found" : "several_processes");
}

}  // namespace

Result<int64_t> addressed_pid(const Presence::Route& route) {
  if (route.address.type == Address::kUserDataDir) return process_using(route.address.value);
  if (route.pointee && liveness_of(route.pointee) != Liveness::kRunning)
    return undelivered("process_not_found");
  return route.pointee.pid;
}

Status run_adapter(const WakeConfig::Adapter& adapter, const Presence::Route& route,
                   const WakeNotice& notice, Duration timeout) {
  const int64_t pid = TRY(addressed_pid(route));
  const AdapterNotice input{notice, route.address.as_given(), std::string(kWakePhrase), pid};
  const Result<Finished> ran =
      run_command(adapter.command, timeout, encode(input) + '\n', clean_environment());
  if (!ran)
    return undelivered(flag_at(ran.error().details, "timed_out") ? "timeout" : "command_missing");
  if (ran.value().exit_code != 0) return undelivered("command_failed");
  return ok();
}

}  // namespace rollcall
