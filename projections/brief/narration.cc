#include "projections/brief/narration.h"

#include "core/base/text.h"
#include "projections/registry/plain_words.h"

namespace rollcall {
namespace {

std::string narrate_decision(const events::Decided& decided) {
  const char* by = !decided.by_person ? "" : *decided.by_person ? " by a person" : " by a rule";
  return fmt::format("call {} was {}{}{}", decided.call_seq.value,
                     decided.allowed ? "allowed" : "refused", by,
                     decided.always ? ", for good" : "");
}

std::string narrate_tool(const events::Work& call, bool with_outcome,
                         std::initializer_list<std::string_view> arguments = {}) {
  std::string text = call.tool;
  if (with_outcome && call.ok == false) text.insert(0, call.denied ? "DENIED " : "FAILED ");
  if (!call.command.empty()) text += ": " + call.command;
  for (const events::File& file : call.files) text += " " + file.path;
  for (const std::string_view given : arguments) {
    if (!given.empty()) text.append(" ").append(given);
  }
  if (call.duration_ms >= 1000) text += " (" + format_age(Duration(*call.duration_ms)) + ")";
  return text;
}

std::string narrate_change(const events::FilesChanged& change) {
  std::vector<std::string> pieces;
  pieces.reserve(change.files.size() + 2);
  for (const events::File& file : change.files) pieces.push_back(file.path);
  if (change.rewritten) pieces.emplace_back("(carried over by git)");
  if (change.old_content) pieces.emplace_back("(with nothing new in them)");
  if (change.uncertain && !change.old_content) pieces.emplace_back("(another command ran too)");
  if (change.history_unread) pieces.emplace_back("(the repository's commits cannot be read)");
  if (change.partial) pieces.emplace_back("(the worktree is too large to see all changes)");
  return join(pieces, " ");
}

std::string narrate_news(const events::News& news) {
  Facts facts;
  apply_changes(facts, news);
  const GitFacts git = facts.git.value_or(GitFacts());
  const TmuxPane pane = facts.terminal.value_or(Terminal()).tmux.value_or(TmuxPane());
  Json shown = Json::object();
  const auto show = [&](const char* key, const auto& value) {
    if (!codec::is_blank(value)) shown[key] = as_json(value);
  };
  show("project", facts.project);
  show("type", facts.type);
  show("parent_id", facts.parent_id);
  show("previous_id", facts.previous_id);
  show("identity", facts.identity);
  show("address_type", facts.address_type);
  show("taken_from", facts.taken_from);
  if (news.ending != Ending::kUnknown)
    show("ending", std::string(in_plain_words(name_of(news.ending))));
  show("owed_brief", facts.owed_brief);
  show("title", facts.title);
  show("model", facts.model);
  if (news.observed) show("state", news.state);
  if (news.observed) show("context_percent", news.context_percent);
  show("harness", facts.harness.name);
  show("pid", facts.process.pid);
  show("branch", git.branch);
  show("commit", git.commit.substr(0, 7));
  if (!pane.session.empty()) show("tmux", pane.session + ':' + pane.window_name);
  return shown.empty() && news.owed_brief.made ? "was given its brief" : as_pairs(shown);
}

}  // namespace

std::string as_pairs(const Json& data) {
  std::vector<std::string> pairs;
  for (const auto& [key, value] : data.items()) pairs.push_back(key + "=" + as_text(value));
  return join(pairs, " ");
}

std::string narrate(const Event& event, bool with_outcome) {
  if (const auto* news = event.as<events::News>()) return narrate_news(*news);
  if (const auto* start = event.as<events::ToolStarted>(); start && !start->tool.empty())
    return narrate_tool(*start, with_outcome, {start->url, start->query, start->arguments});
  if (const auto* decided = event.as<events::Decided>()) return narrate_decision(*decided);
  if (const auto* outcome = event.as<events::Outcome>())
    return fmt::format("call {} {}", outcome->call_seq.value, outcome->ok ? "worked" : "FAILED");
  const auto* call = event.as<events::Work>();
  if (call && event.type.starts_with("tool_") && !call->tool.empty())
    return narrate_tool(*call, with_outcome);
  if (const auto* asked = event.as<events::Prompt>(); asked && asked->prompt) return *asked->prompt;
  if (const auto* checkpoint = event.as<events::Checkpoint>()) return checkpoint->summary;
  if (const auto* ended = event.as<events::TurnEnded>(); ended && !ended->reply.empty())
    return ended->reply;
  if (const auto* ended = event.as<events::TurnEnded>(); ended && !ended->failure.empty())
    return "FAILED " + ended->failure;
  if (const auto* said = event.as<events::Said>()) return said->text;
  if (const auto* request = event.as<events::InputRequested>();
      request && !request->question.empty())
    return request->question;
  if (const auto* answered = event.as<events::Answered>()) return answered->answer;
  if (const auto* usage = event.as<events::Usage>())
    return fmt::format("{}: {}", usage->model, counted(usage->total(), "token"));
  if (const auto* commit = event.as<events::Committed>())
    return fmt::format("{} {}", commit->commit.substr(0, 7), commit->subject);
  if (const auto* change = event.as<events::FilesChanged>()) return narrate_change(*change);
  if (const auto* wake = event.as<events::WakeRequested>()) return wake->message;
  if (const auto* erasure = event.as<events::LogErased>()) {
    return fmt::format("the words of {} were erased{}{}", counted(erasure->lines.size(), "event"),
                       erasure->reason.empty() ? "" : ": ", erasure->reason);
  }
  if (const auto* stop = event.as<events::Stop>()) {
    const std::string_view reason = in_plain_words(stop->reason);
    const std::string_view ending = in_plain_words(name_of(stop->ending));
    if (stop->ending == Ending::kUnknown || ending == reason) return std::string(reason);
    return fmt::format("{} ({})", reason, ending);
  }
  Json data = parse_stored(event.data);
  if (event.occurred_at) data.erase("spooled");
  if (event.imported()) data.erase("occurred_at");
  return as_pairs(with_outcome ? data : without(data, {"ok"}));
}

}  // namespace rollcall
