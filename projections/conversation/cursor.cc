#include "projections/conversation/cursor.h"

namespace rollcall::conversation {

std::string Cursor::text() const {
  const Position at = next.value_or(Position());
  std::string text = fmt::format("{:d},{},{},{:d},{:d}", next.has_value(), at.passage, at.step,
                                 lacks_subagents, truncated);
  for (const Seq size : sizes) text += fmt::format(",{}", size.value);
  return text;
}

Result<Cursor> Cursor::parse(std::string_view text) {
  constexpr size_t kBeforeSizes = 5;
  const auto numbers = decode<std::vector<uint64_t>>(fmt::format("[{}]", text));
  if (numbers.size() <= kBeforeSizes)
    return invalid("'cursor' must be that of an earlier reply").with("field", "cursor");
  Cursor cursor{std::nullopt, numbers[3] != 0, numbers[4] != 0, {}};
  if (numbers[0] != 0) cursor.next = Position{numbers[1], numbers[2]};
  for (size_t i = kBeforeSizes; i < numbers.size(); ++i) cursor.sizes.push_back({numbers[i]});
  return cursor;
}

}  // namespace rollcall::conversation
