#include "net/fleet/fetch.h"

#include <algorithm>

#include "core/base/text.h"
#include "core/os/progress.h"
#include "net/fleet/stream_reader.h"

namespace rollcall {
namespace {

struct Source {
  std::string host;
  VerifierKey key;
};

// The newest first.
Result<std::vector<Source>> list_sources(JetStream& nats) {
  std::vector<StreamState> streams = TRY(nats.streams(kStreamPrefix));
  std::ranges::sort(streams, std::greater(), &StreamState::created_ns);
  std::vector<Source> sources;
  for (const StreamState& stream : streams) {
    const std::optional<Batch> first = TRY(introduce(nats, stream));
    if (!first) continue;
    const VerifierKey key = TRY(VerifierKey::parse(first->key));
    sources.push_back({first->host, key});
  }
  return sources;
}

}  // namespace

Result<Fetched> fetch_log(const FleetConfig& config, std::string_view host, Log& log) {
  if (config.urls.empty()) return invalid("Give --nats URL, to say where the stream is");
  const std::unique_ptr<JetStream> nats = TRY(JetStream::connect(config));
  const std::vector<Source> sources = TRY(list_sources(*nats));
  const auto chosen = std::ranges::find_if(sources, [&](const Source& source) {
    return fold_case(source.host) == fold_case(trim(host)) || source.key.origin() == trim(host);
  });
  if (chosen == sources.end()) {
    std::vector<std::string> names;
    std::ranges::transform(sources, std::back_inserter(names), &Source::host);
    return fail(Code::kNotFound, "No stream is from that host. There are streams from: {}",
                names.empty() ? "nobody" : join(names, ", "));
  }
  StreamReader reader(chosen->key, log);
  for (Progress progress("Events fetched", 0); TRY(reader.pull(*nats));)
    progress.reach(log.last().value);
  if (reader.refusal() && log.last() == Seq{}) return *reader.refusal();
  Fetched fetched{.key = chosen->key.text(),
                  .origin = chosen->key.origin(),
                  .host = chosen->host,
                  .warning = reader.refusal() ? reader.refusal()->message : ""};
  for (const Source& source : sources) {
    if (source.key.origin() != fetched.origin && fold_case(source.host) == fold_case(chosen->host))
      fetched.other_origins.push_back(source.key.origin());
  }
  return fetched;
}

}  // namespace rollcall
