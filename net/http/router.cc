#include "net/http/router.h"

#include <boost/url/pct_string_view.hpp>

#include "core/base/text.h"
#include "net/engine/sandbox_caller.h"
#include "net/http/dashboard_files.h"
#include "net/http/mcp_endpoint.h"

namespace rollcall::http {
namespace {

constexpr std::string_view kMcpPath = "/mcp";

Result<std::string> decode(std::string_view encoded) {
  const auto checked = boost::urls::make_pct_string_view({encoded.data(), encoded.size()});
  if (!checked)
    return invalid("The URL has a % that is not followed by two hex digits; write it as %25");
  boost::urls::encoding_opts options;
  options.space_as_plus = true;
  return checked->decode(options);
}

Status add_argument(Json& args, const std::string& name, Json value) {
  if (args.contains(name)) return repeated_field(name);
  args[name] = std::move(value);
  return ok();
}

// From the query string and the path.
Result<Json> arguments_in_url(const Incoming& request, const Route& route) {
  Json args;
  const std::string_view query = std::string_view(request.target).substr(request.path().size());
  for (const std::string& pair : split(query.substr(query.empty() ? 0 : 1), '&')) {
    const size_t equals = pair.find('=');
    // A bare name, as in ?active_only, is a switch.
    Json value =
        equals == std::string::npos ? Json(true) : Json(TRY(decode(pair.substr(equals + 1))));
    TRY(add_argument(args, TRY(decode(pair.substr(0, equals))), std::move(value)));
  }
  if (!route.id.empty()) TRY(add_argument(args, "instance_id", TRY(decode(route.id))));
  return args;
}

Result<Router::Admission> admit_guest(const Incoming& request) {
  const Result<Route> route = find_route(request.method, request.path());
  if (!route || !codec::is_listed("report get_brief", route.value().operation->name))
    return closed_to_guests();
  return Router::Admission{Access::kWrite, route.value()};
}

}  // namespace

Result<Router::Admission> Router::admit(const Incoming& request, const Caller& caller) const {
  if (caller.is_guest) return admit_guest(request);
  const Access clearance =
      caller.pid ? Access::kSocketOnly : TRY(clearance_on_tcp(request, tokens_));
  const std::string_view method =
      request.method == "HEAD" ? "GET" : std::string_view(request.method);
  if (request.path() == kMcpPath) {
    TRY(permit(clearance, Access::kRead));
    if (method == "POST") return Admission{clearance};
    return fail(Code::kMethodNotAllowed, "MCP is served without sessions or streams: use POST")
        .with("allow", "POST");
  }
  if (is_dashboard_path(request.path())) {
    if (method == "GET") return Admission{clearance};
    return fail(Code::kMethodNotAllowed, "The dashboard is only read: use GET")
        .with("allow", "GET");
  }
  Result<Route> route = find_route(method, request.path());
  // MCP clients look for OAuth metadata there, and would take a 401 for an invitation.
  if (!route && !request.path().starts_with("/.well-known/")) TRY(permit(clearance, Access::kRead));
  TRY(permit(clearance, TRY(route).operation->access));
  return Admission{clearance, route.value()};
}

void Router::handle(const Incoming& request, const Admission& admission, const Caller& caller,
                    const Reply& reply) {
  if (is_dashboard_path(request.path())) return reply(serve_dashboard(request.path()));
  const Operation* operation = admission.route.operation;
  if (!operation) return serve_mcp(service_.routes, request, admission.clearance, caller, reply);
  Result<Json> args = arguments_in_url(request, admission.route);
  if (!args) return reply(Outgoing::refusal(args.error()));
  if (operation->media_type == kLinesType)
    return reply(open_replay(request, std::move(args).value()));
  Caller asking = caller;
  asking.wants_minimal_reply = request.wants_minimal_reply;
  service_.routes.call(
      *operation, {request.body, std::move(args).value()}, asking,
      [operation, &reply](Result<std::string> body) {
        reply(body ? Outgoing{operation->status, operation->media_type, std::move(body).value()}
                   : Outgoing::refusal(body.error()));
      });
}

Outgoing Router::open_replay(const Incoming& request, Json args) {
  const bool live = request.wants_event_stream;
  if (live && !request.last_event_id.empty()) {
    if (!parse_count(request.last_event_id)) {
      return Outgoing::refusal(
          invalid("Last-Event-ID must be an event's seq").with("field", "Last-Event-ID"));
    }
    args["after"] = request.last_event_id;
  }
  auto replay = service_.open_replay({request.body, std::move(args)}, live);
  if (!replay) return Outgoing::refusal(replay.error());
  return {.media_type = live ? "text/event-stream" : kLinesType,
          .replay = std::move(replay).value()};
}

}  // namespace rollcall::http
