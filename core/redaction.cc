#include "core/redaction.h"

#include <algorithm>
#include <deque>

#include <re2/re2.h>

#include "core/secret_names.h"
#include "core/text.h"

namespace rollcall {
namespace {

// How far past a cut the search goes on, for the end of a secret that starts before it.
constexpr size_t kLookaheadBytes = 64 * limits::kKiB;

// In each of these, the group is the secret.
constexpr auto kShapes = std::to_array<const char*>({
    R"((?s)(-----BEGIN [A-Z0-9 ]*PRIVATE KEY[A-Z ]*-----.*?(?:-----END [A-Z0-9 ]*PRIVATE KEY[A-Z ]*-----|$)))",
    // Keys that say whose they are.
    R"((?:\b|\\n)(sk-(?:ant|proj|svcacct|admin|or)-[\w-]{16,}|sk-[A-Za-z0-9]{20,}[\w-]*|gh[pousr]_[A-Za-z0-9]{20,})"
    R"(|github_pat_\w{20,}|gl(?:pat|dt|rt)-[\w.-]{20,}|(?:xox[abeprs]|xapp)-\d[\w-]{9,}|(?:AKIA|ASIA)[A-Z0-9]{16,})"
    R"(|AIza[\w-]{30,}|ya29\.[\w.-]{20,}|GOCSPX-[\w-]{20,}|[sr]k_(?:live|test)_[A-Za-z0-9]{16,})"
    R"(|(?:whsec|npm|hf|gsk|shpat|dop_v1)_[A-Za-z0-9]{30,}|xai-[A-Za-z0-9]{30,}|pypi-Ag[\w-]{30,}|hvs\.[\w-]{20,})"
    R"(|SG\.[\w-]{16,}\.[\w-]{16,}|AGE-SECRET-KEY-1[A-Z0-9]{20,}|PRIVATE\+KEY\+\S{40,}|eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]*))",
    R"((?:hooks\.slack\.com/services|discord(?:app)?\.com/api/webhooks)/([\w/-]{20,}))",
    R"(\b[Bb]earer +([\w.~+/-]{20,}=*))",
    // A password in a URL. One with a slash in it must not be taken for a port and a path.
    R"(://[^\s:/]*:([^\s/"']+|[^\s/\d"'][^\s@"']{0,200})@)",
    // Programs whose short flags take a password.
    R"(\b(?:mysql|mariadb)[a-z-]*(?: [^\s;&|]+){0,12}? -p('[^']*'|"[^"]*"|[^\s;&|]+))",
    R"(\b(?:sshpass|login|mongo(?:sh|dump|restore)?)(?: [^\s;&|]+){0,8}? -p ?('[^']*'|"[^"]*"|[^\s;&|$"][^\s;&|]*))",
    R"(\bredis-cli(?: [^\s;&|]+){0,12}? (?:-a|--pass) ('[^']*'|"[^"]*"|[^\s;&|]+))",
    R"(\bcurl\b[^;&|]{0,500}? (?:-u ?|--user[ =])["']?[^\s:"']*:([^\s"'$][^\s"']*))",
});

// A name that may be a secret's, and what joins it to its value: "NAME=", "name: ", "--name ".
constexpr const char* kNamedValue =
    R"((?i)([\w.-]{0,60}(?:pass|pw|secret|token|key|auth|credential|cookie|_pat)[\w.-]{0,30}))"
    R"((\\?["']?\]?[ \t]{0,8}(?::=|=>|=|:)[ \t]{0,8}|[ \t]{1,8}))";

struct Span {
  size_t begin;
  size_t end;
};

RE2::Options quiet() {
  RE2::Options options;
  options.set_log_errors(false);
  options.set_max_mem(2 * limits::kMiB);
  return options;
}

void find_matches(const RE2& pattern, int group, std::string_view text, std::vector<Span>& spans) {
  const re2::StringPiece input(text.data(), text.size());
  std::array<re2::StringPiece, 2> found;
  for (size_t from = 0;
       from < text.size() &&
       pattern.Match(input, from, text.size(), RE2::UNANCHORED, found.data(), group + 1);) {
    const auto begin = static_cast<size_t>(found[group].data() - text.data());
    if (!found[group].empty()) spans.push_back({begin, begin + found[group].size()});
    from = std::max(begin + found[group].size(), from + 1);
  }
}

// The value that starts at `begin`: inside its quotes, or up to where a shell would end the word.
Span value_at(std::string_view text, size_t begin, bool to_line_end) {
  const std::string_view rest = text.substr(begin);
  for (const std::string_view quote : {"\\\"", "\"", "'"}) {
    if (!rest.starts_with(quote)) continue;
    size_t end = begin += quote.size();
    while (end < text.size() && !text.substr(end).starts_with(quote))
      end += text[end] == '\\' && quote == "\"" ? 2 : 1;
    return {begin, std::min(end, text.size())};
  }
  const std::string_view stops = to_line_end ? "\r\n\"'" : " \t\r\n;&|\"'`";
  size_t end = begin;
  while (end < text.size() && stops.find(text[end]) == std::string_view::npos) {
    end += text[end] == '\\' && !text.substr(end + 1).starts_with('"') ? 2 : 1;
  }
  return {begin, std::min(end, text.size())};
}

bool all_of_kind(std::string_view text, int (*kind)(int)) {
  return std::ranges::all_of(text, [kind](unsigned char c) { return kind(c) != 0; });
}

// Whether what follows a secret's name only points to a secret, or is prose or code about one.
bool is_harmless(std::string_view value, std::string_view joint, Secrecy secrecy, bool quoted) {
  static const RE2 stand_in(
      R"((?i)\$[{(].*|\$(?-i:[A-Z_][A-Z0-9_]*|[a-z_]+)|<[\w -]*>?|\{\{.*|\*+|(?:true|false|null|none|nil|undefined),?)");
  static const RE2 code(R"([A-Za-z_][\w.]*[(\[].*|(?:string|str|int|bool|boolean|number)\b.*)");
  const re2::StringPiece piece(value.data(), std::min<size_t>(value.size(), 200));
  if (value.empty() || value.starts_with(kRedacted) || RE2::FullMatch(piece, stand_in)) return true;
  if (quoted) return false;
  if (value.starts_with('=') || value.starts_with(':') ||
      (trim(joint).empty() && value.starts_with('-')))
    return true;
  if (joint.size() > 1 && RE2::FullMatch(piece, code)) return true;
  const bool prose = joint.starts_with(':') && value.size() < 12 &&
                     (all_of_kind(value, std::isalpha) || all_of_kind(value, std::isdigit));
  return secrecy == Secrecy::kLikely && (prose || value.starts_with('/'));
}

// Past "Bearer " and its like, which say how the secret is sent.
size_t skip_scheme(std::string_view text, size_t position) {
  for (const std::string_view scheme :
       {"bearer ", "basic ", "token ", "digest ", "apikey ", "bot "}) {
    if (ascii_lower(text.substr(position, scheme.size())) == scheme)
      return position + scheme.size();
  }
  return position;
}

void find_named_values(const RE2& pattern, std::string_view text, std::vector<Span>& spans) {
  const re2::StringPiece input(text.data(), text.size());
  std::array<re2::StringPiece, 3> found;
  for (size_t from = 0;
       pattern.Match(input, from, text.size(), RE2::UNANCHORED, found.data(), 3);) {
    const std::string_view name(found[1].data(), found[1].size());
    const std::string_view joint(found[2].data(), found[2].size());
    from = static_cast<size_t>(joint.data() - text.data()) + joint.size();
    const Secrecy secrecy = secrecy_of(name);
    // With only a space between them, they are a name and its value only if the name is a flag.
    const bool is_flag = name.starts_with('-') || name == "aws_secret_access_key";
    if (secrecy == Secrecy::kNone || (trim(joint).empty() && !is_flag)) continue;
    const size_t begin = skip_scheme(text, from);
    const bool is_cookie = ascii_lower(name).ends_with("cookie") && joint.starts_with(':');
    const Span value = value_at(text, begin, is_cookie);
    const Secrecy certainty = begin > from || is_cookie ? Secrecy::kSure : secrecy;
    if (!is_harmless(text.substr(value.begin, value.end - value.begin), joint, certainty,
                     value.begin > begin))
      spans.push_back(value);
    from = value.end;
  }
}

void blank_out(Json& value, Secrecy secrecy) {
  if (value.is_structured()) {
    for (Json& inner : value) blank_out(inner, secrecy);
  } else if ((value.is_string() && value != "") ||
             (value.is_number() && secrecy == Secrecy::kSure)) {
    value = kRedacted;
  }
}

}  // namespace

struct Redactor::Rules {
  std::deque<RE2> shapes;
  RE2 named_value{kNamedValue, quiet()};
  std::deque<RE2> users;

