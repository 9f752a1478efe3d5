#include "core/audit/other_projects.h"

#include "core/audit/line_chain.h"
#include "core/json/codec.h"

namespace rollcall {
namespace {

struct WrittenLeaf {
  std::string leaf;
};
BOOST_DESCRIBE_STRUCT(WrittenLeaf, (), (leaf))

struct WrittenOtherLine {
  Seq seq;
  Timestamp time;
  WrittenLeaf withheld;
};
BOOST_DESCRIBE_STRUCT(WrittenOtherLine, (), (seq, time, withheld))

}  // namespace

std::optional<OtherProjectLine> OtherProjectLine::parse(std::string_view line) {
  const auto written = json_as<WrittenOtherLine>(parse_stored(line));
  const auto leaf = to_hash(from_base64(written.withheld.leaf).value_or(""));
  if (!leaf) return std::nullopt;
  const OtherProjectLine parsed{written.seq, written.time, *leaf};
  return parsed.to_line() == line ? std::optional(parsed) : std::nullopt;
}

std::string OtherProjectLine::to_line() const {
  return fmt::format(R"({{"seq":{},"time":"{}","withheld":{{"leaf":"{}"}}}})", seq.value,
                     format_time(time), to_base64(view(leaf)));
}

bool is_of_other_project(const EventLine& event, const ShownInstances& shown) {
  return !shown.contains(event.instance_id) && !marks_a_gap(event);
}

std::string other_project_line(const EventLine& event, std::string_view line) {
  return OtherProjectLine{event.seq, event.time, leaf_of(event, line)}.to_line();
}

}  // namespace rollcall
