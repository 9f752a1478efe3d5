#include "projections/registry/aliases.h"

#include <algorithm>
#include <iterator>

#include "projections/registry/packing.h"

namespace rollcall {

std::string_view Aliases::find_packed(std::string_view alias) const {
  const auto found = std::ranges::lower_bound(block_->entries, alias, {}, &Entry::alias);
  return found != block_->entries.end() && found->alias == alias ? found->id : std::string_view();
}

std::string_view Aliases::find(const std::string& alias) const {
  const auto changed = changes_.find(alias);
  if (changed != changes_.end()) return changed->second.text();
  return find_packed(alias);
}

Aliases::Map Aliases::starting_with(const std::string& prefix) const {
  Map found;
  for (auto next = changes_.lower_bound(prefix);
       next != changes_.end() && next->first.starts_with(prefix); ++next)
    found.insert(*next);
  const std::vector<Entry>& entries = block_->entries;
  for (auto next = std::ranges::lower_bound(entries, std::string_view(prefix), {}, &Entry::alias);
       next != entries.end() && next->alias.starts_with(prefix); ++next)
    found.try_emplace(std::string(next->alias), next->id);
  std::erase_if(found, [](const auto& one) { return one.second.empty(); });
  return found;
}

void Aliases::erase(const std::string& alias) {
  if (find_packed(alias).empty()) {
    changes_.erase(alias);
  } else {
    changes_[alias] = InstanceId();
  }
}

void Aliases::pack() {
  if (changes_.empty()) return;
  std::vector<Entry> changed;
  changed.reserve(changes_.size());
  for (const auto& [alias, id] : changes_) changed.push_back({alias, id.text()});

  auto block = std::make_shared<Block>();
  block->entries.reserve(changed.size() + block_->entries.size());
  // Of an alias that is in both, a union takes the first.
  std::ranges::set_union(changed, block_->entries, std::back_inserter(block->entries), {},
                         &Entry::alias, &Entry::alias);
  std::erase_if(block->entries, [](const Entry& entry) { return entry.id.empty(); });

  std::vector<std::string_view*> texts;
  for (Entry& entry : block->entries) texts.insert(texts.end(), {&entry.alias, &entry.id});
  packing::gather(block->text, texts);
  block_ = std::move(block);
  changes_.clear();
}

}  // namespace rollcall
