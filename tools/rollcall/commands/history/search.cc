#include "core/base/text.h"
#include "projections/history/replies.h"
#include "tools/rollcall/commands/history/asking.h"
#include "tools/rollcall/views/terminal.h"

namespace rollcall {
namespace {

struct SearchWords {
  Words q;
};
BOOST_DESCRIBE_STRUCT(SearchWords, (), (q))

std::string highlighted(std::string_view snippet, const Words& matches) {
  std::vector<bool> marked(snippet.size());
  for (const std::string& match : matches) {
    for (size_t at = 0; (at = snippet.find(match, at)) != std::string_view::npos; ++at)
      std::fill_n(marked.begin() + static_cast<ptrdiff_t>(at), match.size(), true);
  }
  std::string shown;
  for (size_t start = 0, end = 0; start < snippet.size(); start = end) {
    while (end < snippet.size() && marked[end] == marked[start]) ++end;
    shown += styled(snippet.substr(start, end - start),
                    marked[start] ? Style::kAttention : Style::kPlain);
  }
  return shown;
}

void show_hits(const history::SearchReply& reply, const Invocation& invocation) {
  const std::vector<history::SearchResult>& hits = reply.results;
  const bool many_hosts = std::ranges::any_of(
      hits, [&](const history::SearchResult& hit) { return hit.host != hits[0].host; });
  for (const history::SearchResult& hit : hits) {
    say(shorten(hit.title.empty() ? hit.instance_id.text() : hit.title, 100), Style::kBold);
    print_raw(styled(fmt::format("  {}: ", name_of(hit.matched)), Style::kFaint) +
              highlighted(hit.snippet, hit.matches) + '\n');
    Words facts = {local_minute(hit.time),
                   hit.project,
                   hit.harness,
                   hit.one_shot ? "one-shot" : "",
                   many_hosts ? "on " + hit.host : "",
                   hit.resume};
    std::erase(facts, "");
    say("  " + join(facts, "  "), Style::kFaint);
    say(fmt::format("  rollcall read {} --at {}{}", hit.instance_id.text(), hit.seq.value,
                    many_hosts ? " --host " + shell_quote(hit.host) : ""),
        Style::kFaint);
    say("");
  }
  if (hits.empty())
    return say("No conversation has all of those words. " + advice_if_empty(invocation));
  say(reply.truncated
          ? fmt::format("The best {}. For others, add a word, or --project, --since or --limit.",
                        hits.size())
          : counted(hits.size(), "conversation") + '.');
}

}  // namespace

Command define_search() {
  Command command = command_for(
      "search_history", "search", "Find a conversation by its words",
      "  rollcall search retry limit\n  rollcall search upload.py --project odin --since 7d\n"
      "  rollcall search -- --max-retries");
  command.option("q").shape = Option::Shape::kRepeated;
  command.option("q").positional = "WORDS";
  command.option("limit").alias = "-n";
  command.run = [](Invocation& invocation) {
    invocation.args["q"] = join(invocation.peek<SearchWords>().q, " ");
    const auto show = [&](const history::SearchReply& reply) { show_hits(reply, invocation); };
    return ask_and_show(invocation, "search_history", showing<history::SearchReply>(show));
  };
  return command;
}

}  // namespace rollcall
