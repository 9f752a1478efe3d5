#include "net/engine/routes.h"

namespace rollcall {

void Routes::serve(const Operation& operation, Handler handler) {
  serve_unread(operation, [handler = std::move(handler)](Call& call) -> Status {
    TRY(read_request({}, call.args, call.now, nullptr));
    return handler(call);
  });
}

void Routes::serve_unread(const Operation& operation, Handler handler) {
  handlers_[&operation_named(operation.name)] = std::move(handler);
}

void Routes::call(const Operation& operation, Arguments args, const Caller& caller,
                  Respond respond) {
  if (is_closed_) return respond(stopping());
  Call call{operation, std::move(args), caller, committer_.now(), std::move(respond)};
  if (Status taken = handlers_.at(&operation)(call); !taken) call.respond(std::move(taken).error());
}

}  // namespace rollcall
