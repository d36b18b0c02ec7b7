/// \file
/// A process group over Gloo, which sends the host's memory over TCP.
///
///     auto store = c10::make_intrusive<c10d::FileStore>("/tmp/job", size);
///     auto group = c10::make_intrusive<c10d::ProcessGroupGloo>(store, rank, size);
///
/// Tensors on a device are copied to the host and back, on a stream of the group's.
///
/// In PyTorch: torch/csrc/distributed/c10d/ProcessGroupGloo.hpp.
#pragma once

#include <distributed/Group.h>

/// \cond
namespace gloo::transport {
class Device;
}  // namespace gloo::transport
/// \endcond

namespace c10d {

/// See Backend for what it does.
class ProcessGroupGloo final : public impl::Group {
 public:
  /// A network interface, with the thread that serves its sockets.
  using Device = std::shared_ptr<gloo::transport::Device>;

  /// How it starts.
  struct Options : Backend::Options {
    /// Makes some.
    static c10::intrusive_ptr<Options> create(
        std::chrono::milliseconds timeout = Backend::Options().timeout);

    /// At most one. With none, or a null one, it is the first in `GLOO_SOCKET_IFNAME`, or else
    /// loopback if all ranks are on this machine, or else the interface that reaches the store.
    std::vector<Device> devices;
  };

  /// The interface that has this name, such as "eth0".
  static Device createDeviceForInterface(const std::string& interface);
  /// The interface that has this host's address.
  static Device createDeviceForHostname(const std::string& hostname);
  /// Null, which leaves the choice to the group.
  static Device createDefaultDevice() { return nullptr; }

  /// Blocks until every rank has joined. No other group may have used these keys of `store`.
  ProcessGroupGloo(c10::intrusive_ptr<Store> store, int rank, int size,
                   const c10::intrusive_ptr<Options>& options = Options::create());
};

}  // namespace c10d
