#pragma once

#include <string>
#include <string_view>

namespace rollcall {

// Prints events as they come, keeping none.
class EventPrinter {
 public:
  enum class Format { kTimeline, kJson, kCsv };

  explicit EventPrinter(Format format);

  void print(std::string_view line);
  size_t count() const { return count_; }

 private:
  void print_timeline(std::string_view line);

  const Format format_;
  size_t count_ = 0;
  size_t id_width_ = 14;
  std::string day_;
};

// Quoted as RFC 4180 asks, with an apostrophe in front if a spreadsheet would run it as a formula.
std::string csv_cell(std::string_view text);

}  // namespace rollcall
