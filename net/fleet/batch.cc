#include "net/fleet/batch.h"

#include "core/audit/line_chain.h"
#include "core/base/text.h"

namespace rollcall {
namespace {

// Followers that cannot erase refuse the second, so they never hold an erasure half-done.
int format_of(const Batch& batch) {
  const bool erases = std::ranges::any_of(batch.lines, [](const std::string& line) {
    const std::optional<EventLine> event = EventLine::parse(line);
    return event && (event->erased || event->type == events::LogErased::kType);
  });
  return erases ? 2 : 1;
}

Status check_erasures(const Batch& batch, const VerifierKey& key, ErasureCheck& check) {
  const Head head = batch.erasures.empty() ? Head() : TRY(key.open(batch.erasures_head));
  return check.finish(batch.erasures, head);
}

// A signature shows who wrote a line, not that it is safe to fold and to serve.
bool is_well_formed(const EventLine& event, std::string_view line) {
  const bool id_fits = event.instance_id.empty()
                           ? !event.type.starts_with("instance_")
                           : InstanceId::parse(event.instance_id) == InstanceId(event.instance_id);
  return id_fits && events::is_type(event.type) && is_json(line);
}

Status check_same_history(uint64_t size, const Hash& signed_root, const Log& log) {
  if (signed_root == TRY(merkle::root_of(size, log.nodes()))) return ok();
  return problem(problems::kFork,
                 fmt::format("The key has signed two different histories up to event {}", size));
}

}  // namespace

std::string stream_of(std::string_view origin, Seq erasure) {
  return std::string(kStreamPrefix) + to_hex(view(sha256({origin})).substr(0, 10)) +
         (erasure == Seq{} ? "" : fmt::format("_{}", erasure.value));
}

std::optional<Seq> erasure_in_name(std::string_view stream, std::string_view origin) {
  const Seq suffix{parse_count(stream.substr(stream.rfind('_') + 1)).value_or(0)};
  for (const Seq erasure : {Seq(), suffix}) {
    if (stream == stream_of(origin, erasure)) return erasure;
  }
  return std::nullopt;
}

Error problem(std::string_view kind, std::string message) {
  return {Code::kUnavailable, std::move(message), {{"problem", kind}}};
}

bool is_problem(const Error& error, std::string_view kind) {
  return text_at(error.details, "problem") == kind;
}

std::string Batch::encode() const {
  Json header = {{"format", format_of(*this)},
                 {"host", host},
                 {"key", key},
                 {"first_seq", first.value},
                 {"head", head}};
  for (const ProvedLine& erasure : erasures)
    header["erasures"].push_back(as_json(erasure.written()));
  put(header, "erasures_head", erasures_head);
  std::string message = dump(header) + '\n';
  for (const std::string& line : lines) message.append(line).push_back('\n');
  return message;
}

Result<Batch> Batch::decode(std::string_view message) {
  const Json header = parse_stored(message.substr(0, message.find('\n')));
  const int64_t first = integer_at(header, "first_seq").value_or(0);
  const std::string& host = text_at(header, "host");
  if ((at(header, "format") != 1 && at(header, "format") != 2) || first < 1 || host.empty() ||
      count_chars(host) > 128 || !message.ends_with('\n')) {
    return problem(problems::kAltered,
                   "A message in the stream is not a batch that this rollcall can read");
  }
  Batch batch{
      host, text_at(header, "key"), text_at(header, "head"), {static_cast<uint64_t>(first)}};
  for (const Json& erasure : list_at(header, "erasures")) {
    if (const Result<ProvedLine> proved = ProvedLine::read(json_as<WrittenProvedLine>(erasure)))
      batch.erasures.push_back(proved.value());
  }
  batch.erasures_head = text_at(header, "erasures_head");
  for (message.remove_prefix(message.find('\n') + 1); !message.empty();
       message.remove_prefix(batch.lines.back().size() + 1)) {
    batch.lines.emplace_back(message.substr(0, message.find('\n')));
  }
  return batch;
}

Result<std::span<const std::string>> verify_batch(const Batch& batch, const VerifierKey& key,
                                                  const Log& log) {
  if (batch.key != key.text())
    return problem(problems::kKeyChanged, "A batch has another key than the one first seen");
  const Result<Head> head = key.open(batch.head);
  if (!head) return problem(problems::kAltered, head.error().message);
  const uint64_t size = head.value().size;
  const uint64_t held = log.last().value;
  const uint64_t start = batch.first.value - 1;
  if (size <= held) TRY(check_same_history(size, head.value().root, log));
  if (start + batch.lines.size() != size)
    return problem(problems::kAltered, "A batch has lost or gained lines");
  if (start > held)
    return problem(problems::kGap,
                   fmt::format("Events {} to {} are missing from the stream", held + 1, start));

  merkle::Frontier before;
  before.add_cover(start, TRY(merkle::cover_hashes(0, start, log.nodes())));
  LineChain chain(before);
  std::optional<Hash> root_at_held;
  for (const std::string& line : batch.lines) {
    const Result<EventLine> event = chain.add(line);
    if (!event && flag_at(event.error().details, "erasure"))
      return problem(problems::kBadErasure, event.error().message);
    if (!event || !is_well_formed(event.value(), line))
      return problem(problems::kAltered, "A batch holds a line that is not the next event");
    if (chain.tree().size() == held) root_at_held = chain.tree().root();
  }
  if (chain.tree().root() != head.value().root) {
    return problem(problems::kAltered,
                   fmt::format("Events {} to {} do not have the root that was signed for them: "
                               "they were altered, or go on from another history",
                               start + 1, size));
  }
  if (const Status bound = check_erasures(batch, key, chain.erasures()); !bound)
    return problem(problems::kBadErasure, bound.error().message);
  if (root_at_held) TRY(check_same_history(held, *root_at_held, log));
  return std::span(batch.lines).subspan(std::min(held, size) - start);
}

}  // namespace rollcall
