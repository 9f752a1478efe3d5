// Declared fields, and the one check that requests and settings both go through.
#pragma once

#include <cstdint>
#include <functional>
#include <limits>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/base/time.h"
#include "core/json/json.h"
#include "core/json/slot.h"

namespace rollcall {

enum class Kind {
  kText,      // Trimmed. Empty counts as absent.
  kVerbatim,  // Text kept as it is, even when empty.
  kWord,      // Like kText, but a whole number will do too.
  kChoice,    // One of `choices`, in any letter case.
  kInteger,   // From `min` to `max`.
  kPercent,   // From 0 to 100; a fraction is rounded.
  kBoolean,
  kTime,      // Any spelling that parse_time reads; comes out as RFC 3339.
  kDuration,  // Comes out in milliseconds, at least `min`.
  kTexts,     // A list of texts.
  kData,      // Any object that fits in an event.
  kRecord,    // An object of `fields`.
  kRecords,   // A list of such objects.
};

inline constexpr size_t kMaxListItems = 100;

struct Field {
  std::string_view name;
  Kind kind = Kind::kText;
  std::string_view description;
  bool required = false;
  size_t max_chars = 4096;
  int64_t min = 0;
  int64_t max = std::numeric_limits<int64_t>::max();
  std::vector<std::string_view> choices;
  std::vector<Field> fields;
  size_t max_items = kMaxListItems;
  bool for_models = true;  // Whether MCP tools show it.
  bool blank_is_absent = true;
  // Of a request's own field: where its value is in the request. Some are for the edge alone.
  std::function<Slot(void* request)> slot_in;

  Field needed() const;
};

// A request as it came. Its fields are those of both parts together.
struct Arguments {
  std::string_view body;  // A JSON object, or blank.
  Json others;            // From a URL, or a tool call. An object, or null.
};

// The fields that were given as false, empty or their first choice. A struct cannot tell those from
// absent ones, and a request's hash must.
using GivenBlanks = std::vector<const Field*>;

// Checks the arguments as check_fields does, and puts them straight into the request.
Result<GivenBlanks> read_request(std::span<const Field> fields, const Arguments& arguments,
                                 Timestamp now, void* request);
// The request's fields as a JSON object, but for those that are `left_out`.
void write_request(std::string& out, std::span<const Field> fields, void* request,
                   const GivenBlanks& blanks, KeyOrder order,
                   std::initializer_list<std::string_view> left_out = {});

// Gives the object with each value in its declared type and normal form, or an error that names
// the field. Values sent as strings are read by their type, and null means absent. A time without
// a zone is in the zone that the field `tz` names, if any.
Result<Json> check_fields(std::span<const Field> fields, const Json& object, Timestamp now);

// Says which of a list's items is refused: from 1 in words, and from 0 as the detail "index".
Error about_item(Error error, size_t index);

// The same rules as JSON Schema.
Json schema_of(const Field& field);
Json schema_of(std::span<const Field> fields);

}  // namespace rollcall
