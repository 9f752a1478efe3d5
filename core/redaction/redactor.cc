#include "core/redaction/redactor.h"

#include <algorithm>
#include <deque>
#include <utility>

#include <re2/re2.h>

#include "core/base/text.h"
#include "core/redaction/secret_names.h"

namespace rollcall {
namespace {

// How far past a cut the search goes on, for the end of a secret that starts before it.
constexpr size_t kLookaheadBytes = 64 * limits::kKiB;

// In each of these, the group that takes part in a match is the secret.
constexpr auto kShapes = std::to_array<const char*>({
    R"((?s)(-----BEGIN [A-Z0-9 ]*PRIVATE KEY[A-Z ]*-----.*?)"
    R"((?:-----END [A-Z0-9 ]*PRIVATE KEY[A-Z ]*-----|$)))",
    // Keys that say whose they are.
    R"((?:\b|_|\\[nt]|%[0-9A-F]{2})(sk-(?:ant|proj|svcacct|admin|or)-[\w-]{16,})"
    R"(|sk-[A-Za-z0-9]{20,}[\w-]*|gh[pousr]_[A-Za-z0-9]{20,})"
    R"(|github_pat_\w{20,}|gl(?:pat|dt|rt)-[\w.-]{20,}|(?:xox[abeprs]|xapp)-\d[\w-]{9,}|)"
    R"((?:AKIA|ASIA)[A-Z0-9]{16,})"
    R"(|AIza[\w-]{30,}|ya29\.[\w.-]{20,}|GOCSPX-[\w-]{20,}|[sr]k_(?:live|test)_[A-Za-z0-9]{16,})"
    R"(|(?:whsec|npm|hf|gsk|shpat|dop_v1)_[A-Za-z0-9]{30,}|xai-[A-Za-z0-9]{30,})"
    R"(|pypi-Ag[\w-]{30,}|hvs\.[\w-]{20,})"
    R"(|SG\.[\w-]{16,}\.[\w-]{16,}|AGE-SECRET-KEY-1[A-Z0-9]{20,}|PRIVATE\+KEY\+\S{40,}))",
    // A JWT. Among the others, each of their matches would wait for it to fail at the text's end.
    R"((?:\b|_|\\[nt]|%[0-9A-F]{2})(eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]*))",
    R"((?:hooks\.slack\.com/services|discord(?:app)?\.com/api/webhooks)/([\w/-]{20,}))",
    R"(\b[Bb]earer +([\w.~+/-]{20,}=*))",
    R"((?i)[?&](?:sig|signature|x-amz-signature|x-goog-signature|key)=([\w%+/=.-]{24,}))",
    R"(https?://([\w-]{32,})@)",
});

// Places where a password goes. What is there may also be a variable or a placeholder.
constexpr auto kPlaces = std::to_array<const char*>({
    // In a URL. One with a slash in it must not be taken for a port and a path.
    R"(://[^\s:/]*:([^\s/"']+|[^\s/\d"'][^\s@"']{0,200})@)",
    // Programs whose short flags take one.
    R"(\b(?:mysql|mariadb)[a-z-]*(?: [^\s;&|]+){0,12}? )"
    R"((?:-print0?\b|-prune\b|-p('[^']*'|"[^"]*"|[^\s;&|]+)))",
    R"(\b(?:sshpass|(?:(?:docker|podman|buildah|skopeo|registry|oras|az|oc|cf) login|mongo)"
    R"((?:sh|dump|restore)?))"
    R"((?: [^\s;&|]+){0,8}?) -p ?('[^']*'|"[^"]*"|[^\s;&|]+))",
    R"(\bredis-cli(?: [^\s;&|]+){0,12}? (?:-a|--pass) ('[^']*'|"[^"]*"|[^\s;&|]+))",
    R"(\bcurl(?:\s+(?:[^\s;&|]|&\w)+){0,40}?\s+(?:-[a-zA-Z]{0,4}u ?|--user[ =]))"
    R"((?:"[^\s:"]*:([^"]+)|'[^\s:']*:([^']+)|[^\s:"']*:('[^']*'|"[^"]*"|[^\s"']+)))",
    R"( -pass(?:in|out)? ["']?pass:([^\s"']+))",
    R"(\becho (?:-n )?('[^']*'|"[^"]*"|[^\s;&|]+) ?\| ?)"
    R"((?:sudo -S|\w+ login [^\n;&|]*--password-stdin))",
    // SQL, XML, .netrc, a shell's default, a list of arguments, and a name and value set apart.
    R"((?i)\b(?:identified (?:with \w+ )?by|(?:with|login|encrypted|)"
    R"((?:user|role) \S+) password) +'([^']+)')",
    R"((?i)<[\w-]*(?:password|secret|token|apikey)>([^<]+)</)",
    R"(\bmachine \S+\s+login \S+\s+password ([^\s"']+))",
    R"((?:PASSWORD|SECRET|TOKEN|API_KEY):[-=]([^\s{}]+)\})",
    R"(["'](?:--[a-z-]*(?:password|secret|token|api-key))["'], ?("[^"]*"|'[^']*'))",
    R"((?:PASSWORD|SECRET|TOKEN|API_KEY)["']?,?\s+["']?value["']?: ?("[^"]*"|'[^']*'|\S+))",
    R"(\b(?:ENV|setenv|set -[a-zA-Z]+) \w*(?:PASSWORD|SECRET|TOKEN|_KEY) +)"
    R"(("[^"]*"|'[^']*'|[^\s;&|]+))",
    // In a sentence, only a digit tells it from the next word.
    R"((?i)\b(?:pass(?:word|phrase) is:?|(?:api|access|secret) key(?: is:?|:)) +)"
    R"((\S{5,}\d\S*|\S*\d\S*[\d!]\S*))",
});