  std::vector<Span> find(std::string_view text) const {
    std::vector<Span> spans;
    constexpr size_t kShortestWithSecret = 5;  // "pwd=x"
    if (text.size() >= kShortestWithSecret) {
      for (const RE2& shape : shapes) find_matches(shape, 1, text, spans);
      find_named_values(named_value, text, spans);
    }
    for (const RE2& pattern : users) find_matches(pattern, 0, text, spans);
    std::ranges::sort(spans, {}, &Span::begin);
    return spans;
  }
};

Result<Redactor> Redactor::create(std::span<const std::string> user_patterns) {
  const auto rules = std::make_shared<Rules>();
  for (const char* shape : kShapes) rules->shapes.emplace_back(shape, quiet());
  for (const std::string& pattern : user_patterns) {
    if (rules->users.emplace_back(pattern, quiet()).ok()) continue;
    // By position: the pattern may well spell out the secret.
    return invalid(
        "Pattern {} of 'redact_patterns' is not a valid RE2 expression (there is no look-around, "
        "and no back-reference)",
        rules->users.size());
  }
  Redactor redactor;
  redactor.rules_ = rules;
  return redactor;
}

std::string Redactor::redact(std::string_view text, size_t max_chars) const {
  const bool cut = max_chars < text.size() && count_chars(text) > max_chars;
  const size_t kept =
      cut ? shorten(text, max_chars).size() - std::string_view("…").size() : text.size();
  std::string clean;
  size_t position = 0;
  for (const Span span : rules_->find(text.substr(0, kept + kLookaheadBytes))) {
    if (span.begin >= kept) break;
    if (span.begin >= position)
      clean.append(text.substr(position, span.begin - position)).append(kRedacted);
    position = std::max(position, span.end);
  }
  if (position < kept) clean += text.substr(position, kept - position);
  return cut ? clean + "…" : clean;
}

void Redactor::redact_json(Json& value) const {
  if (value.is_string()) {
    value.get_ref<std::string&>() = redact(value.get_ref<const std::string&>());
  } else if (value.is_array()) {
    for (Json& item : value) redact_json(item);
  } else if (value.is_object()) {
    Json::object_t clean;
    clean.reserve(value.size());
    for (auto& [key, inner] : value.get_ref<Json::object_t&>()) {
      if (const Secrecy secrecy = secrecy_of(key); secrecy != Secrecy::kNone)
        blank_out(inner, secrecy);
      redact_json(inner);
      // Two keys must not become one.
      const std::string name = redact(key);
      clean.emplace_back(name == key ? key : fmt::format("{} {}", name, clean.size()),
                         std::move(inner));
    }
    value.get_ref<Json::object_t&>().swap(clean);
  }
}

std::string without_credentials(std::string url) {
  const size_t scheme = url.find("://");
  if (scheme == std::string::npos) return url;
  const size_t at_sign = url.rfind('@', url.find('/', scheme + 3));
  if (at_sign != std::string::npos && at_sign > scheme) url.erase(scheme + 3, at_sign - scheme - 2);
  return url;
}

}  // namespace rollcall
