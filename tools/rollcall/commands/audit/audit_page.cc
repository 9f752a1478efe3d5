#include "tools/rollcall/commands/audit/audit_page.h"

#include "core/base/text.h"
#include "core/base/time_input.h"

namespace rollcall {
namespace {

using audit::CallEnd;

// An id's last six characters, which every command takes.
std::string lead_of(const audit::Source& source) {
  const std::string& id = source.instance_id.text();
  return fmt::format("seq {}, {}, {} –", source.seq.value,
                     format_local(source.time, "%m-%d %H:%M:%S"), id.substr(id.rfind('-') + 1));
}

// As it was recorded, after the tool's name unless it is a command.
std::string what_was_given(const audit::Call& call) {
  if (!call.command.empty()) return call.command;
  std::vector<std::string> pieces = {call.tool, call.url, call.query, call.arguments,
                                     join(call.files, " ")};
  std::erase(pieces, "");
  return join(pieces, " ");
}

std::string_view outcome_in_words(CallEnd outcome) {
  constexpr auto kWords = std::to_array<std::string_view>(
      {"not seen to end", "worked", "failed", "refused", "ended, outcome not told", "cut off"});
  return kWords[static_cast<size_t>(outcome)];
}

const char* where_named(const audit::Call& call) {
  return call.command.empty() ? ", named in arguments" : ", named by a command";
}

Layout::Step step_of_call(const audit::Call& call, const std::string& what) {
  return {fmt::format("{} {} ({})", lead_of(call), what, outcome_in_words(call.outcome)),
          what_was_given(call), call.outcome == CallEnd::kRefused};
}

Layout::Step step_of(const audit::Run& run) {
  std::string label = fmt::format("{} {} on {} ran {} in {}, with {}", lead_of(run),
                                  run.user.uid ? name_of(run.user) : "an unrecorded user", run.host,
                                  run.harness.empty() ? "a program" : run.harness, run.project,
                                  counted(run.calls, "call"));
  if (run.sandboxed) label += ", in a sandbox";
  if (!run.parent_id.empty()) label += ", under " + run.parent_id.text();
  if (run.imported) label += ", as its transcript tells";
  return {run.folder.empty() ? label : label + ", from", run.folder};
}

Layout::Step step_of(const audit::Mode& mode) {
  const std::string calls = fmt::format("{} {}", lead_of(mode), counted(mode.calls, "call"));
  if (!mode.mode.empty())
    return {calls + (mode.bypass ? ", ASKING NOBODY, in the mode" : " in the mode"), mode.mode,
            mode.bypass};
  if (mode.flags.empty()) return {calls + " in a mode that was not told"};
  return {calls + " in a mode that was not told, though it was started with", join(mode.flags, " "),
          true};
}

Layout::Step step_of(const audit::Destination& place) {
  if (place.inferred)
    return step_of_call(place,
                        (place.host.empty() ? "a git remote" : place.host) + where_named(place));
  if (!place.host.empty()) return step_of_call(place, place.host);
  return step_of_call(place, place.query.empty() ? "a place that is not known" : "a web search");
}

Layout::Step step_of(const audit::Call& call) {
  return step_of_call(call, call.server.empty() ? "a server that was not named" : call.server);
}

Layout::Step step_of(const audit::Verdict& verdict) {
  std::string what = verdict.allowed ? "allowed" : "REFUSED";
  if (verdict.inferred) {
    what = verdict.allowed
               ? "asked for permission and then ran, though nothing says who allowed it"
               : "asked for permission and was cut off, though nothing says how it was answered";
  } else if (!verdict.by_person) {
    what += ", though nothing says by whom";
  } else {
    what += *verdict.by_person ? " by a person" : " by a rule";
  }
  if (verdict.always) what += ", for this and later calls";
  if (verdict.allowed || verdict.inferred) return step_of_call(verdict, what);
  return {fmt::format("{} {}", lead_of(verdict), what), what_was_given(verdict), true};
}

Layout::Step step_of(const audit::SensitiveFile& file) {
  if (file.inferred) return step_of_call(file, file.path + where_named(file));
  if (file.tool.empty())
    return {fmt::format("{} {} changed while a command ran", lead_of(file), file.path)};
  return step_of_call(file, fmt::format("{}, {}", file.path, file.op.empty() ? "touch" : file.op));
}

Layout::Step step_of(const ErasureSummary& erasure) {
  return {
      fmt::format("seq {}, {} – the words of {}", erasure.seq.value,
                  format_local(erasure.time, "%m-%d %H:%M:%S"), counted(erasure.events, "event")),
      erasure.reason};
}

Layout::Step step_of(const audit::Gap& gap) {
  return {gap.seq == Seq{} ? gap.text : fmt::format("seq {} – {}", gap.seq.value, gap.text)};
}

template <class Line>
void add_section(Lines& page, const Layout& layout, const std::string& heading,
                 const std::vector<Line>& lines) {
  std::vector<Layout::Step> steps;
  steps.reserve(lines.size());
  for (const Line& line : lines) {
    Layout::Step& step = steps.emplace_back(step_of(line));
    if (!step.text.empty()) step.label += ':';
  }
  append_apart(page, layout.turn(heading));
  append_apart(page,
               steps.empty() ? layout.note("None that the record shows.") : layout.steps(steps));
}

}  // namespace

Lines audit_page(const Layout& layout, const audit::AuditReply& reply,
                 const std::vector<std::string>& remarks) {
  const auto bound = [](const std::optional<Timestamp>& time, const char* otherwise) {
    return time ? format_local(*time, "%Y-%m-%d %H:%M:%S %Z") : otherwise;
  };
  Lines page = layout.title(fmt::format(
      "Audit from {} up to {}", bound(reply.since, "the log's start"), bound(reply.until, "now")));
  for (const std::string& remark : remarks) append_apart(page, layout.note(remark));
  add_section(page, layout, "Who ran what", reply.users);
  add_section(page, layout, "Permission modes", reply.modes);
  add_section(page, layout, "Hosts and searches", reply.destinations);
  add_section(page, layout, "MCP calls", reply.mcp_calls);
  add_section(page, layout, "Allowed and refused", reply.decisions);
  if (reply.allowed_by_rule > 0)
    append_apart(page, layout.note(fmt::format("A rule or the mode also allowed {}.",
                                               counted(reply.allowed_by_rule, "call"))));
  add_section(page, layout, "Files that look secret", reply.sensitive_files);
  add_section(page, layout, "Erasures", reply.erasures);
  add_section(page, layout, "What is missing", reply.gaps);
  append_apart(
      page, layout.note("What is \"named by a command\" was taken from the command's text, and not "
                        "seen. A program that an agent runs can read and reach anything unseen."));
  return page;
}

}  // namespace rollcall
