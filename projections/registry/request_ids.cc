#include "projections/registry/request_ids.h"

#include <boost/endian/conversion.hpp>

#include "core/base/crypto.h"
#include "core/base/text.h"

namespace rollcall {
namespace {

uint64_t digest_of(std::string_view request_id) {
  const Hash hash = sha256({request_id});
  return boost::endian::load_big_u64(reinterpret_cast<const unsigned char*>(hash.data()));
}

}  // namespace

void RequestIds::apply(const EventLine& event) {
  if (!event.request_id.empty()) remember(digest_of(event.request_id), event.seq);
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
