// The time stamps that a home keeps: a file for each, named by the size of its head.
#pragma once

#include "core/audit/signed_head.h"
#include "core/base/error.h"
#include "core/home/home.h"
#include "core/json/codec.h"

namespace rollcall {

struct KeptStamp {
  std::string head;
  std::string token;  // In base64.
};
BOOST_DESCRIBE_STRUCT(KeptStamp, (), (head, token))

class Stamps {
 public:
  explicit Stamps(const Home& home) : folder_(home.stamps()) {}

  // In rising order.
  std::vector<uint64_t> sizes() const;
  Result<KeptStamp> read(uint64_t size) const;
  Status add(uint64_t size, const KeptStamp& stamp) const;
  // Those of up to that size.
  Status copy_to(const Stamps& other, uint64_t size) const;

 private:
  Path file_of(uint64_t size) const;

  Path folder_;
};

}  // namespace rollcall
