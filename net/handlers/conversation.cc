#include "net/handlers/conversation.h"

#include <algorithm>

#include "core/base/text.h"
#include "net/api/replies/conversation.h"
#include "net/handlers/instances.h"
#include "net/handlers/markdown_parser.h"
#include "projections/brief/narration.h"
#include "projections/conversation/cursor.h"
#include "projections/conversation/outline.h"

namespace rollcall {
namespace {

using conversation::Cursor;
using conversation::Outline;
using conversation::Position;

constexpr size_t kConversationEvents = 100'000;
constexpr size_t kConversationPageBytes = 4096 * limits::kKiB;
constexpr std::chrono::seconds kWaitForSubagents(1);

// One host's log, as it was when the call came.
struct ConversationLog {
  std::shared_ptr<Ledger> ledger;
  Seq size;
  std::string host;
  std::string place_suffix;  // Empty for the host that was asked about.
};

// Answers one call, on a worker. It reads the logs three times, so as to hold only one page of
// words: for the events' order, for the outline, and for the page.
class ConversationReader {
 public:
  ConversationReader(std::vector<ConversationLog> logs, InstanceId id, Cursor seen)
      : logs_(std::move(logs)), id_(std::move(id)), seen_(std::move(seen)) {}

  Result<std::string> reply() {
    find_subagents();
    if (!is_cursor_usable()) seen_ = Cursor{.sizes = std::vector<Seq>(logs_.size())};
    reply_.truncated = seen_.truncated;
    Cursor cursor{.next = std::nullopt};
    if (seen_.next || TRY(has_grown())) {
      TRY(find_events());
      TRY(make_outline());
      reply_.first = first_to_give();
      if (reply_.first) cursor.next = TRY(fill_page(*reply_.first));
    }
    cursor.lacks_subagents = reply_.lacks_subagents;
    cursor.truncated = reply_.truncated;
    for (const ConversationLog& log : logs_) cursor.sizes.push_back(log.size);
    reply_.cursor = cursor.text();
    reply_.has_more = cursor.next.has_value();
    return encode(reply_);
  }

 private:
  // One of its events, or a sub-agent's first.
  struct Entry {
    size_t log = 0;
    Seq seq;
    Timestamp time;
    bool is_unseen = false;
    std::optional<size_t> subagent;
  };
  struct FoundSubagent {
    size_t log = 0;
    history::SubagentRow row;
  };

  // The conversation is worth reading without them, so an index that is being built stops nothing.
  void find_subagents() {
    const Deadline deadline = deadline_in(kWaitForSubagents);
    for (size_t i = 0; i < logs_.size(); ++i) {
      std::vector<history::SubagentRow> rows;
      const Status read = logs_[i].ledger->index().read(
          logs_[i].size, deadline,
          [&](const history::IndexReader& index) { rows = index.subagents_of(id_); });
      reply_.lacks_subagents |= !read;
      for (history::SubagentRow& row : rows) {
        if (row.first <= logs_[i].size) subagents_.push_back({i, std::move(row)});
      }
    }
    if (reply_.lacks_subagents) subagents_.clear();
  }

  bool is_cursor_usable() const {
    return seen_.lacks_subagents == reply_.lacks_subagents &&
           std::ranges::equal(seen_.sizes, logs_, std::less_equal(), {}, &ConversationLog::size);
  }

  Range events_in(size_t log) const {
    return {.last = logs_[log].size, .instance_id = id_, .skip_heartbeats = true};
  }

  // A reader that follows asks whenever any agent writes, so this must be cheap.
  Result<bool> has_grown() const {
    bool grown = false;
    for (const FoundSubagent& one : subagents_) grown |= one.row.first > seen_.sizes[one.log];
    for (size_t i = 0; i < logs_.size(); ++i) {
      grown |= logs_[i].ledger->log().last_erasure() > seen_.sizes[i];
      Range unseen = events_in(i);
      unseen.first = seen_.sizes[i].next();
      TRY(logs_[i].ledger->for_each(unseen, [&](const EventLine&) {
        grown = true;
        return false;
      }));
    }
    return grown;
  }

  Status find_events() {
    reply_.truncated = false;
    for (size_t i = 0; i < logs_.size() && !reply_.truncated; ++i) {
      TRY(logs_[i].ledger->for_each(events_in(i), [&](const EventLine& event) {
        reply_.truncated = entries_.size() == kConversationEvents;
        if (reply_.truncated) return false;
        const Seq written = event.erased ? event.erased->by : event.seq;
        entries_.push_back({i, event.seq, conversation::time_of(event), written > seen_.sizes[i]});
        return true;
      }));
    }
    for (size_t i = 0; i < subagents_.size(); ++i) {
      const auto& [log, row] = subagents_[i];
      entries_.push_back({log, row.first, row.begun, row.first > seen_.sizes[log], i});
    }
    std::ranges::stable_sort(entries_, {}, &Entry::time);
    return ok();
  }