// A name that may be a secret's, and what joins it to its value: "NAME=", "name: ", "--name ".
constexpr const char* kNamedValue =
    R"((?i)([\w.-]{0,60}(?:pass|pw|secret|token|key|auth|credential|cookie|_pat)[\w.-]{0,30}))"
    R"((: ?(?:str|string) = |:\*\* |\*\*: |\\?["']?\]?[ \t]*(?::=|=>|=|:)[ \t]*|[ \t]+))";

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

// Whether it only points to a secret, or stands where one would.
bool is_stand_in(std::string_view value) {
  static const RE2 stand_in(
      R"((?is)["']?(?:\$[{(].*|\$(?-i:[A-Z_][A-Z0-9_]*|[a-z_]+)|<[\w -]*>?|\{\{.*|\*+)"
      R"(|\[REDACTED\].*)"
      R"(|(?:true|false|null|none|nil|undefined)[,;]?|\d{2,5}:\d{2,5})?["']?)");
  return RE2::FullMatch(re2::StringPiece(value.substr(0, 200)), stand_in);
}

enum class Secret { kWholeMatch, kGroup, kGroupUnlessStandIn };

void find_matches(const RE2& pattern, Secret secret, std::string_view text,
                  std::vector<Span>& spans) {
  const re2::StringPiece input(text.data(), text.size());
  const int groups = secret == Secret::kWholeMatch ? 0 : pattern.NumberOfCapturingGroups();
  std::vector<re2::StringPiece> found(groups + 1);
  const auto offset = [&](const char* place) { return static_cast<size_t>(place - text.data()); };
  for (size_t from = 0;
       from < text.size() &&
       pattern.Match(input, from, text.size(), RE2::UNANCHORED, found.data(), groups + 1);) {
    for (const re2::StringPiece piece : std::span(found).subspan(groups > 0 ? 1 : 0)) {
      const std::string_view value(piece.data(), piece.size());
      if (value.empty() || (secret == Secret::kGroupUnlessStandIn && is_stand_in(value))) continue;
      spans.push_back({offset(value.data()), offset(value.data()) + value.size()});
    }
    from = std::max(offset(found[0].data()) + found[0].size(), from + 1);
  }
}

// Whether the quote at `position` ends a string, as in: grep "password=" *.env
bool is_closing_quote(std::string_view text, size_t position) {
  constexpr size_t kLookBackBytes = 200;
  if (text.substr(position, 1).find_first_of("\"'`") != 0) return false;
  const size_t start = position - std::min(position, kLookBackBytes);
  std::string_view line = text.substr(start, position - start);
  line.remove_prefix(line.rfind('\n') + 1);
  const std::string_view next = text.substr(position + 1, 1);
  return std::ranges::count(line, text[position]) % 2 == 1 &&
         next.find_first_not_of(" \t\r\n);") == std::string_view::npos;
}

// The value that starts at `begin`: inside its quotes, or else up to one of `stops`.
Span value_at(std::string_view text, size_t begin, std::string_view stops) {
  if (is_closing_quote(text, begin)) return {begin, begin};
  const std::string_view rest = text.substr(begin);
  for (const std::string_view opening : {"\\\"", "\"\"\"", "\"", "'", "`", "$'", "b'", "b\""}) {
    if (!rest.starts_with(opening)) continue;
    const std::string_view quote = opening.substr(opening.find_first_not_of("$b"));
    size_t end = begin += opening.size();
    while (end < text.size() && !text.substr(end).starts_with(quote))
      end += text[end] == '\\' && quote == "\"" ? 2 : 1;
    return {begin, std::min(end, text.size())};
  }
  size_t end = begin;
  while (end < text.size() && stops.find(text[end]) == std::string_view::npos) {
    end += text[end] == '\\' && !text.substr(end + 1).starts_with('"') ? 2 : 1;
  }
  return {begin, std::min(end, text.size())};
}

// Whether what follows a secret's name only points to a secret, or is prose or code about one.
bool is_harmless(std::string_view value, std::string_view joint, Secrecy secrecy, bool quoted) {
  static const RE2 path(R"((?:~|\.\.?|/[A-Za-z][a-z]{2,})/[\w./-]*)");
  static const RE2 code(R"([A-Za-z_][\w.]*[(\[].*|(?:string|str|int|bool|boolean|number)\b.*|)"
                        R"((?:process|self|this|config|settings|req)\.[\w.]+\W*)");
  static const RE2 prose(R"((?:[A-Za-z]{1,11}|[A-Z]?[a-z-]{1,15}|\d{1,11})[.,;]?)");
  static const RE2 trifle(R"(\d{1,3}|/[\w./-]{0,18})");
  const re2::StringPiece piece(value.substr(0, 200));
  if (is_stand_in(value) || RE2::FullMatch(piece, path)) return true;
  if (quoted) return false;
  if (value.starts_with('=') || value.starts_with(':') ||
      (trim(joint).empty() && (value.starts_with('-') || value.starts_with('>'))))
    return true;
  if (joint.size() > 1 && RE2::FullMatch(piece, code)) return true;
  return secrecy == Secrecy::kLikely && (RE2::FullMatch(piece, trifle) ||
                                         (joint.starts_with(':') && RE2::FullMatch(piece, prose)));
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
    // A test's verdict, and a file in a list of mounts.
    if (joint.starts_with(':') && (name == "PASS" || text.substr(0, from).ends_with("/passwd:")))
      continue;
    const size_t begin = skip_scheme(text, from);
    const bool is_cookie = ascii_lower(name).ends_with("cookie") && joint.starts_with(':');
    // After "name: " or "name = " it is no shell's word, so punctuation is part of it.
    const bool in_shell = trim(joint).empty() || !joint.ends_with(' ');
    const Span value = value_at(text, begin,
                                is_cookie  ? "\r\n\"'"
                                : in_shell ? " \t\r\n;&|\"'`"
                                           : " \t\r\n\"'`");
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
  } else if ((value.is_string() && !value.get_ref<const std::string&>().empty()) ||
             (value.is_number() && secrecy == Secrecy::kSure)) {
    value = kRedacted;
  }
}

