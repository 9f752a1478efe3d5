// Secrets that are known by their shape alone.
#include "core/redaction/finders.h"
#include "core/redaction/values.h"

namespace rollcall::redaction {
namespace {

constexpr Chars kDashed("A-Za-z0-9_-");
constexpr Chars kBase64("A-Za-z0-9_+/=-");
constexpr Chars kDottedBase64("A-Za-z0-9_.+/=~-");
constexpr Chars kCapitals("A-Z0-9");
constexpr Chars kHex("0-9a-f");

struct Shape {
  Text prefixes;
  const Chars* body;
  size_t shortest_body;
};

constexpr auto kShapes = std::to_array<Shape>({
    {"sk-ant- sk-proj- sk-svcacct- sk-admin- sk-or- sk-lf- github_pat_ GOCSPX- pypi-Ag", &kDashed,
     16},
    {"sk- sk_ AIza nvapi- xai- pplx- tvly- lsv2_ figd_ NRAK- NRII- PMAK- xkeysib- xsmtpsib- "
     "sq0atp- sq0csp- tskey- sntryu_ glsa_ dckr_pat_ dckr_oat_ pscale_tkn_ pscale_pw_ pcsk_ "
     "sb_secret_ CCIPAT_ CFPAT- rubygems_ hch_ tfp_ fo1_ cfut_ bkua_ wandb_v1_ GR1348941",
     &kDashed, 20},
    {"ghp_ gho_ ghu_ ghs_ ghr_ whsec_ npm_ hf_ gsk_ r8_ shpat_ shpss_ shpca_ shppa_ dop_v1_ "
     "doo_v1_ dor_v1_ lin_api_ ntn_ secret_ sbp_ nfp_ rnd_ sqp_ squ_ sqa_ napi_ vcp_ csk- AKCp "
     "cmVmdGtu LTAI",
     &kAlnum, 20},
    {"glpat- gldt- glrt- glptt- glcbt- gloas- glagent- ya29. hvs. hvb. hvr. dp.pt. dp.st. dp.sa. "
     "dp.ct. dt0c01. sk.eyJ HRKU- 1//0",
     &kTerm, 20},
    {"xoxa- xoxb- xoxc- xoxd- xoxe- xoxp- xoxr- xoxs- xapp- xoxe.xox", &kTerm, 10},
    {"ATATT3 ATCTT3 ATBB sntrys_ glc_ ops_eyJ fm2_ ABSK IQoJb3JpZ2lu FwoGZXIvYXdz", &kBase64, 28},
    {"AKIA ASIA ABIA ACCA AGE-SECRET-KEY-1", &kCapitals, 16},
    {"dapi key- SK pul- fc-", &kHex, 32},
    {"SG. sl. v1.0-", &kTerm, 40},
    {"EAA AAAAAAAAAAAAAAAAAAAAA", &kAlnum, 60},
    {"pat-na1- pat-eu1-", &kDashed, 30},
    {"PRIVATE+KEY+ LS0tLS1CRUdJTiBSU0EgUFJJVkFURS LS0tLS1CRUdJTiBQUklWQVRF", &kDottedBase64, 30},
});

// A service's own name, one of these, and random characters: "acme_live_...".
constexpr Text kKeyKinds = "live test prod secret sk pat token key apikey api";

// For each pair of first letters, the rows of kShapes that are worth trying.
constexpr size_t slot_of(Text text) { return (text[0] & 31) << 5 | (text[1] & 31); }
constexpr auto kShapeRows = [] {
  std::array<unsigned short, 1024> rows{};
  for (size_t row = 0; row < kShapes.size(); ++row) {
    for (Text list = kShapes[row].prefixes; !list.empty();)
      rows[slot_of(take_piece(list, ' '))] |= 1U << row;
  }
  return rows;
}();

bool is_made_by_machine(Text body) {
  return !is_stand_in(body) && !is_wordy(body) &&
         (is_random(body) || !has_any(body, Chars("_.-")) || kDigit(first_of(body)));
}

// Each of these gives the token that `text` starts with, or nothing.
Text prefixed_token(Text text) {
  for (size_t row = 0; row < kShapes.size(); ++row) {
    if ((kShapeRows[slot_of(text)] >> row & 1) == 0) continue;
    const Shape& shape = kShapes[row];
    for (Text list = shape.prefixes; !list.empty();) {
      const Text prefix = take_piece(list, ' ');
      if (!text.starts_with(prefix)) continue;
      const Text body = leading(text.substr(prefix.size(), kGlanceBytes), *shape.body);
      if (body.size() < shape.shortest_body || !is_made_by_machine(body)) continue;
      return text.substr(0, prefix.size() + leading(drop(text, prefix.size()), *shape.body).size());
    }
  }
  return {};
}

Text web_token(Text text) {
  if (!text.starts_with("eyJ")) return {};
  Text parts = leading(text.substr(0, 4 * kGlanceBytes), kTerm);
  if (take_piece(parts, '.').size() < 11 || take_piece(parts, '.').size() < 8) return {};
  return leading(text, kTerm);
}

Text branded_token(Text word) {
  const Text body = trailing(word, kAlnum);
  Text brand = word.substr(0, word.size() - body.size());
  if (body.size() < 16 || !brand.ends_with('_')) return {};
  brand.remove_suffix(1);
  const Text kind = trailing(brand, kAlnum);
  if (brand.size() >= 20 || is_listed(up_to(brand, "_"), "pk cs phc cache")) return {};
  if (kind.size() < brand.size() && is_listed(kind, kKeyKinds))
    return is_random(body) ? word : Text();
  // Ids have such prefixes too, but are shorter.
  const bool is_long = body.size() >= 32 || (word.starts_with("re_") && word.size() >= 32);
  return is_long && is_key_like(body) ? word : Text();
}

// Those whose mark is in the middle or at the end.
Text marked_token(Text word) {
  if (word.size() < 35) return {};
  Text rest = word;
  const Text first = take_piece(rest, '.');
  const Text second = take_piece(rest, '.');
  const bool is_discord = is_in(word[0], "MNO") && first.size() >= 23 && first.size() <= 28 &&
                          second.size() == 6 && rest.size() >= 27;
  const bool is_airtable = word.starts_with("pat") && first.size() == 17 && second.size() == 64;
  const bool is_mailchimp = leading(word, kHex).size() == 32 && word.substr(32).starts_with("-us");
  return (is_discord || is_airtable || is_mailchimp || second == "atlasv1") && is_random(word)
             ? word
             : Text();
}

Text telegram_token(const Term& term) {
  if (!term.after.starts_with(":AA")) return {};
  const Text bot = trailing(term.word, kDigit);
  const Text body = leading(term.after.substr(1), kDashed);
  return bot.size() >= 8 && body.size() >= 30 ? Text(bot.data(), bot.size() + 1 + body.size())
                                              : Text();
}

Text azure_secret(const Term& term) {
  if (!term.after.starts_with('~') || term.word.size() != 5 || !term.word.ends_with('Q')) return {};
  const Text secret = leading(term.onward().substr(0, kGlanceBytes), kDottedBase64);
  return secret.size() >= 34 ? secret : Text();
}

}  // namespace

void find_token(const Term& term, Findings& found) {
  constexpr size_t kShortestToken = 15;
  const Text text = term.onward();
  if (text.size() < kShortestToken) return;
  // It may follow an escape, such as \n or %3D, or be the end of a longer name.
  const char before = last_of(term.before);
  const size_t escape = before == '%' ? 2 : before == '\\' ? 1 : 0;
  for (size_t at = 0; at < term.word.size() && at + kShortestToken <= text.size(); ++at) {
    if (at > 0 && at != escape && kAlnum(text[at - 1])) continue;
    Text token = prefixed_token(text.substr(at));
    if (token.empty()) token = web_token(text.substr(at));
    found.add(skip_back(token, Chars(".")));
    at += token.size();
  }
  found.add(azure_secret(term));
  found.add(telegram_token(term));
  if (term.word.size() < kShortestToken) return;
  const Text word = skip_back(term.word, Chars("."));
  found.add(branded_token(word));
  found.add(marked_token(word));
}

void find_private_key(const Term& term, Findings& found) {
  constexpr Text kBegin = "-----BEGIN";
  if (!term.word.ends_with(kBegin)) return;
  const Text label = leading(term.after, Chars("A-Z0-9 "));
  if (!contains(label, "PRIVATE KEY")) return;
  const Text block = term.onward().substr(term.word.size() - kBegin.size());
  const Text body = skip(term.after.substr(label.size()), Chars("-"));
  // A mention of the first line has no key after it.
  Text start = skip(body.substr(0, kGlanceBytes), Chars(" \t\r\n\"'+,#>"));
  while (take(start, "\\n") || take(start, "\\r")) start = skip(start, Chars(" \t\r\n\"'+,"));
  const Text line = leading(start, kBase64);
  const bool is_prose = is_wordy(line) && !is_in(char_at(start, line.size()), "\r\n\\");
  if ((line.size() < 4 || is_prose || line.starts_with('-')) &&
      !starts_with_listed(start, "proc-type version: comment: mii"))
    return;
  const size_t end = block.find("-----END ");
  const size_t dashes = end == Text::npos ? end : block.find("-----", end + 5);
  found.add(dashes == Text::npos ? block : block.substr(0, dashes + 5));
}

}  // namespace rollcall::redaction
