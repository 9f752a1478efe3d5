#include "core/home/stamps.h"

#include "core/base/text.h"

namespace rollcall {

Path Stamps::file_of(uint64_t size) const { return folder_ / fmt::format("{}.json", size); }

std::vector<uint64_t> Stamps::sizes() const {
  std::vector<uint64_t> sizes;
  std::error_code absent;
  for (const auto& entry : std::filesystem::directory_iterator(folder_, absent)) {
    if (const std::optional<uint64_t> size = parse_count(entry.path().stem().string()))
      sizes.push_back(*size);
  }
  std::ranges::sort(sizes);
  return sizes;
}

Result<KeptStamp> Stamps::read(uint64_t size) const {
  return decode<KeptStamp>(TRY(read_file(file_of(size))));
}

Status Stamps::add(uint64_t size, const KeptStamp& stamp) const {
  std::error_code shown_by_the_write;
  std::filesystem::create_directory(folder_, shown_by_the_write);
  return write_file(file_of(size), encode(stamp) + '\n');
}

Status Stamps::copy_to(const Stamps& other, uint64_t size) const {
  for (const uint64_t one : sizes()) {
    if (one <= size) TRY(other.add(one, TRY(read(one))));
  }
  return ok();
}

}  // namespace rollcall
