#include "projections/registry/packing.h"

namespace rollcall::packing {
namespace {

constexpr uint64_t kMoreFollows = 0x80;

}  // namespace

void write_number(std::string& out, uint64_t number) {
  for (; number >= kMoreFollows; number >>= 7U) out += static_cast<char>(number | kMoreFollows);
  out += static_cast<char>(number);
}

uint64_t take_number(std::string_view& in) {
  uint64_t number = 0;
  for (unsigned shift = 0;; shift += 7) {
    const uint64_t byte = static_cast<uint8_t>(in.front());
    in.remove_prefix(1);
    number |= (byte & ~kMoreFollows) << shift;
    if (byte < kMoreFollows) return number;
  }
}

void gather(std::string& block, const std::vector<std::string_view*>& texts) {
  size_t size = 0;
  for (const std::string_view* text : texts) size += text->size();
  block.reserve(size);  // So that it never moves.
  for (std::string_view* text : texts) {
    const size_t start = block.size();
    block += *text;
    *text = std::string_view(block).substr(start);
  }
}

}  // namespace rollcall::packing
