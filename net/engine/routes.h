// Which handler serves each operation. Parts add their own. For the state's thread.
#pragma once

#include <unordered_map>

#include "net/engine/call.h"
#include "net/engine/committer.h"

namespace rollcall {

class Routes {
 public:
  using Handler = std::function<Status(Call&)>;

  explicit Routes(const Committer& committer) : committer_(committer) {}

  // Serves it with `handle(parts..., request, call)`.
  template <class Request, class Handle, class... Parts>
  void provide(const Declared<Request>& operation, Handle handle, Parts&... parts) {
    serve_unread(operation, [handle, &parts...](Call& call) -> Status {
      Request request;
      call.blanks = TRY(read_request(call.operation.arguments, call.args, call.now, &request));
      return std::invoke(handle, parts..., std::move(request), call);
    });
  }
  // For an operation that takes no arguments.
  void serve(const Operation& operation, Handler handler);
  // For a handler that reads the arguments itself.
  void serve_unread(const Operation& operation, Handler handler);

  // `operation` is one of `operations()`.
  void call(const Operation& operation, Arguments args, const Caller& caller, Respond respond);

  // From now on every call is refused.
  void close() { is_closed_ = true; }
  bool is_closed() const { return is_closed_; }

 private:
  const Committer& committer_;
  std::unordered_map<const Operation*, Handler> handlers_;
  bool is_closed_ = false;
};

}  // namespace rollcall