  // The result has views into `line`.
  Result<EventLine> read(const Entry& entry, std::string& line) const {
    line = TRY(logs_[entry.log].ledger->log().read(entry.seq));
    if (const std::optional<EventLine> event = EventLine::parse(line)) return *event;
    return unreadable(entry.seq);
  }

  Status make_outline() {
    std::string line;
    for (const Entry& entry : entries_) {
      TRY(Worker::is_still_wanted());
      if (entry.is_unseen) outline_.begin_unseen();
      if (entry.subagent) {
        outline_.add_subagent(entry.time);
      } else {
        outline_.add(TRY(read(entry, line)), entry.time);
      }
    }
    return ok();
  }

  std::optional<Position> first_to_give() const {
    const std::optional<Position> changed = outline_.first_change();
    if (changed && seen_.next) return std::min(*changed, *seen_.next);
    return changed ? changed : seen_.next;
  }

  // Gives where the next page starts, if there is one.
  Result<std::optional<Position>> fill_page(Position first) {
    const std::vector<Outline::PassageEvents>& passages = outline_.passages();
    for (Position at = first; at.passage < passages.size(); at = {at.passage + 1, 0}) {
      if (bytes_ >= kConversationPageBytes) return std::optional(at);
      const Outline::PassageEvents& outlined = passages[at.passage];
      conversation::Passage& passage = reply_.passages.emplace_back();
      passage.kind = outlined.kind;
      passage.time = outlined.time;
      if (outlined.kind == conversation::PassageKind::kSubagent) {
        passage.subagent = TRY(subagent_at(entries_[outlined.steps[0].event]));
        continue;
      }
      for (; at.step < outlined.steps.size(); ++at.step) {
        if (bytes_ >= kConversationPageBytes) return std::optional(at);
        passage.steps.push_back(TRY(step_of(outlined.steps[at.step])));
      }
      if (outlined.kind == conversation::PassageKind::kReply ||
          outlined.kind == conversation::PassageKind::kSaid)
        passage.markdown = TRY(markdown_at(entries_[outlined.steps[0].event]));
    }
    return std::optional<Position>();
  }

  std::string place_of(const Entry& entry) const {
    return fmt::format("{}{}", entry.seq.value, logs_[entry.log].place_suffix);
  }

  Result<conversation::Step> step_of(const Outline::StepEvents& outlined) {
    conversation::Step step{.places = {place_of(entries_[outlined.event])},
                            .outcome = outlined.outcome};
    std::string line;
    std::string end_line;
    const EventLine event = TRY(read(entries_[outlined.event], line));
    if (outlined.end) {
      step.event = conversation::joined_call(event, TRY(read(entries_[*outlined.end], end_line)));
      step.places.push_back(place_of(entries_[*outlined.end]));
    } else {
      step.event = parse_stored(line);
    }
    bytes_ += line.size() + end_line.size();
    return step;
  }

  Result<std::vector<conversation::Node>> markdown_at(const Entry& entry) {
    constexpr size_t kBytesOfANode = 40;
    std::string line;
    std::vector<conversation::Node> nodes = parse_markdown(narrate(Event(TRY(read(entry, line)))));
    bytes_ += line.size() + kBytesOfANode * nodes.size();
    return nodes;
  }

  Result<conversation::Subagent> subagent_at(const Entry& entry) {
    std::string line;
    const EventLine first = TRY(read(entry, line));
    bytes_ += line.size();
    const history::Subject& subject = subagents_[entry.subagent.value_or(0)].row.subject;
    return conversation::Subagent{subject.id, logs_[entry.log].host, subject.title(),
                                  decode<events::News>(first.data).tags.value};
  }

  const std::vector<ConversationLog> logs_;
  const InstanceId id_;
  Cursor seen_;
  std::vector<FoundSubagent> subagents_;
  std::vector<Entry> entries_;  // In the order in which they happened.
  Outline outline_;
  api::ConversationReply reply_;
  size_t bytes_ = 0;
};

std::string name_of_host(const Hosts& hosts, const std::shared_ptr<Ledger>& ledger) {
  for (const auto& [key, host] : hosts.followed) {
    if (host.ledger == ledger) return host.name;
  }
  return hosts.config.host_name;
}

}  // namespace

Status handle_conversation(const Hosts& hosts, Worker& chores,
                           const api::ConversationRequest& request, const Call& call) {
  const std::shared_ptr<Ledger> asked = TRY(hosts.ledger_of(request.host));
  const InstanceId id = TRY(resolve_id(*asked, request.instance_id, {}, call.now));
  const Cursor seen = request.cursor.empty() ? Cursor() : TRY(Cursor::parse(request.cursor));
  std::vector<ConversationLog> logs;
  for (const std::shared_ptr<Ledger>& ledger : hosts.histories_of(id)) {
    const std::string host = name_of_host(hosts, ledger);
    logs.push_back(
        {ledger, ledger->state().last, host, ledger == asked ? "" : '@' + fold_case(host)});
  }
  chores.answer(
      call.caller.left, [=] { return ConversationReader(logs, id, seen).reply(); }, call.respond);
  return ok();
}

}  // namespace rollcall
