#pragma once

#include <memory>
#include <string_view>

#include "net/http/message.h"

namespace rollcall::http {

// Reads one request after another into an Incoming, within the limits.
class RequestParser {
 public:
  explicit RequestParser(Incoming& request);
  ~RequestParser();

  void begin();
  // How many of the bytes it took. It stops after the header, so that guards run before any body
  // is read, and takes nothing if it needs more to go on.
  Result<size_t> feed(std::string_view bytes);

  bool has_header() const;
  bool is_done() const;
  bool keep_alive() const;

 private:
  class Beast;
  struct Slot;

  Incoming& request_;
  std::unique_ptr<Slot> slot_;
};

}  // namespace rollcall::http
