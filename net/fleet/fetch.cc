#include "net/fleet/fetch.h"

#include <algorithm>

#include "core/text.h"
#include "net/fleet/stream_reader.h"
#include "net/host/progress.h"

namespace rollcall {

Result<Fetched> fetch_log(const FleetConfig& config, std::string_view host, Log& log) {
  if (config.urls.empty()) return invalid("Give --nats URL, to say where the stream is");
  const std::unique_ptr<JetStream> nats = TRY(JetStream::connect(config));
  std::vector<StreamState> streams = TRY(nats->streams(kStreamPrefix));
  std::ranges::sort(streams, std::greater(), &StreamState::created_ns);
  std::vector<std::string> others;
  for (const StreamState& stream : streams) {
    const std::optional<Batch> first = TRY(introduce(*nats, stream));
    if (!first) continue;
    if (fold_case(first->host) != fold_case(trim(host))) {
      others.push_back(first->host);
      continue;
    }
    StreamReader reader(TRY(VerifierKey::parse(first->key)), log);
    for (Progress progress("Events fetched", 0); TRY(reader.pull(*nats, 16));)
      progress.reach(log.last().value);
    if (reader.refusal() && log.last() == Seq{}) return *reader.refusal();
    return Fetched{first->key, reader.key().origin(),
                   reader.refusal() ? reader.refusal()->message : ""};
  }
  return fail(Code::kNotFound, "No stream is from that host. There are streams from: {}",
              others.empty() ? "nobody" : join(others, ", "));
}

}  // namespace rollcall
