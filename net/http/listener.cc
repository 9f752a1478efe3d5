#include "net/http/listener.h"

#include <array>

#include <fcntl.h>
#include <netdb.h>
#include <netinet/tcp.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>

#include "core/base/loopback.h"
#include "core/base/text.h"

namespace rollcall::http {
namespace {

Result<Descriptor> listen_at(const sockaddr* address, socklen_t length, std::string_view name) {
  Descriptor listener(socket(address->sa_family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0));
  if (address->sa_family != AF_UNIX) {
    const int on = 1;
    setsockopt(listener.get(), SOL_SOCKET, SO_REUSEADDR, &on, sizeof on);
    setsockopt(listener.get(), IPPROTO_TCP, TCP_NODELAY, &on,
               sizeof on);  // Connections inherit it.
  }
  if (bind(listener.get(), address, length) != 0 || listen(listener.get(), SOMAXCONN) != 0) {
    return system_failure(fmt::format("listen on {}", name));
  }
  return listener;
}

}  // namespace

Result<TcpListener> listen_on_loopback(const std::string& address) {
  if (address.empty()) {
    Result<TcpListener> usual = listen_on_loopback("127.0.0.1:7655");
    return usual ? std::move(usual) : listen_on_loopback("127.0.0.1:0");
  }
  const std::optional<HostAndPort> parts = split_authority(address);
  if (!parts || !parts->port) return invalid("'listen' must be HOST:PORT, such as 127.0.0.1:7655");
  if (!is_loopback(parts->host)) {
    return invalid(
        "'listen' must be a loopback address, such as 127.0.0.1:7655; from elsewhere, use ssh -L");
  }
  const std::string host(ascii_lower(parts->host) == "localhost" ? "127.0.0.1" : parts->host);
  const addrinfo hints{.ai_flags = AI_NUMERICHOST | AI_NUMERICSERV, .ai_socktype = SOCK_STREAM};
  addrinfo* found = nullptr;
  if (getaddrinfo(host.c_str(), std::to_string(*parts->port).c_str(), &hints, &found) != 0) {
    return invalid("'listen' is not an address that this machine can use");
  }
  const std::unique_ptr<addrinfo, decltype(&freeaddrinfo)> owner(found, &freeaddrinfo);
  Descriptor listener = TRY(listen_at(found->ai_addr, found->ai_addrlen, address));

  std::array<char, NI_MAXSERV> port{};
  getsockname(listener.get(), found->ai_addr, &found->ai_addrlen);
  getnameinfo(found->ai_addr, found->ai_addrlen, nullptr, 0, port.data(), port.size(),
              NI_NUMERICSERV);
  return TcpListener{std::move(listener),
                     (found->ai_family == AF_INET6 ? "[" + host + "]" : host) + ":" + port.data()};
}

Result<Descriptor> listen_at_path(const Path& socket) {
  const SocketName name(socket);
  sockaddr_un address{.sun_family = AF_UNIX};
  name.text().copy(address.sun_path, sizeof address.sun_path - 1);
  remove_quietly(socket);  // Left by a daemon that was killed.
  return listen_at(reinterpret_cast<sockaddr*>(&address), sizeof address, socket.string());
}

Result<Descriptor> listen_for_guests(const Home& home) {
  const Path socket = home.guest_socket();
  mkdir(socket.parent_path().c_str(), 0755);
  Descriptor listener = TRY(listen_at_path(socket));
  // A sandbox that can write to the folder could have put a link there by now.
  if (chmod(socket.parent_path().c_str(), 0755) != 0 ||
      fchmodat(AT_FDCWD, socket.c_str(), 0666, AT_SYMLINK_NOFOLLOW) != 0)
    return system_failure("open " + socket.string() + " to guests");
  return listener;
}

}  // namespace rollcall::http
