#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

namespace rollcall {

struct HostAndPort {
  std::string_view host;  // Without an IPv6 address's brackets.
  std::optional<uint16_t> port;
};

// "host", "host:port" or "[::1]:port".
std::optional<HostAndPort> split_authority(std::string_view authority);

// "localhost", or a literal address in 127.0.0.0/8, or ::1. No name is ever looked up.
bool is_loopback(std::string_view host);

}  // namespace rollcall
