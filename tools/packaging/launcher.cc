// bin/rollcall and bin/rollcalld of the archive. It is linked statically, and runs the real program
// with the loader and the libraries that the archive carries, so that it needs none of the
// system's.
#include <array>
#include <climits>
#include <cstdio>
#include <cstdlib>
#include <cstring>

#include <sys/auxv.h>
#include <unistd.h>

namespace {

using PathText = std::array<char, PATH_MAX + 64>;

PathText path_in(const PathText& top, const char* rest) {
  PathText path{};
  if (std::snprintf(path.data(), path.size(), "%s/%s", top.data(), rest) < 0) std::abort();
  return path;
}

bool is_readable(const char* path) { return access(path, R_OK) == 0; }

// The system's own come first, since those are kept up to date.
void point_to_time_zones(const PathText& top) {
  if (!is_readable("/usr/share/zoneinfo/UTC"))
    setenv("TZDIR", path_in(top, "share/zoneinfo").data(), 0);
}

void point_to_certificates(const PathText& top) {
  const PathText carried = path_in(top, "share/ca-certificates.crt");
  for (const char* file : {"/etc/ssl/certs/ca-certificates.crt", "/etc/pki/tls/certs/ca-bundle.crt",
                           "/etc/ssl/ca-bundle.pem", "/etc/ssl/cert.pem", carried.data()}) {
    if (is_readable(file)) setenv("SSL_CERT_FILE", file, 0);
  }
}

}  // namespace

int main(int count, char** words) {
  // NOLINTNEXTLINE(performance-no-int-to-ptr): the kernel gives the address as a number.
  char* typed = reinterpret_cast<char*>(getauxval(AT_EXECFN));
  PathText top{};
  if (!realpath(typed, top.data())) {
    std::perror(typed);
    return 127;
  }
  for (int level = 0; level < 2; ++level) {
    if (char* slash = std::strrchr(top.data(), '/')) *slash = '\0';
  }
  point_to_time_zones(top);
  if (std::strcmp(ROLLCALL_PROGRAM, "rollcalld") == 0) point_to_certificates(top);

  // A process is named after the file that it was started from, so the loader has this name too.
  PathText loader = path_in(top, "lib/" ROLLCALL_PROGRAM);
  const PathText program = path_in(top, "libexec/" ROLLCALL_PROGRAM);
  const std::array<const char*, 7> opening = {loader.data(),    "--inhibit-cache", "--library-path",
                                              "$ORIGIN/../lib", "--argv0",         typed,
                                              program.data()};
  auto** line = static_cast<char**>(std::calloc(opening.size() + count + 1, sizeof(char*)));
  if (!line) std::abort();
  std::memcpy(static_cast<void*>(line), static_cast<const void*>(opening.data()), sizeof opening);
  for (int i = 1; i < count; ++i) line[opening.size() + i - 1] = words[i];
  execv(loader.data(), line);
  std::fprintf(stderr, "%s: cannot run %s: %m. Keep the archive's folders together\n",
               ROLLCALL_PROGRAM, loader.data());
  std::free(static_cast<void*>(line));
  return 127;
}
