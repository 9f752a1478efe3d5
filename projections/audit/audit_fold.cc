#include "projections/audit/audit_fold.h"

#include "core/audit/line_chain.h"
#include "core/base/text.h"
#include "core/base/urls.h"
#include "core/events/words.h"
#include "core/harness/harness.h"
#include "core/harness/program.h"
#include "projections/audit/command_text.h"

namespace rollcall::audit {
namespace {

constexpr size_t kMostLinesOfAList = 2000;
// A transcript tells of a call within seconds of its end.
constexpr size_t kCallsFollowed = 100;

constexpr auto kLacks = std::to_array<std::pair<std::string_view, std::string_view>>({
    {"no_user", "Conversations whose user was not recorded"},
    {"no_mode", "Calls whose permission mode was not told"},
    {"no_arguments", "Web and MCP calls whose URL, query or arguments were not recorded"},
    {"no_outcome", "Calls that ended, without a word of whether they worked"},
    {"no_decider", "Calls that were allowed or refused, without a word of who did it"},
    {"earlier_call", "Decisions about calls from before the window"},
    {"erased", "Events whose words were erased"},
    {"imported",
     "Events that were read from a transcript afterwards, and not seen as they happened"},
    {"other_time", "Imported events that happened outside the window, and are left out"},
    {"omitted", "Lines that a shorter window would show, as each list holds 2,000"},
});

CallEnd end_told_by(const events::Work& end) {
  if (end.denied) return CallEnd::kRefused;
  if (!end.ok) return CallEnd::kEnded;
  return *end.ok ? CallEnd::kWorked : CallEnd::kFailed;
}

Source source_of_line(const Event& event) {
  return {event.seq, event.moment(), InstanceId(event.instance_id)};
}

std::vector<std::string> bypasses_of(const Facts& facts) {
  const Harness* harness = find_harness(facts.harness.name);
  return harness && facts.launch ? bypasses_in(*harness, *facts.launch)
                                 : std::vector<std::string>();
}

}  // namespace

AuditFold::AuditFold(Scope scope, FactsOf facts_of)
    : scope_(std::move(scope)),
      facts_of_(std::move(facts_of)),
      reply_{scope_.since, scope_.until} {}

void AuditFold::count(const char* kind, Seq seq) {
  Count& lack = lacks_.try_emplace(kind, Count{seq}).first->second;
  lack.first = std::min(lack.first, seq);
  ++lack.count;
}

template <class Line>
std::optional<size_t> AuditFold::list(std::vector<Line>& lines, Line line) {
  if (lines.size() == kMostLinesOfAList) {
    count("omitted", line.seq);
    return std::nullopt;
  }
  lines.push_back(std::move(line));
  return lines.size() - 1;
}

void AuditFold::add_gap(std::string kind, std::string text) {
  reply_.gaps.push_back({{}, std::move(kind), std::move(text)});
}

void AuditFold::add_log_event(const EventLine& line) {
  if (line.type == events::LogErased::kType) {
    const auto erasure = decode<events::LogErased>(line.data);
    list(reply_.erasures, {line.seq, line.time, erasure.lines.size(), erasure.reason});
  } else if (marks_a_gap(line) && line.seq != Seq{1}) {
    list(reply_.gaps, {line.seq, std::string(line.type),
                       fmt::format("At {} {}", format_time(line.time),
                                   describe_gap(record_of(line.to_line())))});
  }
}

AuditFold::Agent& AuditFold::agent_of(const Event& event) {
  auto known = agents_.find(event.instance_id);
  const bool is_new = known == agents_.end();
  if (is_new) known = agents_.try_emplace(std::string(event.instance_id)).first;
  Agent& agent = known->second;
  if (is_new && !event.is<events::Registered>())
    agent.facts = facts_of_(InstanceId(event.instance_id));
  if (const auto* news = event.as<events::News>()) {
    const std::pair former(agent.facts.user.uid, agent.facts.sandbox.id);
    apply_changes(agent.facts, *news);
    if (std::pair(agent.facts.user.uid, agent.facts.sandbox.id) != former) agent.run.reset();
  }
  if (is_new)
    agent.is_wanted =
        scope_.project.empty() || fold_case(agent.facts.project) == fold_case(scope_.project);
  return agent;
}

void AuditFold::add(const EventLine& line) {
  if (line.is_about_the_log()) return add_log_event(line);
  if (line.instance_id.empty() || line.type == events::Heartbeat::kType) return;
  const Event event(line);
  Agent& agent = agent_of(event);
  if (!agent.is_wanted) return;
  has_any_event_ = true;
  const bool is_outside =
      event.moment() < scope_.since || (scope_.until && event.moment() >= *scope_.until);
  if (event.imported() && is_outside) return count("other_time", event.seq);
  if (event.imported()) count("imported", event.seq);
  if (event.erased) count("erased", event.seq);
  if (!events::is_reserved(event.type)) note_run(agent, event);
  follow_calls(agent, event);
}

// One that only came and went did nothing to tell of.
void AuditFold::note_run(Agent& agent, const Event& event) {
  if (agent.run) return;
  const Facts& facts = agent.facts;
  if (!facts.user.uid) count("no_user", event.seq);
  agent.run = list(reply_.users, {source_of_line(event), facts.user, facts.host, facts.harness.name,
                                  facts.project, facts.harness.cwd, facts.parent_id, 0,
                                  event.imported(), static_cast<bool>(facts.sandbox)})
                  .value_or(kMostLinesOfAList);
}

void AuditFold::note_mode(Agent& agent, const Event& event, const events::ToolStarted& start) {
  if (start.mode.empty()) count("no_mode", event.seq);
  const Mode* last = agent.mode ? &reply_.modes[*agent.mode] : nullptr;
  if (!last || last->mode != start.mode || last->bypass != start.bypass) {
    Mode next{source_of_line(event), start.mode, start.bypass};
    if (start.mode.empty()) next.flags = bypasses_of(agent.facts);
    agent.mode = list(reply_.modes, std::move(next));
  }
  if (agent.mode) ++reply_.modes[*agent.mode].calls;
}

AuditFold::Followed& AuditFold::begin_call(Agent& agent, const Event& event,
                                           const events::Work& work) {
  if (agent.calls.size() == kCallsFollowed) {
    const auto is_over = [](const auto& entry) {
      return entry.second.call.outcome != CallEnd::kRunning;
    };
    const auto over = std::ranges::find_if(agent.calls, is_over);
    settle(agent.calls.extract(over == agent.calls.end() ? agent.calls.begin() : over).mapped());
  }
  if (agent.run && *agent.run < reply_.users.size()) ++reply_.users[*agent.run].calls;
  Followed& followed = agent.calls[event.seq];
  followed.call = {source_of_line(event), work.tool, work.command};
  followed.files = work.files;
  for (const events::File& file : work.files) followed.call.files.push_back(file.path);
  if (agent.facts.git && !work.command.empty()) followed.remote = agent.facts.git->remote;
  return followed;
}

void AuditFold::follow_calls(Agent& agent, const Event& event) {
  const CallChanges changes = agent.history.follow(event);
  const auto followed = [&](Seq seq) -> Followed* {
    const auto found = agent.calls.find(seq);
    return found == agent.calls.end() ? nullptr : &found->second;
  };
  for (const Seq seq : changes.abandoned) {
    Followed* cut = followed(seq);
    if (cut && cut->call.outcome == CallEnd::kRunning) cut->call.outcome = CallEnd::kCutOff;
  }
  if (Followed* asking = followed(changes.asked)) asking->has_asked = true;
  if (const auto* start = event.as<events::ToolStarted>()) {
    note_mode(agent, event, *start);
    Call& call = begin_call(agent, event, *start).call;
    std::tie(call.url, call.query, call.server, call.arguments) =
        std::tie(start->url, start->query, start->server, start->arguments);
  } else if (const auto* end = event.as<events::Work>()) {
    Followed* ended = followed(changes.finished);
    // Its start may be before the window, and a program may tell only of ends.
    const bool is_call =
        event.is<events::ToolFinished>() || !end->command.empty() || !end->files.empty();
    if (!ended && is_call) ended = &begin_call(agent, event, *end);
    if (ended) ended->call.outcome = end_told_by(*end);
  } else if (const auto* outcome = event.as<events::Outcome>()) {
    if (Followed* ended = followed(outcome->call_seq))
      ended->call.outcome = outcome->ok ? CallEnd::kWorked : CallEnd::kFailed;
  } else if (const auto* decided = event.as<events::Decided>()) {
    note_decision(agent, event, *decided);
  } else if (const auto* change = event.as<events::FilesChanged>()) {
    for (const events::File& file : change->files) {
      SensitiveFile changed{{source_of_line(event)}, file.path, file.op};
      changed.outcome = CallEnd::kWorked;
      if (looks_secret(file.path)) list(reply_.sensitive_files, std::move(changed));
    }
  }
}

void AuditFold::note_decision(Agent& agent, const Event& event, const events::Decided& decided) {
  const Verdict verdict{{}, decided.allowed, decided.by_person, decided.always, event.seq};
  if (const auto call = agent.calls.find(decided.call_seq); call != agent.calls.end()) {
    call->second.verdict = verdict;
    return;
  }
  // An import may tell of it long after.
  Call unknown{{decided.call_seq, event.moment(), InstanceId(event.instance_id)}};
  unknown.outcome = decided.allowed ? CallEnd::kEnded : CallEnd::kRefused;
  count("earlier_call", event.seq);
  add_verdict({.call = unknown, .verdict = verdict});
}

void AuditFold::settle(const Followed& followed) {
  const Call& call = followed.call;
  const bool is_mcp =
      !call.server.empty() || !call.arguments.empty() || call.tool.starts_with("mcp_");
  const bool is_ours = call.server == "rollcall";
  if (call.outcome == CallEnd::kEnded) count("no_outcome", call.seq);
  if (is_mcp && !is_ours) list(reply_.mcp_calls, call);
  const bool is_bare = call.url.empty() && call.query.empty() && call.arguments.empty();
  if (is_bare && !is_ours && (is_mcp || hooks::is_web_tool(call.tool)))
    count("no_arguments", call.seq);
  add_destinations(followed);
  add_verdict(followed);
  add_sensitive_files(followed);
}

void AuditFold::add_destinations(const Followed& followed) {
  const Call& call = followed.call;
  const std::vector<std::string> urls = urls_in(call.url);
  for (const std::string& url : urls) list(reply_.destinations, {call, host_in(url)});
  if (urls.empty() && (!call.url.empty() || !call.query.empty() || hooks::is_web_tool(call.tool)))
    list(reply_.destinations, {call});
  std::vector<std::string> hosts = call.command.empty()
                                       ? hosts_of_urls_in(call.arguments)
                                       : hosts_named_in(call.command, followed.remote);
  for (std::string& host : hosts) {
    Destination named{call, std::move(host)};
    named.inferred = true;
    list(reply_.destinations, std::move(named));
  }
}

void AuditFold::add_verdict(const Followed& followed) {
  const CallEnd outcome = followed.call.outcome;
  const bool has_run =
      outcome == CallEnd::kWorked || outcome == CallEnd::kFailed || outcome == CallEnd::kEnded;
  const bool is_told = followed.verdict || outcome == CallEnd::kRefused;
  if (!is_told && (!followed.has_asked || outcome == CallEnd::kRunning)) return;
  Verdict verdict = followed.verdict.value_or(Verdict{.allowed = has_run});
  if (verdict.allowed && verdict.by_person == false) {
    ++reply_.allowed_by_rule;
    return;
  }
  static_cast<Call&>(verdict) = followed.call;
  verdict.inferred = !is_told;
  if (!verdict.by_person) count("no_decider", verdict.seq);
  list(reply_.decisions, std::move(verdict));
}

void AuditFold::add_sensitive_files(const Followed& followed) {
  for (const events::File& file : followed.files) {
    if (looks_secret(file.path)) list(reply_.sensitive_files, {followed.call, file.path, file.op});
  }
  for (const std::string* text : {&followed.call.command, &followed.call.arguments}) {
    for (std::string& path : secret_files_named_in(*text)) {
      SensitiveFile named{followed.call, std::move(path)};
      named.inferred = true;
      list(reply_.sensitive_files, std::move(named));
    }
  }
}

AuditReply AuditFold::finish() && {
  for (const auto& [id, agent] : agents_) {
    for (const auto& [seq, followed] : agent.calls) settle(followed);
  }
  if (!scope_.project.empty() && !has_any_event_)
    add_gap("no_project", "No event of the window is of this project. Is its name right?");
  const auto in_order = [](auto&... lists) {
    (std::ranges::stable_sort(lists, {}, &Source::seq), ...);
  };
  in_order(reply_.destinations, reply_.mcp_calls, reply_.decisions, reply_.sensitive_files);
  for (const auto& [kind, text] : kLacks) {
    if (const auto lack = lacks_.find(kind); lack != lacks_.end())
      reply_.gaps.push_back(
          {lack->second.first, std::string(kind), fmt::format("{}: {}", text, lack->second.count)});
  }
  return std::move(reply_);
}

}  // namespace rollcall::audit
