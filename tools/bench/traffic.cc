#include "tools/bench/traffic.h"

#include "core/base/text.h"

namespace rollcall::bench {
namespace {

const std::vector<std::string> kNouns = split(
    "user session invoice order cache queue parser router schema client worker report upload "
    "webhook layout config index retry locale payment account filter export metric",
    ' ');
const std::vector<std::string> kProse = split(
    "the a to and in of fix add why does when fails should please test refactor remove keep slow "
    "after before error returns null instead check that this without breaking",
    ' ');

// A path, a noun, a number, a hash, and some words.
constexpr std::array kCommands = {"git status --short",
                                  "git diff {0}",
                                  "git log --oneline -{2}",
                                  "npm run build",
                                  "git commit -am '{4}'",
                                  "pytest {0} -k {1} -x -q",
                                  "rg -n '{1}_{2}' src/",
                                  "sed -n '{2},+40p' {0}",
                                  "cargo test {1} 2>&1 | tail -{2}",
                                  "git show {3}",
                                  "docker compose logs --tail {2} {1}",
                                  "curl -s localhost:3000/api/{1}/{3} | jq .",
                                  "python3 - <<'EOF'\n{4}\nEOF"};

}  // namespace

std::string Traffic::hex(size_t digits) {
  return fmt::format("{:016x}{:016x}{:016x}", random_(), random_(), random_()).substr(0, digits);
}

size_t Traffic::log_normal(double mean, double spread) {
  return static_cast<size_t>(std::lognormal_distribution(mean, spread)(random_));
}

std::string Traffic::words(size_t count) {
  std::vector<std::string> chosen(count);
  for (std::string& word : chosen) {
    const size_t place = below(kProse.size() + kNouns.size());
    word = place < kProse.size() ? kProse[place] : kNouns[place - kProse.size()];
  }
  return join(chosen, " ");
}

Json Traffic::tool_call() {
  const size_t share = below(100);
  const std::string tool = share < 38   ? "Bash"
                           : share < 68 ? "Read"
                           : share < 86 ? "Edit"
                           : share < 90 ? "Write"
                                        : "Grep";
  const std::string& noun = kNouns[below(kNouns.size())];
  const std::string path = fmt::format("{}/{}/{}.{}", std::array{"src", "lib", "tests"}[below(3)],
                                       kNouns[below(kNouns.size())], noun, below(2) ? "py" : "ts");
  Json call = {{"tool", tool}, {"call_id", "toolu_01" + hex(22)}};
  if (tool == "Bash") {
    const size_t form = below(kCommands.size());
    call["command"] =
        fmt::format(fmt::runtime(kCommands[form]), path, noun, 5 + below(400), hex(10),
                    words(form + 1 == kCommands.size() ? 20 + below(230) : 7));
  } else if (tool != "Grep") {
    call["files"].push_back({{"path", path}, {"op", ascii_lower(tool)}});
  }
  return call;
}

void Traffic::add(Json report) {
  report.update(common_);
  report["request_id"] = hex(20);
  reports_.push_back(std::move(report));
}

void Traffic::add_event(std::string_view type, Json data) {
  add({{"kind", "event"}, {"event_type", type}, {"event_data", std::move(data)}});
}

void Traffic::add_calls(size_t count) {
  for (; count > 0; --count) {
    Json call = tool_call();
    add_event("tool_started", call);
    call.update({{"ok", below(100) > 5}, {"duration_ms", log_normal(5, 2)}});
    add_event("tool_finished", std::move(call));
  }
}

void Traffic::add_turn() {
  const std::string prompt = words(std::min<size_t>(600, 3 + log_normal(3, 1.1)));
  add_event("prompt_submitted", {{"prompt", prompt}, {"chars", prompt.size()}});
  add_calls(static_cast<size_t>(std::exponential_distribution(0.1)(random_)));
  if (below(100) < 15) {
    common_.update({{"agent_id", "a" + hex(16)}, {"agent_type", "Explore"}});
    add({{"kind", "join"}});
    add_calls(3 + below(23));
    add({{"kind", "end"}, {"reason", "finished"}});
    common_ = without(common_, {"agent_id", "agent_type"});
  }
  add_event("turn_ended", {{"outcome", "completed"}, {"reply", words(10 + below(100))}});
}

void Traffic::add_conversation() {
  const std::string project = fmt::format("project-{}", below(1 + below(kBusyProjects)));
  const std::string folder = fmt::format("{}/{}", folder_, project);
  const std::string session =
      fmt::format("{}-{}-{}-{}-{}", hex(8), hex(4), hex(4), hex(4), hex(12));
  common_ = {{"source", "hook"},
             {"project", project},
             {"harness",
              {{"name", "claude"},
               {"session_id", session},
               {"cwd", folder},
               {"transcript_path",
                fmt::format("{}/.claude/projects/{}/{}.jsonl", folder_, project, session)}}},
             {"git",
              {{"repo", folder},
               {"worktree", folder},
               {"branch", "fix/" + kNouns[below(kNouns.size())]},
               {"commit", hex(40)}}}};
  if (pid_ != 0) common_["process"]["pid"] = pid_;
  add({{"kind", "start"}, {"cause", "startup"}, {"state", "idle"}});
  for (size_t turns = 1 + log_normal(1.6, 1); turns > 0; --turns) add_turn();
  add({{"kind", "end"}, {"reason", "prompt_input_exit"}});
}

Json Traffic::next() {
  if (reports_.empty()) add_conversation();
  Json report = std::move(reports_.front());
  reports_.pop_front();
  return report;
}

}  // namespace rollcall::bench
