// Secrets before a URL's host, and in its path. Those in its query are found by their names.
#include "core/redaction/finders.h"
#include "core/redaction/values.h"

namespace rollcall::redaction {
namespace {

// Whoever knows the rest of such a URL can post to it.
struct Webhook {
  Text hosts;
  Text paths;
};

constexpr auto kWebhooks = std::to_array<Webhook>({
    {"hooks.slack.com", "/services/ /workflows/ /triggers/"},
    {"discord.com discordapp.com", "/api/webhooks/"},
    {"webhook.office.com outlook.office.com", "/webhookb2/ /webhook/"},
    {"hooks.zapier.com", "/hooks/catch/"},
    {"maker.ifttt.com", "/trigger/ /use/"},
    {"open.feishu.cn open.larksuite.com", "/open-apis/bot/v2/hook/"},
    {"api.netlify.com", "/build_hooks/"},
    {"api.vercel.com", "/v1/integrations/deploy/"},
    {"events.pagerduty.com", "/integration/"},
    {"hc-ping.com make.com", "/"},
    {"infura.io alchemy.com", "/v2/ /v3/ /ws/v3/"},
});

void find_webhook(const Term& term, Findings& found) {
  static constexpr Chars kPathChar("A-Za-z0-9_/@-");
  for (const Webhook& hook : kWebhooks) {
    if (!ends_with_listed(term.word, hook.hosts)) continue;
    Text rest = term.after;
    if (!any_listed(hook.paths, [&](Text path) { return take(rest, path); })) continue;
    const Text path = leading(rest.substr(0, 2 * kGlanceBytes), kPathChar);
    if (path.size() >= 12 && !is_wordy(path) && !is_stand_in(trailing(path, kAlnum)))
      found.add(path);
  }
}

// What stands before the "@". A password may hold "@", and "/" too unless it reads as a port.
Text user_info(Text rest) {
  const Text url = up_to(rest.substr(0, 8 * kGlanceBytes), " \t\r\n\"'`");
  const Text authority = up_to(url, "/");
  if (const size_t end = authority.rfind('@'); end != Text::npos) {
    const bool has_host = has_any(authority.substr(end), Chars(".:")) || contains(url, "/@");
    return url.substr(0, has_host ? end : std::max(end + 1, up_to(url, "?").rfind('@') + 1) - 1);
  }
  const size_t colon = authority.find(':');
  if (colon == Text::npos || authority.starts_with('[') || contains(authority, "$")) return {};
  const Text port = up_to(authority.substr(colon + 1), "?#,");
  const size_t end = url.find('@');
  return is_all(port, kDigit) || end == Text::npos ? Text() : url.substr(0, end);
}

void find_in_user_info(Text info, Findings& found) {
  const Text user = take_piece(info, ':');
  const bool has_password = !is_stand_in(info) && info != "x-oauth-basic";
  if (!has_password && user.size() >= 20 && is_random(user)) found.add(user);
  if (has_password) found.add(info);
}

// Go's "user:password@tcp(host)", and Oracle's "thin:user/password@host".
void find_in_data_source(const Term& term, Findings& found) {
  const bool is_oracle = term.before.ends_with(":thin:");
  if (!term.after.starts_with(is_oracle ? '/' : ':')) return;
  const Text rest = up_to(term.after.substr(1, kGlanceBytes / 2), " \n\"'");
  const size_t end = is_oracle ? rest.rfind('@') : rest.find("@tcp(");
  if (end != Text::npos && !is_stand_in(rest.substr(0, end))) found.add(rest.substr(0, end));
}

// A line of .pgpass: host:5432:database:user:password
void find_in_pgpass(const Term& term, Findings& found) {
  Text rest = term.after.substr(0, kGlanceBytes);
  if (!take(rest, ":5432:")) return;
  rest = up_to(rest, " \r\n\"'");
  take_piece(rest, ':');
  take_piece(rest, ':');
  if (!is_stand_in(rest)) found.add(rest);
}

}  // namespace

void find_in_url(const Term& term, Findings& found) {
  if (!is_in(first_of(term.after), ":/")) return;
  if (term.after.starts_with("://")) {
    if (const Text info = user_info(term.after.substr(3)); !info.empty())
      find_in_user_info(info, found);
    return;
  }
  if (term.after.starts_with('/') && contains(term.word, ".")) find_webhook(term, found);
  find_in_data_source(term, found);
  find_in_pgpass(term, found);
}

}  // namespace rollcall::redaction
