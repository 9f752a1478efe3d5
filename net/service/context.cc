#include "net/service/context.h"

namespace rollcall {

Context::Context(Home home, Config config, Surroundings surroundings,
                 std::shared_ptr<Ledger> ledger, SigningKey key)
    : home(std::move(home)),
      config(std::move(config)),
      surroundings(std::move(surroundings)),
      ledger(std::move(ledger)),
      key(std::move(key)),
      committer(*this->ledger, this->home.root(), this->surroundings.clock,
                this->surroundings.post),
      world{this->config.host_name,
            {},
            this->surroundings.entropy,
            [this](const InstanceId& id) { return this->ledger->log().mentions(id); },
            this->surroundings.liveness},
      reader("reader", Worker::Priority::kLow, this->surroundings.post),
      chores("chores", Worker::Priority::kLow, this->surroundings.post) {
  committer.on_synced = [this] {
    for (const Task& task : on_growth) task();
  };
}

Result<std::shared_ptr<Ledger>> Context::ledger_for(const Json&) const { return ledger; }

std::vector<std::shared_ptr<Ledger>> Context::histories_of(const InstanceId&) const {
  return {ledger};
}

}  // namespace rollcall
