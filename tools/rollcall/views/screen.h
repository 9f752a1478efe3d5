// The whole terminal, for a view that keeps itself up to date.
#pragma once

#include <termios.h>

#include "core/os/spawn.h"

namespace rollcall {

// The terminal's other screen, with no cursor, echo or wrapped lines, for as long as this lives.
class Screen {
 public:
  Screen();
  Screen(const Screen&) = delete;
  ~Screen();

  bool has_keys() const { return has_keys_; }
  // Over the last frame, since clearing first would flicker.
  static void draw(const std::string& frame);

 private:
  termios before_{};
  bool has_keys_;
};

enum class Key { kUp, kDown, kEnter, kQuit };

// Waits until something is typed, if it is `listening`, or a signal comes, or `patience` is up.
std::vector<Key> read_keys(bool listening, Duration patience);

// Lends a command the terminal, and gives the last line that it printed.
std::string run_for_last_line(const Words& command);

}  // namespace rollcall
