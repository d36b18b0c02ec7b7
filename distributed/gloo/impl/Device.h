/// \file
/// Gloo's TCP device, with one change: its thread sleeps where Gloo's would spin.
///
/// That thread only tries for a connection's lock, and tries again at once. A thread that sends
/// holds the lock across the system call. Where ranks share cores, the call wakes a peer that takes
/// the sender's core, and the spinning then lasts a whole time slice.
#pragma once

#include <memory>
#include <string>

namespace gloo::transport {
class Device;
}  // namespace gloo::transport

namespace c10d::impl {

/// Give one of the two.
std::shared_ptr<gloo::transport::Device> make_device(const std::string& interface,
                                                     const std::string& hostname);

}  // namespace c10d::impl
