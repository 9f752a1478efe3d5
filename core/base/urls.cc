#include "core/base/urls.h"

#include <algorithm>
#include <cctype>

#include "core/base/text.h"

namespace rollcall {

std::vector<std::string> urls_in(std::string_view text) {
  std::vector<std::string> urls;
  for (size_t mark = text.find("://"); mark != std::string_view::npos; mark = text.find("://")) {
    size_t start = mark;
    while (start > 0 && std::isalnum(static_cast<unsigned char>(text[start - 1])) != 0) --start;
    const size_t end = std::min(text.find_first_of(" \t\r\n\"'`<>|", mark), text.size());
    const std::string_view url = text.substr(start, end - start);
    if (start < mark) urls.emplace_back(url.substr(0, url.find_last_not_of(".,;)") + 1));
    text.remove_prefix(end);
  }
  return urls;
}

std::string host_in(std::string_view url) {
  const size_t scheme = url.find("://");
  if (scheme != std::string_view::npos) url.remove_prefix(scheme + 3);
  url = url.substr(0, url.find_first_of("/?#\\;"));
  url.remove_prefix(url.rfind('@') + 1);
  const size_t colon = url.rfind(':');
  const bool is_before_path =
      colon != std::string_view::npos && !url.ends_with(']') && !parse_count(url.substr(colon + 1));
  return ascii_lower(is_before_path ? url.substr(0, colon) : url);
}

}  // namespace rollcall