// As in ["--password", "..."].
bool is_secret_flag(const Json& item) {
  if (!item.is_string()) return false;
  const auto& word = item.get_ref<const std::string&>();
  return word.starts_with("--") && word.find_first_of("= ") == std::string::npos &&
         secrecy_of(word) != Secrecy::kNone;
}

}  // namespace

struct Redactor::Rules {
  std::deque<RE2> shapes;
  std::deque<RE2> places;
  RE2 named_value{kNamedValue, quiet()};
  std::deque<RE2> users;

  std::vector<Span> find(std::string_view text) const {
    std::vector<Span> spans;
    constexpr size_t kShortestWithSecret = 5;  // "pwd=x"
    if (text.size() >= kShortestWithSecret) {
      for (const RE2& shape : shapes) find_matches(shape, Secret::kGroup, text, spans);
      for (const RE2& place : places) find_matches(place, Secret::kGroupUnlessStandIn, text, spans);
      find_named_values(named_value, text, spans);
    }
    for (const RE2& pattern : users) find_matches(pattern, Secret::kWholeMatch, text, spans);
    std::ranges::sort(spans, {}, &Span::begin);
    return spans;
  }
};

Result<Redactor> Redactor::create(std::span<const std::string> user_patterns) {
  const auto rules = std::make_shared<Rules>();
  for (const char* shape : kShapes) rules->shapes.emplace_back(shape, quiet());
  for (const char* place : kPlaces) rules->places.emplace_back(place, quiet());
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
    bool after_flag = false;
    for (Json& item : value) {
      if (std::exchange(after_flag, is_secret_flag(item))) blank_out(item, Secrecy::kSure);
      redact_json(item);
    }
  } else if (value.is_object()) {
    if (has(value, "value") && secrecy_of(text_at(value, "name")) == Secrecy::kSure)
      blank_out(value["value"], Secrecy::kSure);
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
