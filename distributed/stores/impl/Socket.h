/// \file
/// The few things that TCPStore needs of sockets. All of them are non-blocking.
#pragma once

#include <distributed/impl/Deadline.h>

#include <string>
#include <utility>
#include <vector>

namespace c10d::impl {

/// Owns a file descriptor.
class Descriptor {
 public:
  explicit Descriptor(int number = -1) : number_(number) {}
  Descriptor(Descriptor&& other) noexcept : number_(std::exchange(other.number_, -1)) {}
  Descriptor& operator=(Descriptor other) noexcept {
    std::swap(number_, other.number_);
    return *this;
  }
  ~Descriptor();

  int get() const { return number_; }
  explicit operator bool() const { return number_ >= 0; }

 private:
  int number_;
};

/// `errno`, in words.
std::string last_error();

/// The numeric addresses of a host, those of IPv4 first. None if it is unknown.
std::vector<std::string> addresses_of(const std::string& host);
bool is_loopback(const std::string& address);

/// Listens on a numeric address, or given "" on all. On failure it is empty, and `errno` is set.
Descriptor listen_on(const std::string& address, uint16_t port);
/// Connects to a numeric address. On failure it is empty, and `errno` is set.
Descriptor connect_to(const std::string& address, uint16_t port, Time deadline);
/// This end of a socket.
std::pair<std::string, uint16_t> own_end(const Descriptor& socket);

/// Blocks until `poll` would report one of `events`, or returns false at the deadline.
bool await_events(const Descriptor& socket, short events, Time deadline);
/// Sends what it can, and drops that from `bytes`. Returns false if the connection is lost.
bool send_some(const Descriptor& socket, std::string_view& bytes);
/// Appends what has arrived. Returns false if the connection is lost.
bool receive_some(const Descriptor& socket, std::string& bytes);

}  // namespace c10d::impl
