// What people type, the files that an auditor is handed, and harnesses' transcripts.
#include "core/audit/export.h"
#include "core/base/text.h"
#include "core/base/time_input.h"
#include "core/events/event.h"
#include "core/harness/harness.h"
#include "core/os/files.h"
#include "tests/fuzz/targets.h"
#include "tests/support/plain_tree.h"

namespace rollcall::fuzz {
namespace {

void read_as_time(std::string_view text) {
  for (const char* zone : {"UTC", "America/New_York"}) {
    const Result<Timestamp> time = parse_time(text, kNow, zone);
    time ? insist(read_time(format_time(time.value())) == time.value(), "a time can be written")
         : check_refusal(time.error());
  }
  const Result<Duration> duration = parse_duration(text);
  duration ? insist(duration.value() >= Duration(0), "no duration is negative")
           : check_refusal(duration.error());
  if (const auto time = read_time(text)) insist(format_time(*time) == text, "times round-trip");
}

void read_as_event(std::string_view line) {
  std::ignore = LineChain().add(line);
  const std::optional<EventLine> event = EventLine::parse(line);
  if (!event) return;
  insist(line.find(event->data) != std::string_view::npos, "the data is part of the line");
  const std::string erased = erased_line(line, {9});
  if (is_json(line)) {
    insist(is_json(erased), "an erased line is JSON");
    insist(erased_line(erased, {9}) == erased, "erasing twice is erasing once");
  }
  GapList gaps;
  gaps.add(*event);
  AuditVerdict verdict;
  gaps.add_to(verdict);
  insist(Json::accept(encode(verdict)), "gaps are JSON");
}

// Eight events, a second apart, and the export of the fourth and fifth.
class SampleLog {
 public:
  SampleLog() {
    const std::string bounds = dump({{"since", format_time(time_of(4))},  //
                                     {"until", format_time(time_of(6))}});
    add(events::LogStarted::kType, "", R"({"clean":false})");
    add(events::Registered::kType, kId, R"({"project":"odin"})");
    add(events::LogGap::kType, "", R"({"dropped":3})");
    for (int i = 0; i < 4; ++i) add(events::Heartbeat::kType, kId, R"({"context_percent":42})");
    add(events::LogSealed::kType, "", bounds);
  }

  std::string head(size_t size) const {
    return key.sign(size, plain_root(std::span(lines).first(size)));
  }

  ExportProof proof() const {
    const merkle::NodeReader nodes = [this](merkle::Node node) {
      return plain_root(std::span(lines).subspan(node.first, node.end() - node.first));
    };
    const auto proved = [&](size_t leaf) {
      return ProvedLine{lines[leaf], merkle::prove_inclusion(leaf, 8, nodes).value()};
    };
    return {.since = time_of(4),
            .until = time_of(6),
            .first = {4},
            .last = {5},
            .line_before = lines[2],
            .line_after = lines[5],
            .left = merkle::cover_hashes(0, 2, nodes).value(),
            .right = merkle::cover_hashes(6, 8, nodes).value(),
            .seal = proved(7),
            .registrations = {proved(1)},
            .earlier_head = head(3),
            .consistency = merkle::prove_consistency(3, 8, nodes).value()};
  }

  Result<Json> verify(std::string_view proof, std::string_view window) const {
    std::string fingerprints;
    for (const std::string& line : split(window, '\n'))
      fingerprints += view(merkle::leaf_hash(line)).substr(0, kFingerprintBytes);
    ExportCheck check = TRY(ExportCheck::begin(key.verifier(), head(8), proof, fingerprints, ""));
    for (const std::string& line : split(window, '\n')) TRY(check.add(line));
    return as_json(TRY(check.finish()));
  }

  const SigningKey key{"rollcall.example/log", std::string(32, '\0')};
  std::vector<std::string> lines;

 private:
  static constexpr std::string_view kId = "odin-PS-8f4a2b";

  static Timestamp time_of(uint64_t seq) { return kNow + std::chrono::seconds(seq); }

  void add(std::string_view type, std::string_view id, std::string_view data) {
    const uint64_t seq = lines.size() + 1;
    lines.push_back(
        EventLine{{seq}, time_of(seq), type, id, R"("a\"b")", "00", {}, kNow, {}, data}.to_line());
  }
};

void read_as_head_or_key(const SampleLog& log, std::string_view text) {
  for (const std::string& note : {std::string(text), tidy_note(text)}) {
    const Result<Head> head = log.key.verifier().open(note);
    head ? insist(head.value().size == 8 && head.value().root == plain_root(log.lines),
                  "only what was signed opens")
         : check_refusal(head.error());
  }
  if (const auto key = VerifierKey::parse(text)) {
    insist(key.value().text() == log.key.verifier().text(), "a changed verifier key is refused");
  }
  if (const auto key = SigningKey::parse(text)) {
    insist(key.value().text() == log.key.text(), "a changed signing key is refused");
  }
}

// The proof, a NUL, and the events.
void read_as_export(const SampleLog& log, std::string_view text) {
  const std::string_view proof = text.substr(0, text.find('\0'));
  const std::string_view window = text.substr(std::min(proof.size() + 1, text.size()));
  const Result<Json> verdict = log.verify(proof, window);
  if (!verdict) return check_refusal(verdict.error());
  const std::string& since = text_at(verdict.value(), "since");
  const std::string& until = text_at(verdict.value(), "until");
  std::vector<std::string> expected = log.lines;
  std::erase_if(expected, [&](const std::string& line) {
    const std::string time = format_time(EventLine::parse(line)->time);
    return time < since || (!until.empty() && time >= until);
  });
  insist(split(window, '\n') == expected, "a verified window is complete");
}

}  // namespace

Target times() {
  return {
      {"2026-03-02T09:14:07.312Z", "2026-03-08 02:30", "2026-03-02T09:14:07+05:30", "2026-03-02",
       "1772442000", "now", "today 14:00", "yesterday", "90s", "1h30m", "7d", "250ms", "1.5 hours"},
      read_as_time};
}

Target event_lines() { return {SampleLog().lines, read_as_event}; }

Target heads() {
  const SampleLog log;
  return {{log.head(8), log.key.verifier().text(), log.key.text()},
          std::bind_front(read_as_head_or_key, log)};
}

Target exports() {
  const SampleLog log;
  const std::string window = log.lines[3] + '\n' + log.lines[4] + '\n';
  ExportProof bare = log.proof();
  bare.seal.reset();
  bare.earlier_head.clear();
  Target target{.run = std::bind_front(read_as_export, log)};
  for (const std::string& proof : {log.proof().to_text(), bare.to_text()}) {
    insist(log.verify(proof, window).has_value(), "the seeds are valid");
    target.seeds.push_back(fmt::format("{}{}{}", proof, '\0', window));
  }
  return target;
}

Target transcripts() {
  Target target{.run = [](std::string_view text) {
    for (const Harness& harness : harnesses()) {
      if (!harness.transcripts.reader) continue;
      const std::unique_ptr<TranscriptReader> reader = harness.transcripts.reader();
      for (const std::string& record : split(text, '\n')) reader->read(record);
      reader->finish();
      for (const Transcript::Request& request : reader->transcript.requests)
        insist(request.tokens.input >= 0 && request.tokens.total() > 0, "counts are positive");
    }
  }};
  for (const auto& sample : std::filesystem::recursive_directory_iterator(SAMPLE_TRANSCRIPTS)) {
    if (sample.path().extension() == ".jsonl") target.seeds.push_back(read_trimmed(sample.path()));
  }
  std::ranges::sort(target.seeds);
  return target;
}

}  // namespace rollcall::fuzz
