#include "net/transcripts/usage_events.h"

#include "core/base/text.h"
#include "projections/history/index_reader.h"

namespace rollcall {
namespace {

constexpr size_t kRequestsInOneEvent = 1000;

}  // namespace

int64_t digest_of(const Transcript::Request& request) {
  uint64_t digest = 0;
  for (const Hash hash = sha256({request.id}); const unsigned char byte : view(hash).substr(0, 7))
    digest = digest << 8 | byte;
  return static_cast<int64_t>(digest >> 3);
}

std::vector<Draft> usage_drafts(std::span<const Transcript::Request> requests,
                                const std::function<size_t(const Transcript::Request&)>& turn_of,
                                const PrivacyGate& gate, Timestamp now) {
  std::vector<Draft> drafts;
  std::map<std::tuple<size_t, Timestamp, events::Rate>, size_t> places;
  const auto usage_at = [&](size_t place) -> events::Usage& {
    return std::get<events::Usage>(drafts[place].body);
  };
  for (const Transcript::Request& request : requests) {
    events::Rate rate = request.rate;
    const Timestamp time = std::min(request.time, now);
    const auto [entry, is_new] =
        places.try_emplace({turn_of(request), history::quarter_of(time), rate});
    if (is_new || usage_at(entry->second).requests.size() == kRequestsInOneEvent) {
      entry->second = drafts.size();
      rate.model = rate.model.empty() ? "unknown" : one_line(gate.pass_text(rate.model, 200), 100);
      drafts.push_back({{}, events::Usage{{}, rate}});
    }
    drafts[entry->second].occurred_at = time;
    usage_at(entry->second) += request.tokens;
    usage_at(entry->second).requests.push_back(digest_of(request));
  }
  return drafts;
}

}  // namespace rollcall
