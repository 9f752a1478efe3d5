#include "core/audit/withheld.h"

#include "core/audit/line_chain.h"

namespace rollcall {

std::optional<WithheldLine> WithheldLine::parse(std::string_view line) {
  const Json object = parse_stored(line);
  const std::optional<Timestamp> time = read_time(text_at(object, "time"));
  const auto leaf = to_hash(from_base64(text_at(at(object, "withheld"), "leaf")).value_or(""));
  if (!time || !leaf) return std::nullopt;
  const WithheldLine withheld{json_as<Seq>(at(object, "seq")), *time, *leaf};
  return withheld.to_line() == line ? std::optional(withheld) : std::nullopt;
}

std::string WithheldLine::to_line() const {
  return fmt::format(R"({{"seq":{},"time":"{}","withheld":{{"leaf":"{}"}}}})", seq.value,
                     format_time(time), to_base64(view(leaf)));
}

bool is_withheld(const EventLine& event, const ShownInstances& shown) {
  return !shown.contains(event.instance_id) && !marks_a_gap(event);
}

std::string withheld_line(const EventLine& event, std::string_view line) {
  return WithheldLine{event.seq, event.time, leaf_of(event, line)}.to_line();
}

}  // namespace rollcall
