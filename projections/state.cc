#include "projections/state.h"

namespace rollcall {

void State::apply(const EventLine& event) {
  registry.apply(event);
  request_ids.apply(event);
  counters.apply(event);
  last = event.seq;
  last_time = event.time;
  stopped = event.type == events::kLogStopped;
}

// A line for the small parts, a line of request ids, then the registry's lines.
std::string State::save() const {
  const Json small = {{"last", last.value},
                      {"last_time", format_time(last_time)},
                      {"stopped", stopped},
                      {"counters", counters.save()}};
  return dump(small) + '\n' + request_ids.save() + '\n' + registry.save();
}

State State::load(std::string_view saved) {
  const size_t first = saved.find('\n');
  const size_t second = saved.find('\n', first + 1);
  const Json small = parse_stored(saved.substr(0, first));
  return {Registry::load(saved.substr(second + 1)),
          RequestIds::load(saved.substr(first + 1, second - first - 1)),
          Counters::load(small.at("counters")),
          {small.at("last")},
          *read_time(text_at(small, "last_time")),
          flag_at(small, "stopped")};
}

}  // namespace rollcall
