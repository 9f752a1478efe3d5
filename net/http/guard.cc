#include "net/http/guard.h"

#include "core/base/crypto.h"
#include "core/base/loopback.h"
#include "core/base/text.h"

namespace rollcall::http {
namespace {

bool is_local(std::string_view authority) {
  const std::optional<HostAndPort> parts = split_authority(authority);
  return parts && is_loopback(parts->host);
}

bool is_local_origin(std::string_view origin) {
  const std::string lower = ascii_lower(origin);
  return (lower.starts_with("http://") && is_local(origin.substr(7))) ||
         (lower.starts_with("https://") && is_local(origin.substr(8)));
}

}  // namespace

Result<Access> clearance_on_tcp(const Incoming& request, const Tokens& tokens) {
  if (request.host_count != 1 || !is_local(request.host)) {
    return fail(Code::kForbidden, "The Host header must name localhost or a loopback address, once")
        .with("field", "Host");
  }
  if (request.origin && !is_local_origin(*request.origin)) {
    return fail(Code::kForbidden, "The Origin header must name localhost or a loopback address")
        .with("field", "Origin");
  }
  const std::string_view credentials = request.authorization;
  if (ascii_lower(credentials.substr(0, 7)) != "bearer ") return Access::kOpen;
  const std::string_view token = trim(credentials.substr(7));
  if (same_secret(token, tokens.full)) return Access::kWrite;
  return same_secret(token, tokens.read) ? Access::kRead : Access::kOpen;
}

Status permit(Access clearance, Access needed) {
  if (clearance >= needed) return ok();
  if (clearance == Access::kOpen) {
    return fail(Code::kUnauthorized,
                "Send 'Authorization: Bearer TOKEN', with the content of the file token or "
                "read-token in rollcall's home");
  }
  if (needed == Access::kSocketOnly)
    return fail(Code::kForbidden, "This route is served on the Unix socket only");
  return fail(Code::kForbidden, "The read token cannot write; use the one in the file token");
}

health::Reason check_token_files(const Home& home, const Tokens& tokens) {
  if (read_trimmed(home.token()) != tokens.full || read_trimmed(home.read_token()) != tokens.read)
    return health::Reason::kTokensChanged;
  const bool exposed =
      !is_private(home.root()) && !(is_private(home.token()) && is_private(home.read_token()));
  return exposed ? health::Reason::kTokensExposed : health::Reason::kOk;
}

}  // namespace rollcall::http
