#include "projections/state.h"

namespace rollcall {

void State::apply(const Event& event) {
  registry.apply(event);
  request_ids.apply(event);
  for_each_member(*this, [&](const char*, auto& part) {
    if constexpr (requires { part.apply(event); }) part.apply(event);
  });
  last = event.seq;
  last_time = event.time;
  stopped = event.is<events::LogStopped>();
}

// A line for the small parts, a line of request ids, then the registry's lines.
std::string State::save() const {
  return encode(*this) + '\n' + request_ids.save() + '\n' + registry.save();
}

State State::load(std::string_view saved) {
  const size_t first = saved.find('\n');
  const size_t second = saved.find('\n', first + 1);
  auto state = decode<State>(saved.substr(0, first));
  state.request_ids = RequestIds::load(saved.substr(first + 1, second - first - 1));
  state.registry = Registry::load(saved.substr(second + 1));
  return state;
}

}  // namespace rollcall
