#pragma once

#include <stop_token>

#include "net/api/operation.h"

namespace rollcall {

// Takes the reply's body. Called exactly once, on the state's thread, and perhaps at once.
using Respond = std::function<void(Result<std::string>)>;

class SandboxCaller;

struct Caller {
  std::optional<int64_t> pid;      // Known for callers on the Unix socket.
  std::optional<Process> process;  // For a spooled report: its process, as its hook saw it.
  bool is_in_other_pid_namespace = false;
  std::shared_ptr<SandboxCaller> sandbox;  // If it is in one that could be told. A guest always is.
  bool is_guest = false;
  bool wants_minimal_reply = false;
  std::stop_token left;  // Stopped once nobody is there to read the reply.
};

// One call of an operation. A handler that returns no error must see to it that it gets its reply.
struct Call {
  const Operation& operation;
  Arguments args;  // Its body lasts only until the handler returns.
  Caller caller;
  Timestamp now;
  Respond respond;
  GivenBlanks blanks;  // Once its request has been read.

  Status answer(std::string body) const {
    respond(std::move(body));
    return ok();
  }
};

}  // namespace rollcall
