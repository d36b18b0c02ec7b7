/// \file
/// The thread that serves a TCPStore.
///
/// A client greets it, and then sends one request at a time. Each answer is written as a request
/// too: Set with the value, or Delete for nothing.
///
/// Port scanners and health checks will find the port. No connection can make the thread wait, a
/// connection that breaks these rules is closed, and memory is taken only for bytes that have
/// arrived. There is no authentication: whoever follows the rules is served.
#pragma once

#include <distributed/stores/impl/Socket.h>
#include <distributed/stores/impl/Table.h>

#include <list>
#include <thread>

namespace c10d::impl {

inline constexpr std::string_view kGreeting = "TensorGlass store 1\n";

class Server {
 public:
  explicit Server(Descriptor listener);
  Server(const Server&) = delete;
  ~Server();

  uint16_t port() const { return own_end(listener_).second; }

 private:
  struct Client {
    Descriptor socket;
    bool has_greeted = false;
    std::string received = {};
    std::string answer = {};
    size_t sent = 0;  ///< How much of the answer.
    std::optional<StoreRequest> awaited = {};
  };

  void run();
  void accept_one();
  /// These return false if the client is to be dropped.
  bool read_from(Client& client);
  bool write_to(Client& client);
  void try_to_answer(Client& client);

  Descriptor listener_;
  Descriptor stop_;
  Table table_;
  std::list<Client> clients_;
  std::thread thread_;
};

}  // namespace c10d::impl
