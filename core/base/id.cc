#include "core/base/id.h"

#include <algorithm>

#include "core/base/crypto.h"
#include "core/base/limits.h"
#include "core/base/text.h"

namespace rollcall {
namespace {

constexpr size_t kHashLength = 6;
constexpr size_t kSuffixLength = 4 + kHashLength;  // "-PS-8f4a2b"

bool is_slug_letter(char c) { return (c >= 'a' && c <= 'z') || (c >= '0' && c <= '9'); }

}  // namespace

std::optional<InstanceId> InstanceId::parse(std::string_view typed) {
  InstanceId id;
  std::string& text = id.text_ = ascii_lower(trim(typed));
  if (text.size() <= kSuffixLength || text.size() > limits::kProjectChars + kSuffixLength) {
    return std::nullopt;
  }
  const size_t suffix = text.size() - kSuffixLength;
  const std::string_view type = std::string_view(text).substr(suffix, 4);
  const auto is_hex = [](char c) { return is_slug_letter(c) && c <= 'f'; };
  const bool valid =
      (type == "-ps-" || type == "-ms-") &&
      std::all_of(text.end() - kHashLength, text.end(), is_hex) &&
      std::ranges::all_of(text, [](char c) { return is_slug_letter(c) || c == '-'; });
  if (!valid) return std::nullopt;
  text[suffix + 1] = type == "-ps-" ? 'P' : 'M';
  text[suffix + 2] = 'S';
  return id;
}

InstanceId InstanceId::draw(std::string_view project, std::string_view type, Timestamp time,
                            std::string_view entropy) {
  const Hash hash = sha256({format_time(time), entropy, project, type});
  return InstanceId(slug_of(project) + "-" + std::string(type) + "-" +
                    to_hex(view(hash).substr(0, kHashLength / 2)));
}

bool InstanceId::has_prefix(std::string_view prefix) const {
  return text_.compare(text_.size() - kHashLength, prefix.size(), prefix) == 0 ||
         ascii_lower(std::string_view(text_).substr(0, prefix.size())) == prefix;
}

std::string slug_of(std::string_view project) {
  std::string slug;
  for (const char c : fold_case(project)) {
    if (is_slug_letter(c)) {
      slug += c;
    } else if (!slug.empty() && slug.back() != '-') {
      slug += '-';
    }
  }
  slug.resize(std::min(slug.size(), limits::kProjectChars));  // Folding makes "ss" of each "ß".
  if (slug.ends_with('-')) slug.pop_back();
  return slug.empty() ? "project" : slug;
}

std::string normal_identity(std::string_view typed) {
  std::string_view name = trim(typed);
  while (name.starts_with('@')) name = trim(name.substr(1));
  return name.empty() ? std::string() : "@" + fold_case(name);
}

}  // namespace rollcall
