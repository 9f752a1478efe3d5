#include "core/events/line.h"

#include <algorithm>
#include <charconv>

#include "core/json/writer.h"

namespace rollcall {
namespace {

// Walks a line whose fields are in the one order that to_line gives them.
class FieldScanner {
 public:
  explicit FieldScanner(std::string_view line) : rest_(line) {}

  bool skip(std::string_view literal) {
    if (!rest_.starts_with(literal)) return false;
    rest_.remove_prefix(literal.size());
    return true;
  }

  uint64_t number() {
    uint64_t value = 0;
    const char* end = std::from_chars(rest_.data(), rest_.data() + rest_.size(), value).ptr;
    take(static_cast<size_t>(end - rest_.data()));
    if (value > INT64_MAX) give_up();
    return value;
  }

  // The text after `opening`, which holds no escapes. Empty if that field is not next.
  std::string_view plain(std::string_view opening) {
    if (!skip(opening)) return {};
    const std::string_view text = take(rest_.find('"'));
    take(1);
    if (text.find('\\') != std::string_view::npos) give_up();
    return text;
  }

  // The JSON string after `opening`, quotes included.
  std::string_view quoted(std::string_view opening) {
    if (!skip(opening)) return {};
    size_t end = 1;
    while (end < rest_.size() && rest_[end] != '"') end += rest_[end] == '\\' ? 2 : 1;
    return take(end + 1);
  }

  std::string_view rest() const { return rest_; }

 private:
  // On what to_line would write back differently. No later field is found.
  void give_up() { rest_ = {}; }

  std::string_view take(size_t count) {
    const std::string_view taken = rest_.substr(0, count);
    rest_.remove_prefix(taken.size());
    return taken;
  }

  std::string_view rest_;
};

}  // namespace

bool events::is_type(std::string_view text) {
  const auto is_letter = [](char c) { return c >= 'a' && c <= 'z'; };
  const auto may_follow = [&](char c) {
    return is_letter(c) || (c >= '0' && c <= '9') || c == '_';
  };
  return !text.empty() && text.size() <= 64 && is_letter(text[0]) &&
         std::ranges::all_of(text, may_follow);
}

bool events::is_reserved(std::string_view type) {
  return type.starts_with("instance_") || type.starts_with("checkpoint_") ||
         type.starts_with("wake_") || type.starts_with("log_");
}

std::optional<EventLine> EventLine::parse(std::string_view line) {
  FieldScanner scanner(line);
  if (!scanner.skip(R"({"seq":)")) return std::nullopt;
  EventLine event;
  event.seq = {scanner.number()};
  const auto time = read_time(scanner.plain(R"(,"time":")"));
  event.type = scanner.plain(R"(,"type":")");
  event.instance_id = scanner.plain(R"(,"instance_id":")");
  event.request_id = scanner.quoted(R"(,"request_id":)");
  event.request_hash = scanner.plain(R"(,"request_hash":")");
  event.request_digest = scanner.plain(R"(,"request_digest":")");
  event.wall_time = read_time(scanner.plain(R"(,"wall_time":")"));
  if (scanner.skip(R"(,"erased":{)")) {
    const auto leaf = to_hash(from_base64(scanner.plain(R"("leaf":")")).value_or(""));
    if (!leaf || !scanner.skip(R"(,"by":)")) return std::nullopt;
    event.erased = {*leaf, {scanner.number()}};
    if (!scanner.skip("}")) return std::nullopt;
  }
  if (!time || event.type.empty() || !scanner.skip(R"(,"data":)")) return std::nullopt;
  if (!scanner.rest().starts_with('{') || !scanner.rest().ends_with("}}")) return std::nullopt;
  event.time = *time;
  event.data = scanner.rest().substr(0, scanner.rest().size() - 1);
  return event;
}

std::string EventLine::to_line() const {
  std::string line;
  line.reserve(128 + request_id.size() + request_hash.size() + type.size() + instance_id.size() +
               data.size());
  ObjectWriter writer(line);
  writer.number("seq", static_cast<int64_t>(seq.value));
  writer.time("time", time);
  writer.text("type", type);
  writer.text_if_any("instance_id", instance_id);
  if (!request_id.empty()) writer.json("request_id", request_id);
  writer.text_if_any("request_hash", request_hash);
  writer.text_if_any("request_digest", request_digest);
  if (wall_time) writer.time("wall_time", *wall_time);
  if (erased) {
    writer.json("erased", fmt::format(R"({{"leaf":"{}","by":{}}})", to_base64(view(erased->leaf)),
                                      erased->by.value));
  }
  writer.json("data", data);
  writer.close();
  return line;
}

std::string digest_of_request(std::string_view request_id) {
  return to_hex(view(sha256({request_id})).substr(0, 8));
}

}  // namespace rollcall
