#include <c10/core/DeviceGuard.h>
#include <c10/cuda/CUDAException.h>
#include <c10/cuda/Devices.h>
#include <c10/cuda/Lanes.h>
#include <c10/cuda/Runtime.h>
#include <c10/cuda/Streams.h>
#include <c10/device/CachingAllocator.h>
#include <c10/device/Fork.h>
#include <c10/device/StreamEntry.h>

namespace trace = c10::impl::trace;

namespace c10::cuda::impl {
namespace {

using c10::impl::stream_entry;

// CUDA has a current device, but no current stream: each of its calls takes one.
constinit thread_local StreamId current_streams[kMostDevices] = {};
constinit thread_local cudaEvent_t last_recorded = nullptr;

// An event and its latest recording.
struct Mark {
  cudaEvent_t event;
  Stream stream;
  uint64_t number;
};

Mark& mark_of(void* event) { return *static_cast<Mark*>(event); }

trace::Entry describe(const char* kind, const char* name, const Stream& stream, const Mark& mark,
                      trace::Source source = trace::Source::here()) {
  return stream_entry(kind, name, stream, source).add("mark", mark.number);
}

// Whether a query says that the work is over.
bool is_over(cudaError_t status, const char* call) {
  if (status != cudaSuccess && status != cudaErrorNotReady) fail(status, call, C10_HERE);
  dismiss(status);
  return status == cudaSuccess;
}

class Runtime final : public c10::impl::DeviceGuardImplInterface {
 public:
  DeviceIndex deviceCount() const noexcept override { return count_devices(); }
  Device getDevice() const override { return {kCUDA, resolve_device(-1)}; }
  Device exchangeDevice(Device device) const override {
    return {kCUDA, exchange_device(device.index())};
  }

  Stream getStream(Device device) const override {
    const DeviceIndex index = resolve_device(device.index());
    return Stream(Stream::UNSAFE, Device(kCUDA, index), current_streams[index]);
  }
  Stream exchangeStream(Stream stream) const override {
    handle_of(stream);
    const Stream previous = getStream(stream.device());
    current_streams[previous.device_index()] = stream.id();
    return previous;
  }
  Stream getNewStream(Device device, int priority) const override {
    return next_from_pool(device.index(), priority);
  }

  bool queryStream(const Stream& stream) const override {
    const DeviceGuard guard(stream.device());
    return is_over(cudaStreamQuery(handle_of(stream)), "cudaStreamQuery");
  }
  void synchronizeStream(const Stream& stream) const override {
    const DeviceGuard guard(stream.device());
    const trace::Span span([&] { return stream_entry("sync", "stream", stream); });
    C10_CUDA_CHECK(cudaStreamSynchronize(handle_of(stream)));
  }
  void synchronizeDevice(DeviceIndex index) const override {
    const DeviceGuard guard(Device(kCUDA, index));
    const trace::Span span([&] {
      return trace::Entry(trace::Layer::Stream, "sync", "device").add("device", getDevice());
    });
    C10_CUDA_CHECK(cudaDeviceSynchronize());
  }
  // Every wait by the program ends here.
  void raiseKernelError(Device device) const override {
    report_finished_work();
    raise_fault(resolve_device(device.index()));
  }

  // [events]
  void record(void** event, const Stream& stream, EventFlag flag) const override {
    // An event belongs to the device that is current when it is made.
    const DeviceGuard guard(stream.device());
    cudaStream_t handle = handle_of(stream);
    if (*event == nullptr) {
      const bool is_timed = flag == EventFlag::BACKEND_DEFAULT;
      cudaEvent_t made = nullptr;
      C10_CUDA_CHECK(
          cudaEventCreateWithFlags(&made, is_timed ? cudaEventDefault : cudaEventDisableTiming));
      *event = new Mark{made, stream, 0};
    }
    Mark& mark = mark_of(*event);
    C10_CUDA_CHECK(cudaEventRecord(mark.event, handle));
    // [events]
    mark = {mark.event, stream, c10::impl::next_work_number()};
    last_recorded = mark.event;
    if (!trace::enabled(trace::Layer::Stream)) return;
    trace::record(describe("event_record", "record", stream, mark));
    time_in_lane(stream, describe("event_done", "reached", stream, mark), [] {});
  }

  void block(void* event, const Stream& stream) const override {
    const DeviceGuard guard(stream.device());
    const Mark& mark = mark_of(event);
    const auto wait = [&] {
      C10_CUDA_CHECK(cudaStreamWaitEvent(handle_of(stream), mark.event, 0));
    };
    if (!trace::enabled(trace::Layer::Stream)) return wait();
    trace::record(describe("event_wait", "wait", stream, mark));
    time_in_lane(stream, describe("stall", "wait", stream, mark), wait);
  }

  bool queryEvent(void* event) const override {
    const DeviceGuard guard(mark_of(event).stream.device());
    return is_over(cudaEventQuery(mark_of(event).event), "cudaEventQuery");
  }
  void synchronizeEvent(void* event) const override {
    const Mark& mark = mark_of(event);
    const DeviceGuard guard(mark.stream.device());
    const trace::Span span([&] { return describe("sync", "event", mark.stream, mark); });
    C10_CUDA_CHECK(cudaEventSynchronize(mark.event));
  }
  double elapsedTime(void* start, void* end) const override {
    const Device device = mark_of(start).stream.device();
    TORCH_CHECK(device == mark_of(end).stream.device(), "the events were recorded on ", device,
                " and ", mark_of(end).stream.device(), ", which share no clock");
    const DeviceGuard guard(device);
    float milliseconds = 0;
    C10_CUDA_CHECK(cudaEventElapsedTime(&milliseconds, mark_of(start).event, mark_of(end).event));
    return milliseconds;
  }
  // The driver keeps an event that has not been reached until it is.
  void destroyEvent(void* event) const noexcept override {
    if (!c10::impl::is_in_bad_fork()) dismiss(cudaEventDestroy(mark_of(event).event));
    delete static_cast<Mark*>(event);
  }
};

}  // namespace

cudaEvent_t last_recorded_event() { return last_recorded; }

void register_backend() {
  c10::impl::registerDeviceGuard(kCUDA, new Runtime);
  SetAllocator(kCUDA, new c10::impl::DeviceAllocator(kCUDA, memory()));
}

}  // namespace c10::cuda::impl
