#include "core/audit/export.h"

#include "core/events/event.h"

namespace rollcall {
namespace {

constexpr int kNewestExportFormat = 2;

Result<ExportProof> proof_from_json(const Json& object) {
  ExportProof proof;
  proof.since = read_time(text_at(object, "since"));
  proof.until = read_time(text_at(object, "until"));
  const int64_t first = integer_at(object, "first_seq").value_or(0);
  const int64_t last = integer_at(object, "last_seq").value_or(-1);
  if (first < 1 || last < first - 1) return invalid("its first and last seq make no window");
  proof.first = {static_cast<uint64_t>(first)};
  proof.last = {static_cast<uint64_t>(last)};
  proof.line_before = text_at(object, "line_before");
  proof.line_after = text_at(object, "line_after");
  proof.left = TRY(merkle::from_json(at(object, "left")));
  proof.right = TRY(merkle::from_json(at(object, "right")));
  if (at(object, "seal") != "none") proof.seal = TRY(ProvedLine::from_json(at(object, "seal")));
  for (const Json& item : list_at(object, "registrations"))
    proof.registrations.push_back(TRY(ProvedLine::from_json(item)));
  for (const Json& item : list_at(object, "erasures"))
    proof.erasures.push_back(TRY(ProvedLine::from_json(item)));
  proof.format = at(object, "format") == 2 ? 2 : 1;
  proof.earlier_head = text_at(object, "earlier_head");
  if (!proof.earlier_head.empty())
    proof.consistency = TRY(merkle::from_json(at(object, "consistency")));
  return proof;
}

bool introduces_instance(const EventLine& event) {
  return event.type == events::Registered::kType || event.type == events::Resumed::kType;
}

}  // namespace

std::string ExportProof::to_text() const {
  Json object = {{"format", format}};
  if (since) object["since"] = format_time(*since);
  if (until) object["until"] = format_time(*until);
  object.update({{"first_seq", first.value}, {"last_seq", last.value}});
  put(object, "line_before", line_before);
  put(object, "line_after", line_after);
  object.update({{"left", merkle::to_json(left)}, {"right", merkle::to_json(right)}});
  object["seal"] = seal ? seal->to_json() : Json("none");
  for (const ProvedLine& registration : registrations)
    object["registrations"].push_back(registration.to_json());
  for (const ProvedLine& erasure : erasures) object["erasures"].push_back(erasure.to_json());
  if (!earlier_head.empty())
    object.update({{"earlier_head", earlier_head}, {"consistency", merkle::to_json(consistency)}});
  return object.dump(1, ' ', false, Json::error_handler_t::replace) + '\n';
}

Result<ExportProof> ExportProof::parse(std::string_view text) {
  const Json object = parse_stored(text);
  if (integer_at(object, "format") > kNewestExportFormat)
    return invalid("The export has a newer format; upgrade rollcall");
  Result<ExportProof> proof =
      object.is_object() ? proof_from_json(object) : invalid("it is not a JSON object");
  if (!proof) return invalid("proof.json is damaged: {}", proof.error().message);
  if (proof.value().to_text() != text)
    return invalid("proof.json is not as rollcall wrote it: it was edited, or converted");
  return proof;
}

Result<ExportCheck> ExportCheck::begin(const VerifierKey& key, std::string_view head,
                                       std::string_view proof, std::string_view fingerprints,
                                       const std::string& earlier_head) {
  ExportCheck check;
  check.head_ = TRY(key.open(head));
  check.proof_ = TRY(ExportProof::parse(proof));
  check.fingerprints_ = fingerprints;
  merkle::Frontier start;
  const bool covered =
      start.add_cover(std::max<uint64_t>(check.proof_.first.value, 2) - 2, check.proof_.left);
  check.chain_ = LineChain(start);
  TRY(check.check_bounds());
  for (const ProvedLine& registration : check.proof_.registrations) {
    const EventLine event = TRY(check.check_included(registration, "a registration"));
    if (!introduces_instance(event))
      return flaw_at(event.seq, "the proof gives this as a registration, which it is not");
    check.registered_[std::string(event.instance_id)] = true;
  }
  if (!covered) return invalid("The proof has the wrong number of hashes before the window");
  TRY(check.check_earlier_head(key, earlier_head));
  TRY(check.enter_window());
  return check;
}

Result<EventLine> ExportCheck::check_included(const ProvedLine& proved, std::string_view what) {
  const std::optional<EventLine> event = proved.under(head_);
  if (!event) return invalid("The proof holds {} that is not in the signed log", what);
  TRY(chain_.erasures().add(*event, proved.line));
  return *event;
}

// The seal puts the bounds themselves under the signature.
Status ExportCheck::check_bounds() {
  if (proof_.last.value > head_.size) return invalid("The window reaches past the signed head");
  if (proof_.line_before.empty() != (proof_.first == Seq{1}))
    return invalid("The proof lacks the line before the window");
  if (proof_.line_after.empty() != (proof_.last.value == head_.size) ||
      proof_.line_after.empty() == proof_.until.has_value()) {
    return invalid("The proof lacks the line after the window, so its end is not proved");
  }
  if (!proof_.seal) return ok();
  const EventLine seal = TRY(check_included(*proof_.seal, "a seal"));
  sealed_ = decode<events::LogSealed>(seal.data);
  if (!sealed_.withheld.empty()) chain_.allow_withheld();
  if (seal.type != events::LogSealed::kType || sealed_.since != proof_.since ||
      sealed_.until.value_or(seal.time) != proof_.until) {
    return invalid("The window's bounds are not the ones that were sealed: they were changed");
  }
  return ok();
}

Status ExportCheck::check_earlier_head(const VerifierKey& key, const std::string& note) {
  std::optional<Head> linked;
  if (!proof_.earlier_head.empty()) {
    linked = TRY(key.open(proof_.earlier_head));
    if (!merkle::check_consistency(proof_.consistency, linked->size, linked->root, head_.size,
                                   head_.root)) {
      return invalid("The log does not extend the earlier head of size {}: history was rewritten",
                     linked->size);
    }
  }
  if (note.empty()) return ok();
  Result<Head> earlier = key.open(note);
  if (!earlier)
    return invalid("The earlier head does not fit this key. {}", earlier.error().message);
  earlier_ = std::move(earlier).value();
  if (earlier_->size > head_.size) {
    return invalid(
        "The earlier head has {} events and the export's only {}: it is newer than the export, or "
        "history was cut",
        earlier_->size, head_.size);
  }
  for (const std::optional<Head>& known : {linked, std::optional(head_)}) {
    if (!known || known->size != earlier_->size) continue;
    earlier_is_proved_ = known->root == earlier_->root;
    if (!earlier_is_proved_)
      return invalid("The earlier head signs other events at the same size: history was rewritten");
  }
  if (!earlier_is_proved_) chain_.expect(*earlier_);
  return ok();
}

Status ExportCheck::enter_window() {
  if (proof_.line_before.empty()) return ok();
  const EventLine before = TRY(chain_.add(proof_.line_before));
  if (before.type == events::LogStopped::kType) gaps_.add(before);  // The window opens in a gap.
  if (!proof_.since || before.time >= *proof_.since)
    return flaw_at(before.seq, "this event is in the window, and missing from the export");
  return ok();
}

Status ExportCheck::add(std::string_view line) {
  if (lines_ == expected_lines())
    return flaw_at(proof_.last.next(), "a line was added after the window's last");
  const EventLine event = TRY(chain_.add(line));
  if (event.time < proof_.since || (proof_.until && event.time >= *proof_.until))
    return flaw_at(event.seq, "its time is outside the window");
  const size_t offset = std::min<size_t>(lines_++ * kFingerprintBytes, fingerprints_.size());
  if (!first_misfit_ && fingerprints_.substr(offset, kFingerprintBytes) !=
                            view(chain_.last_leaf()).substr(0, kFingerprintBytes)) {
    first_misfit_ = event.seq;
  }
  gaps_.add(event);
  if (event.type.empty()) ++withheld_;
  if (!event.instance_id.empty() && !registered_.contains(event.instance_id)) {
    registered_.emplace(event.instance_id, introduces_instance(event));
  }
  return ok();
}

Status ExportCheck::check_root() {
  if (!chain_.tree().add_cover(head_.size, proof_.right) || chain_.tree().root() != head_.root) {
    if (first_misfit_)
      return flaw_at(*first_misfit_,
                     "the line was changed: the events do not have the signed root");
    return invalid("The events and the proof do not have the signed root: one of them was changed");
  }
  if (first_misfit_ || fingerprints_.size() != lines_ * kFingerprintBytes)
    return invalid("The events are whole, but the file fingerprints was changed");
  if (chain_.withheld() && chain_.withheld()->text() != sealed_.withheld)
    return invalid("The withheld events are not the ones that were sealed: they were changed");
  const bool needs_format_2 = chain_.withheld() || chain_.erasures().lines() > 0;
  if (proof_.format != (needs_format_2 ? 2 : 1)) return invalid("The proof's format was changed");
  return ok();
}

Result<Json> ExportCheck::finish() {
  if (lines_ < expected_lines())
    return flaw_at({proof_.first.value + lines_}, "the file ends here: this event is missing");
  if (!proof_.line_after.empty()) {
    const EventLine after = TRY(chain_.add(proof_.line_after));
    if (after.type == events::LogStarted::kType) gaps_.add(after);  // It closes in one.
    if (after.time < *proof_.until)
      return flaw_at(after.seq, "this event is in the window, and missing from the export");
  }
  TRY(chain_.erasures().finish(proof_.erasures, head_));
  TRY(check_root());
  for (const auto& [id, registered] : registered_) {
    if (!registered) return invalid("The proof lacks the registration of {}", id);
  }
  if (earlier_ && !earlier_is_proved_ && !chain_.met_expectation()) {
    return invalid(
        "The export does not link to that earlier head; make it again with export --head FILE");
  }
  Json verdict = {{"verified", true},
                  {"origin", head_.origin},
                  {"size", head_.size},
                  {"events", lines_},
                  {"first_seq", proof_.first.value},
                  {"last_seq", proof_.last.value},
                  {"sealed", proof_.seal.has_value()}};
  if (proof_.since) verdict["since"] = format_time(*proof_.since);
  if (proof_.until) verdict["until"] = format_time(*proof_.until);
  if (earlier_) verdict["extends_size"] = earlier_->size;
  if (chain_.withheld()) verdict.update({{"project", sealed_.project}, {"withheld", withheld_}});
  if (sealed_.unrecorded) verdict["unrecorded"] = *sealed_.unrecorded;
  if (sealed_.unreadable > 0) verdict["unreadable"] = sealed_.unreadable;
  if (sealed_.excluded) verdict["excluded"] = true;
  verdict.update(gaps_.to_json());
  verdict.update(chain_.erasures().to_json());
  return verdict;
}

}  // namespace rollcall
