#include <distributed/gloo/impl/Device.h>
#include <gloo/transport/tcp/context.h>
#include <gloo/transport/tcp/device.h>
#include <gloo/transport/tcp/pair.h>

namespace c10d::impl {
namespace {

namespace transport = gloo::transport;

class QuietPair final : public transport::tcp::Pair {
 public:
  using transport::tcp::Pair::Pair;

  // Gloo's thread must be done with this object before its members go.
  ~QuietPair() override {
    const std::lock_guard lock(m_);
    if (state_ != CLOSED) changeState(CLOSED);
  }

  void send(transport::UnboundBuffer* buffer, uint64_t slot, size_t offset, size_t bytes) override {
    const std::lock_guard lock(posting_);
    transport::tcp::Pair::send(buffer, slot, offset, bytes);
  }
  void recv(transport::UnboundBuffer* buffer, uint64_t slot, size_t offset, size_t bytes) override {
    const std::lock_guard lock(posting_);
    transport::tcp::Pair::recv(buffer, slot, offset, bytes);
  }

  void handleEvents(int events) override {
    // The wait has a limit, because a sender that closes the connection waits for this thread.
    if (!posting_.try_lock_for(std::chrono::milliseconds(5))) return;
    posting_.unlock();
    transport::tcp::Pair::handleEvents(events);
  }

 private:
  std::timed_mutex posting_;
};

class QuietContext final : public transport::tcp::Context {
 public:
  using transport::tcp::Context::Context;

  std::unique_ptr<transport::Pair>& createPair(int peer) override {
    return pairs_[peer] = std::make_unique<QuietPair>(this, device_.get(), peer, getTimeout());
  }
};

class QuietDevice final : public transport::tcp::Device {
 public:
  using transport::tcp::Device::Device;

  std::shared_ptr<transport::Context> createContext(int rank, int size) override {
    return std::make_shared<QuietContext>(shared_from_this(), rank, size);
  }
};

}  // namespace

std::shared_ptr<transport::Device> make_device(const std::string& interface,
                                               const std::string& hostname) {
  transport::tcp::attr place;
  place.iface = interface;
  place.hostname = hostname;
  return std::make_shared<QuietDevice>(transport::tcp::CreateDeviceAttr(place));
}

}  // namespace c10d::impl
