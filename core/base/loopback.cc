#include "core/base/loopback.h"

#include <arpa/inet.h>

#include "core/base/text.h"

namespace rollcall {

std::optional<HostAndPort> split_authority(std::string_view authority) {
  const bool bracketed = authority.starts_with('[');
  const size_t end = authority.find(bracketed ? ']' : ':');
  if (end == std::string_view::npos)
    return bracketed ? std::nullopt : std::optional(HostAndPort{authority});
  const std::string_view host = bracketed ? authority.substr(1, end - 1) : authority.substr(0, end);
  const std::string_view rest = authority.substr(bracketed ? end + 1 : end);
  if (rest.empty()) return HostAndPort{host};
  const std::optional<uint64_t> port = parse_count(rest.substr(1));
  if (rest[0] != ':' || !port || *port > UINT16_MAX) return std::nullopt;
  return HostAndPort{host, static_cast<uint16_t>(*port)};
}

bool is_loopback(std::string_view host) {
  const std::string name = ascii_lower(host);
  in_addr v4{};
  in6_addr v6{};
  if (inet_pton(AF_INET, name.c_str(), &v4) == 1) return ntohl(v4.s_addr) >> 24 == 127;
  if (inet_pton(AF_INET6, name.c_str(), &v6) == 1) return IN6_IS_ADDR_LOOPBACK(&v6);
  return name == "localhost";
}

}  // namespace rollcall
