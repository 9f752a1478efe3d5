#include "net/http/dashboard_files.h"

namespace rollcall::http {
namespace {

struct DashboardFile {
  std::string_view path;
  std::string_view content;
};

constexpr DashboardFile kDashboardFiles[] = {
#include "dashboard_table.inc"
};

// Trusted types make the browser itself refuse to parse a string as markup.
constexpr std::string_view kDashboardHeaders =
    "Content-Security-Policy: default-src 'none'; script-src 'self'; style-src 'self'; "
    "img-src 'self'; connect-src 'self'; base-uri 'none'; form-action 'none'; "
    "frame-ancestors 'none'; require-trusted-types-for 'script'\r\n"
    "Referrer-Policy: no-referrer\r\n";

std::string_view media_type_of(std::string_view path) {
  if (path.ends_with(".js")) return "text/javascript; charset=utf-8";
  if (path.ends_with(".css")) return "text/css; charset=utf-8";
  if (path.ends_with(".svg")) return "image/svg+xml";
  return "text/html; charset=utf-8";
}

}  // namespace

bool is_dashboard_path(std::string_view path) {
  return path == "/" || path.starts_with("/dashboard/");
}

Outgoing serve_dashboard(std::string_view path) {
  if (path == "/") path = "/dashboard/index.html";
  for (const DashboardFile& file : kDashboardFiles) {
    if (file.path != path) continue;
    return {.media_type = media_type_of(path),
            .body = std::string(file.content),
            .headers = std::string(kDashboardHeaders)};
  }
  return Outgoing::refusal(fail(Code::kNotFound, "The dashboard has no such file; its page is /"));
}

}  // namespace rollcall::http
