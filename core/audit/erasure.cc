#include "core/audit/erasure.h"

#include "core/events/words.h"

namespace rollcall {

Error flaw_at(Seq seq, std::string_view what) {
  return invalid("At seq {}: {}", seq.value, what).with("seq", seq.value);
}

Error erased_meanwhile() {
  return fail(Code::kUnavailable, "Words were being erased meanwhile; try again")
      .with("transient", true);
}

Hash leaf_of(const EventLine& event, std::string_view line) {
  return event.erased ? event.erased->leaf : merkle::leaf_hash(line);
}

std::string erased_line(std::string_view line, Seq by) {
  EventLine event = EventLine::parse(line).value();
  const std::string data = without_words(event.type, event.data).data;
  const std::string digest = digest_of_request(event.request_id);
  if (!event.request_id.empty()) event.request_digest = digest;
  event.request_id = {};
  const size_t mark = event.request_hash.find('+');
  event.request_hash.remove_prefix(std::min(mark, event.request_hash.size()));
  event.erased = {leaf_of(event, line), by};
  event.data = data;
  return event.to_line();
}

std::string listed_hash(std::string_view erased_line) {
  return to_base64(view(merkle::leaf_hash(erased_line)));
}

events::LogErased erasure_of(std::span<const std::string> lines, Seq by, std::string reason) {
  events::LogErased erasure{kErasureRule, std::move(reason)};
  for (const std::string& line : lines)
    erasure.lines.emplace_back(EventLine::parse(line)->seq, listed_hash(erased_line(line, by)));
  return erasure;
}

Result<ProvedLine> ProvedLine::read(const WrittenProvedLine& written) {
  merkle::Proof inclusion = TRY(merkle::from_texts(written.inclusion));
  return ProvedLine{written.line, std::move(inclusion)};
}

WrittenProvedLine ProvedLine::written() const { return {line, merkle::to_texts(inclusion)}; }

std::optional<EventLine> ProvedLine::under(const Head& head) const {
  const std::optional<EventLine> event = EventLine::parse(line);
  const bool included =
      event && merkle::check_inclusion(inclusion, event->seq.value - 1, leaf_of(*event, line),
                                       head.size, head.root);
  return included ? event : std::nullopt;
}

Status ErasureCheck::add(const EventLine& event, std::string_view line) {
  if (!event.erased) return event.type == events::LogErased::kType ? settle(event) : ok();
  if (event.is_about_the_log())
    return flaw_at(event.seq, "the erased line is forged: log_* events cannot be erased");
  if (erased_line(line, event.erased->by) != line)
    return flaw_at(event.seq, "the erased line was altered: it holds words");
  waiting_[event.erased->by].emplace_back(event.seq, merkle::leaf_hash(line));
  ++lines_;
  return ok();
}

Status ErasureCheck::settle(const EventLine& binder) {
  const auto erasure = decode<events::LogErased>(binder.data);
  if (erasure.rule != kErasureRule)
    return flaw_at(binder.seq, "this erasure follows a newer rule; upgrade rollcall");
  erasures_[binder.seq] = {binder.seq, binder.time, erasure.lines.size(), erasure.reason};
  const std::map<Seq, std::string> listed(erasure.lines.begin(), erasure.lines.end());
  for (const auto& [seq, hash] : waiting_[binder.seq]) {
    const auto found = listed.find(seq);
    if (found == listed.end() || seq > binder.seq) {
      return flaw_at(seq, fmt::format("the erased line is forged, or was moved here: the "
                                      "log_erased at seq {} does not list it",
                                      binder.seq.value));
    }
    if (found->second != to_base64(view(hash))) {
      return flaw_at(seq, fmt::format("the erased line was altered, or moved here: the log_erased "
                                      "at seq {} lists another",
                                      binder.seq.value));
    }
  }
  waiting_.erase(binder.seq);
  return ok();
}

Status ErasureCheck::finish(std::span<const ProvedLine> binders, const Head& head) {
  for (const ProvedLine& binder : binders) {
    const std::optional<EventLine> event = binder.under(head);
    if (!event || event->type != events::LogErased::kType)
      return invalid("The proof holds a log_erased that is not in the signed log");
    TRY(add(*event, binder.line));
  }
  if (waiting_.empty()) return ok();
  const auto& [by, lines] = *waiting_.begin();
  return flaw_at(lines[0].first, fmt::format("the erased line is unbound: no log_erased is proved "
                                             "to stand at seq {}, which it names",
                                             by.value));
}

void ErasureCheck::add_to(AuditVerdict& verdict) const {
  if (erasures_.empty()) return;
  verdict.erased = lines_;
  for (const auto& [seq, summary] : erasures_) verdict.erasures.push_back(summary);
}

}  // namespace rollcall
