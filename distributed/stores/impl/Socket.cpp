#include <distributed/stores/impl/Socket.h>
#include <netdb.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

#include <memory>
#include <system_error>

namespace c10d::impl {
namespace {

using AddressList = std::unique_ptr<addrinfo, void (*)(addrinfo*)>;

AddressList look_up(const std::string& host, uint16_t port) {
  addrinfo hints{};
  hints.ai_socktype = SOCK_STREAM;
  addrinfo* found = nullptr;
  if (getaddrinfo(host.c_str(), std::to_string(port).c_str(), &hints, &found) != 0) {
    found = nullptr;
    errno = EADDRNOTAVAIL;
  }
  return {found, freeaddrinfo};
}

std::pair<std::string, uint16_t> in_figures(const sockaddr* address, socklen_t size) {
  char host[NI_MAXHOST] = "";
  char port[NI_MAXSERV] = "0";
  getnameinfo(address, size, host, sizeof host, port, sizeof port, NI_NUMERICHOST | NI_NUMERICSERV);
  return {host, std::stoi(port)};
}

Descriptor socket_for(const AddressList& place) {
  if (!place) return Descriptor();
  return Descriptor(socket(place->ai_family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0));
}

void set_option(const Descriptor& socket, int level, int name, int value) {
  setsockopt(socket.get(), level, name, &value, sizeof value);
}

bool would_block() { return errno == EAGAIN || errno == EINTR; }

}  // namespace

Descriptor::~Descriptor() {
  const int error = errno;
  if (number_ >= 0) close(number_);
  errno = error;
}

std::string last_error() { return std::generic_category().message(errno); }

std::vector<std::string> addresses_of(const std::string& host) {
  std::vector<std::string> addresses;
  const AddressList list = look_up(host, 0);
  for (const int family : {AF_INET, AF_INET6}) {
    for (const addrinfo* one = list.get(); one != nullptr; one = one->ai_next) {
      if (one->ai_family == family)
        addresses.push_back(in_figures(one->ai_addr, one->ai_addrlen).first);
    }
  }
  return addresses;
}

bool is_loopback(const std::string& address) {
  return address.starts_with("127.") || address.starts_with("::ffff:127.") || address == "::1";
}

Descriptor listen_on(const std::string& address, uint16_t port) {
  if (address.empty()) {
    Descriptor both_families = listen_on("::", port);
    return both_families ? std::move(both_families) : listen_on("0.0.0.0", port);
  }
  const AddressList place = look_up(address, port);
  Descriptor socket = socket_for(place);
  if (!socket) return socket;
  set_option(socket, SOL_SOCKET, SO_REUSEADDR, 1);
  set_option(socket, IPPROTO_TCP, TCP_NODELAY, 1);
  if (place->ai_family == AF_INET6) set_option(socket, IPPROTO_IPV6, IPV6_V6ONLY, 0);
  const bool listens = bind(socket.get(), place->ai_addr, place->ai_addrlen) == 0 &&
                       listen(socket.get(), SOMAXCONN) == 0;
  return listens ? std::move(socket) : Descriptor();
}

Descriptor connect_to(const std::string& address, uint16_t port, Time deadline) {
  const AddressList place = look_up(address, port);
  Descriptor socket = socket_for(place);
  if (!socket) return socket;
  set_option(socket, IPPROTO_TCP, TCP_NODELAY, 1);
  if (connect(socket.get(), place->ai_addr, place->ai_addrlen) != 0 && errno != EINPROGRESS)
    return Descriptor();
  int error = ETIMEDOUT;
  socklen_t size = sizeof error;
  if (await_events(socket, POLLOUT, deadline))
    getsockopt(socket.get(), SOL_SOCKET, SO_ERROR, &error, &size);
  // While nobody listens, TCP may pick that very port for this end, and connect it to itself.
  if (error == 0 && own_end(socket) == std::pair(address, port)) error = ECONNREFUSED;
  errno = error;
  return error == 0 ? std::move(socket) : Descriptor();
}

std::pair<std::string, uint16_t> own_end(const Descriptor& socket) {
  sockaddr_storage storage{};
  socklen_t size = sizeof storage;
  auto* const address = reinterpret_cast<sockaddr*>(&storage);
  getsockname(socket.get(), address, &size);
  return in_figures(address, size);
}

bool await_events(const Descriptor& socket, short events, Time deadline) {
  pollfd wanted{socket.get(), events, 0};
  while (poll(&wanted, 1, static_cast<int>(nap_until(deadline).count())) <= 0) {
    if (Clock::now() >= deadline) return false;
    c10::impl::check_for_interrupt();
  }
  return true;
}

bool send_some(const Descriptor& socket, std::string_view& bytes) {
  const ssize_t count = send(socket.get(), bytes.data(), bytes.size(), MSG_NOSIGNAL);
  if (count < 0) return would_block();
  bytes.remove_prefix(count);
  return true;
}

bool receive_some(const Descriptor& socket, std::string& bytes) {
  char piece[1 << 16];
  const ssize_t count = recv(socket.get(), piece, sizeof piece, 0);
  if (count < 0) return would_block();
  bytes.append(piece, count);
  return count > 0;
}

}  // namespace c10d::impl
