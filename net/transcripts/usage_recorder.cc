#include "net/transcripts/usage_recorder.h"

#include <set>

#include "net/transcripts/usage_events.h"

namespace rollcall {

void UsageRecorder::record(const InstanceId& maker, std::vector<Transcript::Request> requests) {
  std::erase_if(requests, [](const Transcript::Request& request) { return request.inherited; });
  if (!requests.empty()) waiting_.push_back({maker, std::move(requests)});
}

void UsageRecorder::tick() {
  if (is_recording_ || waiting_.empty() || !writes_.committer.admits()) return;
  is_recording_ = true;
  const auto batches = std::make_shared<std::vector<Batch>>(std::exchange(waiting_, {}));
  const auto end = [this, batches](bool is_recorded) {
    if (!is_recorded) std::ranges::move(*batches, std::back_inserter(waiting_));
    is_recording_ = false;
    jobs.end();
  };
  const auto commit = [this, end](Result<std::vector<Draft>> drafts) {
    if (!drafts) return end(false);
    writes_.append(std::move(drafts).value(),
                   [end](const Result<Seq>& synced) { end(synced.has_value()); });
  };
  jobs.take([this, batches, commit] {
    jobs.worker.run(
        [this, batches, head = writes_.ledger.state().last,
         now = writes_.committer.latest_believable_date()] {
          return drafts_for(*batches, head, now);
        },
        commit);
  });
}

Result<std::vector<Draft>> UsageRecorder::drafts_for(const std::vector<Batch>& batches, Seq head,
                                                     Timestamp now) const {
  constexpr std::chrono::seconds kWaitForTheIndex(2);
  std::vector<Draft> drafts;
  const auto add_all = [&](const history::IndexReader& index_reader) {
    drafts.clear();
    std::set<int64_t> counted;
    for (const Batch& batch : batches) {
      std::vector<Transcript::Request> fresh;
      for (const Transcript::Request& request : batch.requests) {
        const int64_t digest = digest_of(request);
        if (counted.insert(digest).second && !index_reader.maker_of(digest))
          fresh.push_back(request);
      }
      for (Draft& draft : usage_drafts(fresh, [](const auto&) { return 0; }, writes_.gate, now))
        drafts.emplace_back(std::move(draft)).instance_id = batch.maker;
    }
  };
  TRY(writes_.ledger.index().read(head, deadline_in(kWaitForTheIndex), add_all));
  return drafts;
}

}  // namespace rollcall
