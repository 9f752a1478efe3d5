#include "projections/erasure/selection.h"

#include <cstring>

#include "core/base/text.h"
#include "core/events/event.h"
#include "core/events/words.h"

namespace rollcall {
namespace {

std::string comparable(std::string_view text) { return fold_case(one_line(text, text.size())); }

}  // namespace

SoughtText::SoughtText(std::string_view typed) : folded_(comparable(skip_bom(typed))) {
  std::string piece;
  for (const unsigned char c : folded_) {
    if (c <= ' ' || c == '"' || c == '\\') {
      piece.clear();
    } else {
      piece.push_back(static_cast<char>(c));
    }
    if (piece.size() > clue_.size()) clue_ = piece;
  }
}

bool SoughtText::is_in(std::string_view text) const {
  return comparable(text).find(folded_) != std::string::npos;
}

bool SoughtText::may_be_in_json(std::string_view json) const {
  // A character beyond ASCII may fold to anything.
  unsigned char bits = 0;
  std::string lower(json);
  for (char& c : lower) {
    bits |= static_cast<unsigned char>(c);
    c = static_cast<char>(c + (c >= 'A' && c <= 'Z' ? 'a' - 'A' : 0));
  }
  return bits >= 0x80 || memmem(lower.data(), lower.size(), clue_.data(), clue_.size()) != nullptr;
}

bool has_words_left(const EventLine& event) {
  return !event.erased && !event.is_about_the_log() &&
         !without_words(event.type, event.data).words.empty();
}

Selection::Selection(ErasureFilter filter) : filter_(std::move(filter)), text_(filter_.contains) {
  filter_.project = fold_case(filter_.project);
}

void Selection::add(const EventLine& event) {
  if (!is_of_chosen_instance(event) || (filter_.seq && event.seq != filter_.seq)) return;
  if (filter_.until && event.date() >= *filter_.until && Event(event).moment() >= *filter_.until)
    return;
  if (!has_words_to_erase(event)) return;
  seqs.push_back(event.seq);
  if (!event.instance_id.empty() && !instances.contains(event.instance_id))
    instances.emplace(event.instance_id);
}

bool Selection::is_of_chosen_instance(const EventLine& event) {
  const bool any_will_do = filter_.instance_id.empty() && filter_.project.empty();
  if (event.type == events::Registered::kType || event.type == events::Resumed::kType ||
      event.type == events::Linked::kType) {
    Facts facts;
    apply_changes(facts, decode<events::News>(event.data));
    const bool is_named = filter_.instance_id.empty() ||
                          event.instance_id == filter_.instance_id.text() ||
                          (!facts.agent_id.empty() && facts.parent_id == filter_.instance_id);
    const bool chosen =
        is_named && (filter_.project.empty() || fold_case(facts.project) == filter_.project);
    Known& known = known_.try_emplace(std::string(event.instance_id), Known{chosen}).first->second;
    if (!facts.harness.transcript_path.empty()) known.transcript = facts.harness.transcript_path;
  }
  if (any_will_do) return true;
  const auto known = known_.find(event.instance_id);
  return known != known_.end() && known->second.chosen;
}

bool Selection::has_words_to_erase(const EventLine& event) {
  if (text_.empty()) return has_words_left(event);
  const bool erasable = !event.erased && !event.is_about_the_log();
  const auto may_have_it = [&](std::string_view json) { return text_.may_be_in_json(json); };
  if (std::ranges::none_of(std::array{event.data, event.request_id, event.instance_id, event.type},
                           may_have_it)) {
    return false;
  }
  Wordless parts =
      erasable ? without_words(event.type, event.data) : Wordless{std::string(event.data)};
  std::set<std::string> fields;
  note_kept(event.type, "type", fields);
  note_kept(event.instance_id, "instance_id", fields);
  const bool lists_hashes = event.type == events::LogErased::kType;
  if (may_have_it(parts.data)) {
    const Json data = parse_stored(parts.data);
    note_kept(lists_hashes ? pick(data, {"reason"}) : data, "data", fields);
  }
  for (const std::string& field : fields) ++kept[field];
  if (!event.request_id.empty()) parts.words.push_back(event.request_id);
  return erasable && std::ranges::any_of(parts.words, [&](std::string_view quoted) {
           return may_have_it(quoted) && text_.is_in(decode<std::string>(quoted));
         });
}

void Selection::note_kept(const Json& value, const std::string& path,
                          std::set<std::string>& fields) const {
  if (value.is_primitive()) {
    if (as_text(value) != kErased && text_.is_in(as_text(value))) fields.insert(path);
    return;
  }
  for (const auto& [key, inner] : value.items()) {
    const bool names_it = value.is_object() && !key.starts_with(kErased) && text_.is_in(key);
    if (names_it) fields.insert("the name of a field");
    note_kept(inner, value.is_object() && !names_it ? fmt::format("{}.{}", path, key) : path,
              fields);
  }
}

std::vector<std::string> Selection::transcripts() const {
  std::set<std::string> paths;
  for (const std::string& id : instances) {
    const auto known = known_.find(id);
    if (known != known_.end() && !known->second.transcript.empty())
      paths.insert(known->second.transcript);
  }
  return {paths.begin(), paths.end()};
}

}  // namespace rollcall
