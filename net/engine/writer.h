// The path of every write: scrub, decide, commit, reply.
#pragma once

#include "net/engine/call.h"
#include "net/engine/committer.h"
#include "net/engine/dependencies.h"
#include "net/engine/hosts.h"
#include "net/engine/presence.h"

namespace rollcall {

struct Written {
  InstanceId subject;
  Reply reply;
  bool retry = false;  // Its request id was known, so nothing was decided.
};

class Writer {
 public:
  // Runs once whatever the outcome rests on is synced.
  using Then = std::function<void(Result<Written>)>;

  Writer(Committer& committer, const Hosts& hosts, const Dependencies& dependencies);

  // Decides and commits, unless the request id shows this to be a retry.
  void perform(const Operation& operation, Json args, const Caller& caller, const Decide& decide,
               Then then);
  // Its two halves. The first is for any thread, and gives the request's id and hash.
  Commit scrub(const Operation& operation, Json& args) const;
  void commit_once(Commit named, const std::function<Result<Decision>()>& decide, Then then);
  // The handler of an operation that needs nothing but its `decide`.
  Status handle(Call& call);
  // For rollcall's own requests, which are decided against committer.ahead() and world().
  void commit(Result<Decision> decision, Then then, Commit commit = {});
  const World& world();
  // The instance's fields, and then the reply's own.
  std::string reply_to(const Written& written) const;

  Committer& committer;
  const Ledger& ledger;
  const Config& config;
  const Redactor redactor = config.redactor().value();
  Presence presence;

 private:
  Then noting_address(Address address, Then then);

  const Clock& clock_;
  World world_;
};

}  // namespace rollcall
