#include "core/json/skim.h"

#include <simdjson.h>

#include "core/base/text.h"

namespace rollcall {
namespace {

namespace ondemand = simdjson::ondemand;

constexpr size_t kItemsKept = 256;
constexpr size_t kStringBytesKept = 256 * limits::kKiB;
// Past this, each of the payload's own fields keeps only its first item.
constexpr size_t kBytesKept = 4 * limits::kMiB;

// On-Demand checks only what it is asked for, so a number too large to read spoils nothing else.
Json read_value(ondemand::value value) {
  Json result;
  ondemand::json_type type{};
  if (value.type().get(type)) return result;
  if (type == ondemand::json_type::object) {
    result = Json::object();
    for (auto field : value.get_object()) {
      std::string_view key;
      ondemand::value inner;
      if (field.unescaped_key().get(key) || field.value().get(inner)) break;
      result[std::string(key)] = read_value(inner);
    }
  } else if (type == ondemand::json_type::array) {
    result = Json::array();
    for (auto item : value.get_array()) {
      ondemand::value inner;
      if (item.get(inner)) break;
      result.push_back(read_value(inner));
    }
  } else if (std::string_view text; type == ondemand::json_type::string) {
    if (!value.get_string().get(text)) result = text;
  } else {
    result = parse_stored(value.raw_json_token());
  }
  return result;
}

}  // namespace

void JsonSkimmer::feed_quoted(char c) {
  const bool was_escaped = std::exchange(escaped_, !escaped_ && c == '\\');
  in_string_ = was_escaped || c != '"';
  if (++string_bytes_ > kStringBytesKept && in_string_ && !cutting_ && !was_escaped &&
      depth_ <= deepest_) {
    cutting_ = c == '\\' || std::string_view(kept_).substr(kept_.size() - 5).find('\\') ==
                                std::string_view::npos;  // Not inside \uXXXX.
  }
  if (depth_ > deepest_ || (cutting_ && in_string_)) return;
  if (cutting_) kept_ += kRestUnread;
  kept_ += c;
}

void JsonSkimmer::feed(std::string_view bytes) {
  for (const char c : bytes) {
    if (in_string_) {
      feed_quoted(c);
      continue;
    }
    if (is_complete() || (!opened_ && c != '{')) continue;
    opened_ = true;
    const size_t before = depth_;
    if (c == '{' || c == '[') ++depth_;
    if (c == '}' || c == ']') --depth_;
    if (depth_ > before && depth_ <= kDepthKept) items_[depth_] = 1;
    if (c == ',' && depth_ <= deepest_ &&
        (++items_[depth_] > kItemsKept || (depth_ > 1 && kept_.size() > kBytesKept)))
      deepest_ = depth_ - 1;
    if (std::min(before, depth_) <= deepest_ && static_cast<unsigned char>(c) > ' ') kept_ += c;
    if (depth_ <= deepest_) deepest_ = kDepthKept;
    in_string_ = c == '"';
    string_bytes_ = 0;
    cutting_ = false;
  }
}

Json JsonSkimmer::result() const {
  if (!is_complete()) return {};
  const simdjson::padded_string text(mend_surrogates(mend_utf8(kept_)));
  ondemand::parser parser;
  ondemand::document document;
  ondemand::value root;
  if (parser.iterate(text).get(document) || document.get_value().get(root)) return {};
  return read_value(root);
}

}  // namespace rollcall
