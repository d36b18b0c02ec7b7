/// \file
/// A store that one process serves and the others connect to.
///
/// The server listens on the address that its host's name stands for, so one for "localhost" cannot
/// be reached from another machine. It cannot be mixed with PyTorch's.
///
/// In PyTorch: torch/csrc/distributed/c10d/TCPStore.hpp.
#pragma once

#include <distributed/Store.h>

#include <memory>

namespace c10d {

/// How a TCPStore starts.
struct TCPStoreOptions {
  /// The port that `torchrun` uses unless it is told another.
  static constexpr uint16_t kDefaultPort = 29500;

  uint16_t port = kDefaultPort;           ///< On a server, 0 picks a free one.
  bool isServer = false;                  ///< Whether this process serves it.
  std::optional<size_t> numWorkers = {};  ///< How many stores connect, the server's included.
  bool waitWorkers = true;                ///< Whether the server's constructor waits for them.
  std::chrono::milliseconds timeout = Store::kDefaultTimeout;  ///< For connecting, and for keys.
  bool multiTenant = false;  ///< Whether such stores of one process share the server of a port.
  bool listens_everywhere = false;  ///< Internal: other machines know the host by another address.
  std::string server_name = {};     ///< Internal: who serves it, for errors.
};

/// A client, and in one process also the server.
class TCPStore final : public Store {
 public:
  /// Connects, and keeps trying until the timeout if there is no server yet.
  explicit TCPStore(std::string host, const TCPStoreOptions& options = {});
  ~TCPStore() override;

  /// The server's host.
  const std::string& getHost() const { return host_; }
  /// Its port.
  uint16_t getPort() const { return port_; }

  /// Internal: see Store.
  std::optional<std::string> ask(const impl::StoreRequest& request,
                                 std::chrono::milliseconds timeout) override;
  /// Internal: see Store.
  std::string location() const override;
  /// Internal: see Store.
  std::string local_address() const override;

 private:
  struct State;

  void connect();

  const std::string host_;
  const std::string server_name_;
  uint16_t port_;
  std::shared_ptr<State> state_;
};

}  // namespace c10d
