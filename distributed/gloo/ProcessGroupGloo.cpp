#include <c10/core/StreamGuard.h>
#include <distributed/gloo/ProcessGroupGloo.h>
#include <distributed/gloo/impl/Collectives.h>
#include <distributed/gloo/impl/MeshEngine.h>
#include <distributed/impl/Checks.h>
#include <gloo/transport/tcp/device.h>

namespace c10d {
namespace impl {
namespace {

class GlooEngine final : public MeshEngine {
 public:
  using MeshEngine::MeshEngine;

  const char* name() const override { return "gloo"; }
  bool has_tags() const override { return true; }
  void admit(const Collective& /*collective*/) override {}

  void prepare(const Order& order) override {
    if (order.inputs_ready) order.inputs_ready->synchronize();
  }

  Outcome run(const Order& order) override {
    const auto on_host = [&] { return run_on_gloo(order.collective, *order.call, mesh_, roster_); };
    if (!order.inputs_ready) return {on_host()};

    // The copies must not queue behind what the program has asked for since.
    const c10::Stream stream = stream_for(any_tensor(order.collective)->device());
    const c10::StreamGuard beside_the_program(stream);
    const int source = on_host();
    stream.synchronize();
    return {source, stream};
  }

 private:
  c10::Stream stream_for(c10::Device device) {
    const std::lock_guard lock(mutex_);
    for (const c10::Stream& stream : streams_)
      if (stream.device() == device) return stream;
    const auto* const runtime = c10::impl::getDeviceGuardImpl(device.type());
    return streams_.emplace_back(runtime->getNewStream(device, /*priority=*/-1));
  }

  std::mutex mutex_;
  std::vector<c10::Stream> streams_;
};

}  // namespace
}  // namespace impl

namespace {

const ProcessGroupGloo::Options& checked(
    const c10::intrusive_ptr<ProcessGroupGloo::Options>& options) {
  TORCH_CHECK_VALUE(options, "a process group's options cannot be null");
  TORCH_CHECK_VALUE(options->devices.size() <= 1, "a Gloo group uses one interface, not ",
                    options->devices.size());
  return *options;
}

}  // namespace

c10::intrusive_ptr<ProcessGroupGloo::Options> ProcessGroupGloo::Options::create(
    std::chrono::milliseconds timeout) {
  auto options = c10::make_intrusive<Options>();
  options->timeout = timeout;
  return options;
}

ProcessGroupGloo::Device ProcessGroupGloo::createDeviceForInterface(const std::string& interface) {
  gloo::transport::tcp::attr place;
  place.iface = interface;
  return gloo::transport::tcp::CreateDevice(place);
}

ProcessGroupGloo::Device ProcessGroupGloo::createDeviceForHostname(const std::string& hostname) {
  return gloo::transport::tcp::CreateDevice(hostname.c_str());
}

ProcessGroupGloo::ProcessGroupGloo(c10::intrusive_ptr<Store> store, int rank, int size,
                                   const c10::intrusive_ptr<Options>& options)
    : Group(std::move(store), rank, size, checked(options),
            [&](Store& keys, const impl::Roster& roster) {
              const Device device = options->devices.empty() ? nullptr : options->devices[0];
              return std::make_unique<impl::GlooEngine>(keys, roster, device);
            }) {}

}  // namespace c10d
