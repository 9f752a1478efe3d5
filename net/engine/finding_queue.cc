#include "net/engine/finding_queue.h"

namespace rollcall {

void FindingQueue::add(std::vector<Draft> drafts) {
  keep(std::move(drafts));
  tick();
}

void FindingQueue::keep(std::vector<Draft> drafts) {
  for (Draft& draft : drafts) {
    if (waiting_.size() < kMostWaiting) {
      waiting_.push_back(std::move(draft));
    } else {
      ++lost_;
    }
  }
}

void FindingQueue::tick() {
  if ((waiting_.empty() && lost_ == 0) || !writes_.committer.admits()) return;
  std::vector<Draft> drafts = std::exchange(waiting_, {});
  const uint64_t lost = std::exchange(lost_, 0);
  std::vector<Draft> all = drafts;
  if (lost > 0) all.push_back({{}, events::LogGap{"findings_overflow", lost}});
  const auto settle = [this, lost, drafts = std::move(drafts)](const Result<Seq>& synced) {
    if (synced) return;
    lost_ += lost;
    if (http_status(synced.error().code) == 503) return keep(drafts);
    lost_ += drafts.size();  // They would be refused again.
  };
  writes_.append(std::move(all), settle);
}

}  // namespace rollcall
