// What a command's text names. That is no proof that it was reached or read, and a script that the
// command runs can do anything unseen.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace rollcall::audit {

std::vector<std::string> hosts_of_urls_in(std::string_view text);
// `remote` is the URL of the repository's origin. A git remote that cannot be placed gives "".
std::vector<std::string> hosts_named_in(std::string_view command, std::string_view remote);

bool looks_secret(std::string_view path);
std::vector<std::string> secret_files_named_in(std::string_view command);

}  // namespace rollcall::audit
