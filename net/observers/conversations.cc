#include "net/observers/conversations.h"

#include "core/base/text.h"
#include "core/harness/harness.h"
#include "core/os/processes.h"
#include "projections/registry/writes/observation.h"

namespace rollcall {
namespace {

using Watch = ConversationObserver::Watch;

constexpr Duration kPace(900);
// A harness writes some things just after its last hook.
constexpr int kLooksAfterNews = 3;
// A hook for the same thing may be on its way, and says more.
constexpr Duration kHookLead(700);
constexpr size_t kBytesPerLook = limits::kMiB;

// Harnesses quote and wrap a command, each in its own way.
std::string letters_of(std::string_view text) {
  std::string letters;
  std::ranges::copy_if(text, std::back_inserter(letters),
                       [](unsigned char c) { return std::isalnum(c) != 0; });
  return letters;
}

// A shell is given the whole command, and may then become its last part.
bool is_running(const std::string& command, const Process& harness, Timestamp since) {
  const std::string whole = letters_of(command);
  const std::string opening = letters_of(command.substr(0, command.find(kRedacted))).substr(0, 60);
  if (opening.empty() || liveness_of(harness) != Liveness::kRunning) return false;
  return std::ranges::any_of(descendants_of(harness.pid), [&](int64_t pid) {
    const std::optional<ProcessFacts> facts = inspect_process(pid);
    if (!facts || start_of(*facts) < since) return false;
    const std::string words = letters_of(join(command_line_of(pid), " "));
    return words.find(opening) != std::string::npos ||
           (words.size() > 3 && whole.find(words) != std::string::npos);
  });
}

void look_at(Watch& watch) {
  const Facts& facts = *watch.instance.profile;
  const Harness& harness = *find_harness(facts.harness.name);
  const OpenCall* call = watch.instance.present_call();
  if (call && call->asking && is_running(call->command, watch.runner, watch.instance.state_since))
    watch.seen.running_command = call->command;
  if (!harness.observed_files || !facts.harness.transcript_path.starts_with('/')) return;

  const ObservedFiles files = harness.observed_files(facts);
  const std::string lines = watch.transcript.new_lines(files.transcript, kBytesPerLook);
  for (std::string_view rest = lines; !rest.empty();) {
    const std::string_view line = trim(skip_bom(take_line(rest)));
    if (!line.empty() && !harness.read_record(line, watch.seen)) ++watch.unread;
  }
  const std::string summary = watch.summary.if_changed(files.summary, kBytesPerLook);
  if (!summary.empty() && !harness.read_summary(summary, facts, watch.seen)) ++watch.unread;
}

bool is_busy(const Instance& instance) {
  return instance.shown_as() == ShownAs::kWaiting || instance.shown_as() == ShownAs::kWorking;
}

bool can_be_observed(const Instance& instance) {
  return !instance.closed() && instance.profile->hooked &&
         (is_busy(instance) || instance.shown_as() == ShownAs::kIdle) &&
         find_harness(instance.profile->harness.name);
}

// It was on the roll before its folder was excluded.
bool is_excluded(const Facts& facts, const Exclusion& exclusion) {
  return exclusion.covers(facts.harness.cwd, facts.git.value_or(GitFacts()));
}

}  // namespace

void ConversationObserver::tick() {
  if (looking_ || clock_.steady() < next_look_) return;
  next_look_ = clock_.steady() + kPace;
  const Registry& registry = writer_.committer.ahead();
  std::erase_if(watches_, [&](const auto& entry) {
    const Instance* instance = registry.find(entry.first);
    return !instance || !can_be_observed(*instance) ||
           instance->profile->harness != entry.second.instance.profile->harness;
  });
  std::vector<Watch> due;
  for (const Instance& instance : registry.all()) {
    if (!can_be_observed(instance) || is_excluded(*instance.profile, writer_.config.exclusion))
      continue;
    Watch& watch = watches_[instance.id];
    const auto is_at_work = [](const Instance* child) { return is_busy(*child); };
    if (is_busy(instance) || instance.last_progress != watch.instance.last_progress ||
        std::ranges::any_of(registry.open_subagents(instance), is_at_work)) {
      watch.looks_left = kLooksAfterNews;
    }
    if (watch.looks_left == 0 && instance.heard_seq == watch.instance.heard_seq) continue;
    watch.looks_left = std::max(watch.looks_left - 1, 0);
    watch.instance = instance;
    const Instance* parent =
        instance.profile->agent_id.empty() ? nullptr : registry.find(instance.profile->parent_id);
    watch.runner = (parent ? *parent : instance).profile->process;
    due.push_back(watch);
  }
  if (due.empty()) return;
  looking_ = true;
  worker_.run(
      [due]() mutable -> Result<std::vector<Watch>> {
        std::ranges::for_each(due, look_at);
        return std::move(due);
      },
      [this](Result<std::vector<Watch>> looked) {
        looking_ = false;
        if (looked) record(looked.value());
      });
}

void ConversationObserver::record(std::vector<Watch>& looked) {
  for (Watch& watch : looked) {
    measured_.unread_records += std::exchange(watch.unread, 0);
    const Registry& registry = writer_.committer.ahead();
    const Instance* instance = registry.find(watch.instance.id);
    const Duration age = clock_.wall() - watch.seen.state_at;
    if (instance && can_be_observed(*instance) && (age >= kHookLead || age < Duration(0))) {
      Observation seen = watch.seen;
      const auto fit = [&](const std::string& text) {
        return one_line(writer_.redactor.redact(text, 2 * limits::kLineChars), limits::kLineChars);
      };
      seen.title = writer_.config.record_prompts ? fit(seen.title) : "";
      seen.named &= !seen.title.empty();
      seen.model = fit(seen.model);
      Decision decision;
      add_observation(decision, registry, *instance, seen);
      if (!decision.drafts.empty()) writer_.committer.commit({std::move(decision.drafts)});
      watch.seen.denied.clear();
      watch.seen.stopped_agents.clear();
      watch.seen.context_percent.reset();
    }
    watch.seen.running_command.clear();
    Watch& kept = watches_[watch.instance.id];
    kept = std::move(watch);
  }
}

}  // namespace rollcall
