// URLs as they stand in prose and in commands.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace rollcall {

// Of any scheme that is followed by "://", in their order.
std::vector<std::string> urls_in(std::string_view text);
// In lower case, with any port. It also reads "host/path" and "user@host:path".
std::string host_in(std::string_view url);

}  // namespace rollcall
