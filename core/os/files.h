// Small files and descriptors.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <utility>

#include "core/base/error.h"

namespace rollcall {

using Path = std::filesystem::path;

class Descriptor {
 public:
  explicit Descriptor(int number = -1) : number_(number) {}
  Descriptor(Descriptor&& other) noexcept : number_(other.release()) {}
  Descriptor& operator=(Descriptor other) noexcept {
    std::swap(number_, other.number_);
    return *this;
  }
  ~Descriptor();

  int get() const { return number_; }
  int release() { return std::exchange(number_, -1); }
  explicit operator bool() const { return number_ >= 0; }

 private:
  int number_;
};

// A name for a socket that fits in a sockaddr_un, however long its folder's path is.
class SocketName {
 public:
  explicit SocketName(const Path& socket);
  const std::string& text() const { return text_; }

 private:
  Descriptor folder_;
  std::string text_;
};

// not_found if there is no such file.
Result<std::string> read_file(const Path& path);
// Its content without surrounding space, or empty if it cannot be read.
std::string read_trimmed(const Path& path);
Status write_all(int descriptor, std::string_view bytes);

// Replaces the file in one step, synced, so that a crash leaves the old content or the new.
Status write_file(const Path& path, std::string_view content,
                  std::filesystem::perms mode = std::filesystem::perms(0600));

// Whether the path is that folder or lies in it, going by their names. Both must be normal.
bool lies_within(const Path& path, const Path& folder);
// Unlike their std::filesystem twins, these never throw.
bool is_present(const Path& path);
void remove_quietly(const Path& path);
// False if it exists, and others than its owner have any right to it.
bool is_private(const Path& path);

// The variable's value without surrounding space, or empty.
std::string variable(const char* name);
// The first of the two that is set.
std::string variable(const char* name, const char* other_name);

}  // namespace rollcall
