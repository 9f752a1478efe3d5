#include "core/audit/export.h"

#include "core/events/event.h"

namespace rollcall {
namespace {

constexpr int kNewestExportFormat = 2;

Result<ExportProof> read_proof(const WrittenProof& written) {
  if (written.first_seq < 1 || written.last_seq < written.first_seq - 1)
    return invalid("its first and last seq make no window");
  ExportProof proof{.since = written.since,
                    .until = written.until,
                    .first = {static_cast<uint64_t>(written.first_seq)},
                    .last = {static_cast<uint64_t>(written.last_seq)},
                    .line_before = written.line_before,
                    .line_after = written.line_after,
                    .earlier_head = written.earlier_head,
                    .format = written.format == 2 ? 2 : 1};
  proof.left = TRY(merkle::from_texts(written.left));
  proof.right = TRY(merkle::from_texts(written.right));
  if (written.seal != "none")
    proof.seal = TRY(ProvedLine::read(json_as<WrittenProvedLine>(written.seal)));
  for (const WrittenProvedLine& registration : written.registrations)
    proof.registrations.push_back(TRY(ProvedLine::read(registration)));
  for (const WrittenProvedLine& erasure : written.erasures)
    proof.erasures.push_back(TRY(ProvedLine::read(erasure)));
  if (written.consistency) proof.consistency = TRY(merkle::from_texts(*written.consistency));
  return proof;
}

bool introduces_instance(const EventLine& event) {
  return event.type == events::Registered::kType || event.type == events::Resumed::kType;
}

}  // namespace

std::string ExportProof::to_text() const {
  WrittenProof written{.format = format,
                       .since = since,
                       .until = until,
                       .first_seq = static_cast<int64_t>(first.value),
                       .last_seq = static_cast<int64_t>(last.value),
                       .line_before = line_before,
                       .line_after = line_after,
                       .left = merkle::to_texts(left),
                       .right = merkle::to_texts(right),
                       .seal = seal ? as_json(seal->written()) : Json("none"),
                       .earlier_head = earlier_head};
  for (const ProvedLine& registration : registrations)
    written.registrations.push_back(registration.written());
  for (const ProvedLine& erasure : erasures) written.erasures.push_back(erasure.written());
  if (!earlier_head.empty()) written.consistency = merkle::to_texts(consistency);
  return as_json(written).dump(1, ' ', false, Json::error_handler_t::replace) + '\n';
}

Result<ExportProof> ExportProof::parse(std::string_view text) {
  const Json object = parse_stored(text);
  const auto written = json_as<WrittenProof>(object);
  if (written.format > kNewestExportFormat)
    return invalid("The export has a newer format; upgrade rollcall");
  Result<ExportProof> proof =
      object.is_object() ? read_proof(written) : invalid("it is not a JSON object");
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
  if (!sealed_.withheld.empty()) chain_.allow_other_projects();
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
  if (event.type.empty()) ++other_project_lines_;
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
  if (chain_.other_projects() && chain_.other_projects()->text() != sealed_.withheld)
    return invalid("The withheld events are not the ones that were sealed: they were changed");
  const bool needs_format_2 = chain_.other_projects() || chain_.erasures().lines() > 0;
  if (proof_.format != (needs_format_2 ? 2 : 1)) return invalid("The proof's format was changed");
  return ok();
}

Result<AuditVerdict> ExportCheck::finish() {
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
  AuditVerdict verdict{.origin = head_.origin,
                       .size = head_.size,
                       .events = lines_,
                       .first_seq = proof_.first,
                       .last_seq = proof_.last,
                       .sealed = proof_.seal.has_value(),
                       .since = proof_.since,
                       .until = proof_.until,
                       .unrecorded = sealed_.unrecorded,
                       .unreadable = sealed_.unreadable,
                       .excluded = sealed_.excluded};
  if (earlier_) verdict.extends_size = earlier_->size;
  if (chain_.other_projects()) {
    verdict.project = sealed_.project;
    verdict.withheld = other_project_lines_;
  }
  gaps_.add_to(verdict);
  chain_.erasures().add_to(verdict);
  return verdict;
}

}  // namespace rollcall
