#include "net/http/mcp_endpoint.h"

#include <algorithm>

namespace rollcall::http {
namespace {

// Makes the calls one after another, then replies.
void work_through(Routes& routes, const std::shared_ptr<mcp::Delivery>& delivery,
                  const Caller& caller, const Router::Reply& reply) {
  const auto next = std::ranges::find_if(delivery->messages, [](const mcp::Message& message) {
    return message.call && message.reply.is_null();
  });
  if (next == delivery->messages.end()) {
    std::string body = delivery->response();
    const int status = delivery->is_batch ? 200 : delivery->messages[0].http_status;
    return reply({.status = body.empty() ? 202 : status, .body = std::move(body)});
  }
  routes.call(*next->call->operation, {.others = next->call->arguments}, caller,
              [&routes, delivery, next, caller, &reply](const Result<std::string>& outcome) {
                next->reply = mcp::answer(*next->call, outcome);
                work_through(routes, delivery, caller, reply);
              });
}

}  // namespace

void serve_mcp(Routes& routes, const Incoming& request, Access clearance, const Caller& caller,
               const Router::Reply& reply) {
  const auto delivery = std::make_shared<mcp::Delivery>(mcp::receive(request.body, request.mcp));
  for (const mcp::Message& message : delivery->messages) {
    const Status permitted =
        permit(clearance, message.call ? message.call->operation->access : Access::kRead);
    if (!permitted) return reply(Outgoing::refusal(permitted.error()));
  }
  work_through(routes, delivery, caller, reply);
}

}  // namespace rollcall::http
