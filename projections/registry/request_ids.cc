#include "projections/registry/request_ids.h"

#include <charconv>

#include "core/base/text.h"

namespace rollcall {
namespace {

uint64_t number_in(std::string_view digest) {
  uint64_t number = 0;
  std::from_chars(digest.data(), digest.data() + digest.size(), number, 16);
  return number;
}

uint64_t digest_of(std::string_view request_id) { return number_in(digest_of_request(request_id)); }

}  // namespace

void RequestIds::apply(const EventLine& event) {
  if (!event.request_id.empty()) remember(digest_of(event.request_id), event.seq);
  if (!event.request_digest.empty()) remember(number_in(event.request_digest), event.seq);
}

void RequestIds::remember(uint64_t digest, Seq seq) {
  if (!first_use_.emplace(digest, seq).second) return;
  oldest_first_.push_back(digest);
  if (oldest_first_.size() > limits::kRememberedRequests) {
    first_use_.erase(oldest_first_.front());
    oldest_first_.pop_front();
  }
}

std::optional<Seq> RequestIds::find(std::string_view request_id) const {
  const auto found = first_use_.find(digest_of(request_id));
  if (found == first_use_.end()) return std::nullopt;
  return found->second;
}

std::string RequestIds::save() const {
  std::string saved;
  for (const uint64_t digest : oldest_first_) {
    saved += fmt::format("{} {} ", digest, first_use_.at(digest).value);
  }
  return saved;
}

RequestIds RequestIds::load(std::string_view saved) {
  const auto next_number = [&] {
    const std::string_view digits = saved.substr(0, saved.find(' '));
    saved.remove_prefix(std::min(digits.size() + 1, saved.size()));
    return parse_count(digits).value_or(0);
  };
  RequestIds ids;
  while (!saved.empty()) {
    const uint64_t digest = next_number();
    ids.remember(digest, {next_number()});
  }
  return ids;
}

}  // namespace rollcall
