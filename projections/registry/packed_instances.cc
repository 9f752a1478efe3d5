#include "projections/registry/packed_instances.h"

#include <algorithm>
#include <deque>

#include "projections/registry/packing.h"

namespace rollcall {

InstanceSummary summary_of(const Instance& instance) {
  return {.id = instance.id.text(),
          .project_key = instance.profile->project_key,
          .agent_id = instance.profile->agent_id,
          .last_heartbeat = instance.last_heartbeat,
          .closed_at = instance.closed_at,
          .quiet_since = instance.quiet_since(),
          .last_progress = instance.last_progress.value_or(Timestamp()),
          .state = instance.state,
          .is_imported = instance.imported_at.has_value(),
          .was_cleared = instance.reason == reasons::kClear};
}

std::optional<size_t> PackedInstances::place_of(std::string_view id) const {
  const std::vector<Entry>& entries = block_->entries;
  const auto found =
      std::ranges::lower_bound(entries, id, {}, [](const Entry& one) { return one.summary.id; });
  const auto place = static_cast<size_t>(found - entries.begin());
  if (found == entries.end() || found->summary.id != id || taken_[place]) return std::nullopt;
  return place;
}

Instance PackedInstances::unpack_at(size_t place) const {
  std::string_view bytes = block_->entries[place].bytes;
  auto instance = packing::take<Instance>(bytes);
  instance.profile = std::make_shared<Profile>(packing::take<Facts>(bytes));
  return instance;
}

const Instance* PackedInstances::find(std::string_view id) const {
  const std::optional<size_t> place = place_of(id);
  if (!place) return nullptr;
  const auto [kept, is_new] = unpacked_.try_emplace(*place);
  if (is_new) kept->second = unpack_at(*place);
  return &kept->second;
}

std::optional<Instance> PackedInstances::unpack(std::string_view id) const {
  const std::optional<size_t> place = place_of(id);
  if (!place) return std::nullopt;
  return unpack_at(*place);
}

std::optional<Instance> PackedInstances::take(std::string_view id) {
  const std::optional<size_t> place = place_of(id);
  if (!place) return std::nullopt;
  taken_[*place] = true;
  ++taken_count_;
  unpacked_.erase(*place);
  return unpack_at(*place);
}

void PackedInstances::for_each_summary(
    const std::function<void(const InstanceSummary&)>& visit) const {
  for (size_t place = 0; place < taken_.size(); ++place) {
    if (!taken_[place]) visit(block_->entries[place].summary);
  }
}

void PackedInstances::pack(const std::vector<const Instance*>& more) {
  unpacked_.clear();
  if (more.empty() && taken_count_ == 0) return;

  auto block = std::make_shared<Block>();
  std::vector<Entry>& entries = block->entries;
  entries.reserve(size() + more.size());
  for (size_t place = 0; place < taken_.size(); ++place) {
    if (!taken_[place]) entries.push_back(block_->entries[place]);
  }
  std::deque<std::string> new_bytes;
  for (const Instance* instance : more) {
    std::string& bytes = new_bytes.emplace_back();
    packing::write(bytes, *instance);
    packing::write<Facts>(bytes, *instance->profile);
    entries.push_back({summary_of(*instance), bytes});
  }
  const auto by_id = [](const Entry& a, const Entry& b) { return a.summary.id < b.summary.id; };
  const auto first_new = entries.end() - std::ssize(more);
  std::sort(first_new, entries.end(), by_id);
  std::ranges::inplace_merge(entries, first_new, by_id);

  std::vector<std::string_view*> texts;
  for (auto& [summary, bytes] : entries)
    texts.insert(texts.end(), {&summary.id, &summary.project_key, &summary.agent_id, &bytes});
  packing::gather(block->text, texts);

  taken_.assign(entries.size(), false);
  taken_count_ = 0;
  block_ = std::move(block);
}

}  // namespace rollcall
