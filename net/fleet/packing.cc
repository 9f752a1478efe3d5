#include "net/fleet/packing.h"

#include "net/handlers/proofs.h"

namespace rollcall {

Status pack(Batch& batch, const Log& log, const SigningKey& key, Seq most, size_t room) {
  constexpr size_t kProofBytes = 4 * limits::kKiB;  // With what escaping adds to the line.
  std::map<Seq, std::string> binders;
  size_t bytes = 0;
  Status found = ok();
  TRY(log.scan({batch.first, most}, [&](Seq, std::string_view line) {
    const std::optional<Erased> erased = EventLine::parse(line).value_or(EventLine()).erased;
    if (erased && erased->by > most) return false;
    const bool needs_binder = erased && !binders.contains(erased->by);
    const Result<std::string> binder = needs_binder ? log.read(erased->by) : std::string();
    if (!binder) {
      found = binder.error();
      return false;
    }
    bytes += line.size() + 1 + (needs_binder ? binder.value().size() + kProofBytes : 0);
    if (bytes > room && !batch.lines.empty()) return false;
    if (needs_binder) binders[erased->by] = binder.value();
    batch.lines.emplace_back(line);
    return true;
  }));
  TRY(found);
  const Seq last{batch.first.value - 1 + batch.lines.size()};
  batch.head = TRY(sign_head(log, key, last));
  for (auto& [by, line] : binders) {
    if (by <= last) continue;
    merkle::Proof inclusion = TRY(merkle::prove_inclusion(by.value - 1, most.value, log.nodes()));
    batch.erasures.push_back({std::move(line), std::move(inclusion)});
  }
  if (!batch.erasures.empty()) batch.erasures_head = TRY(sign_head(log, key, most));
  return ok();
}

}  // namespace rollcall
