#include <ATen/TraceValues.h>
#include <c10/core/impl/DeviceGuardImplInterface.h>
#include <c10/device/CUDAHooks.h>
#include <c10/device/CachingAllocator.h>
#include <c10/device/Capture.h>
#include <c10/trace/Layers.h>
#include <c10/trace/Listener.h>
#include <c10/trace/Recorder.h>
#include <zlib.h>

#include <cmath>
#include <cstring>

namespace trace = c10::impl::trace;

namespace at::impl {
namespace {

using trace::Entry;

constinit std::atomic<uint64_t> nans = 0;
constinit std::atomic<int64_t> tickets = 0;

struct Statistics {
  // [statistics]
  void add(double x) {
    const auto scrambled = static_cast<uint32_t>(count++ * uint64_t{2654435761});
    if (C10_UNLIKELY(!std::isfinite(x)))
      return void(++(std::isnan(x) ? nan : x > 0 ? inf : neg_inf));
    min = x < min ? x : min;
    max = x > max ? x : max;
    sum += x;
    squares += x * x;
    probe += x * (1 - 2 * static_cast<int>(scrambled >> 31));
  }
  // [statistics]

  int64_t count = 0, nan = 0, inf = 0, neg_inf = 0;
  double min = INFINITY, max = -INFINITY, sum = 0, squares = 0, probe = 0;
  uLong crc = 0;
};

struct Measurement {
  // Takes the next elements in row-major order. A complex tensor comes as one of its parts' dtype.
  void add(const char* bytes, size_t size, ScalarType dtype) {
    stats.crc = crc32_z(stats.crc, reinterpret_cast<const Bytef*>(bytes), size);
    c10::impl::visit_any_dtype(dtype, [&]<class T>() {
      if constexpr (requires(T element) { static_cast<double>(element); }) {
        Statistics local = stats;  // So that the sums can stay in registers.
        // A byte that is neither 0 nor 1 is no bool, and memory that was never written may have
        // one.
        using Stored = std::conditional_t<std::is_same_v<T, bool>, uint8_t, T>;
        for (size_t at = 0; at < size; at += sizeof(T)) {
          Stored element;
          std::memcpy(static_cast<void*>(&element), bytes + at, sizeof element);
          local.add(static_cast<double>(element));
          if (is_small) values.push_back(static_cast<double>(element));
        }
        stats = local;
      }
    });
  }

  void write_to(Entry& entry) const {
    entry.open_object("stats");
    if (stats.nan > 0) entry.add("nan", stats.nan);
    if (stats.inf > 0) entry.add("inf", stats.inf);
    if (stats.neg_inf > 0) entry.add("neg_inf", stats.neg_inf);
    if (const int64_t finite = stats.count - stats.nan - stats.inf - stats.neg_inf; finite > 0) {
      entry.add("min", stats.min).add("max", stats.max);
      entry.add("mean", stats.sum / static_cast<double>(finite));
      entry.add("norm", std::sqrt(stats.squares)).add("probe", stats.probe);
    }
    entry.add("crc", stats.crc).close();
    if (!is_small) return;
    entry.open_list("values");
    for (const double value : values) entry.add("", value);
    entry.close();
  }

  bool is_small;
  Statistics stats{};
  std::vector<double> values{};
};

// Gathers the elements a block at a time, whatever the strides.
Measurement measure(const TensorImpl& tensor, const char* first) {
  constexpr int64_t kBlockBytes = 1 << 14;
  const auto width = static_cast<int64_t>(c10::elementSize(tensor.scalar_type()));
  const ScalarType dtype = c10::toRealValueType(tensor.scalar_type());
  Measurement result{.is_small = tensor.numel() <= kMostShownElements};
  if (tensor.is_contiguous()) {
    for (int64_t at = 0, end = tensor.numel() * width; at < end; at += kBlockBytes)
      result.add(first + at, std::min(kBlockBytes, end - at), dtype);
    return result;
  }

  const IntArrayRef sizes = tensor.sizes(), strides = tensor.strides();
  DimVector index(sizes.size(), 0);
  std::vector<char> block(kBlockBytes);
  int64_t filled = 0, offset = 0;
  for (int64_t left = tensor.numel(); left > 0; --left) {
    std::memcpy(block.data() + filled, first + offset * width, width);
    filled += width;
    if (filled == kBlockBytes || left == 1)
      result.add(block.data(), std::exchange(filled, 0), dtype);
    for (size_t d = sizes.size(); d-- > 0;) {
      offset += strides[d];
      if (++index[d] < sizes[d]) break;
      offset -= strides[d] * std::exchange(index[d], 0);
    }
  }
  return result;
}

// The bytes from its first element to the end of its last.
int64_t extent_of(const TensorImpl& tensor) {
  int64_t last = 0;
  for (int64_t d = 0; d < tensor.dim(); ++d) last += (tensor.sizes()[d] - 1) * tensor.strides()[d];
  return (last + 1) * static_cast<int64_t>(c10::elementSize(tensor.scalar_type()));
}

// The wait is not the program's, so neither the race checker nor the debug mode for waits hears.
std::vector<char> fetch(const TensorImpl& tensor) {
  struct Quiet {
    ~Quiet() { c10::impl::sync_debug_mode() = mode; }
    c10::impl::SyncDebugMode mode = c10::impl::sync_debug_mode().exchange({});
  } const quiet;
  const trace::MutedScope muted;
  std::vector<char> bytes(extent_of(tensor));
  const c10::Stream stream = c10::impl::current_stream(tensor.device());
  c10::impl::caching_allocator(stream.device_type())
      .memory()
      .copy_async(bytes.data(), tensor.data(), bytes.size(), stream, kReadForTrace);
  c10::impl::getDeviceGuardImpl(stream.device_type())->synchronizeStream(stream);
  return bytes;
}

const c10::StorageImpl* storage_of(const TensorImpl& tensor) {
  return tensor.storage().unsafeGetStorageImpl();
}

// Whether its elements are, or will be, the plain contents of its storage.
bool is_plain(const TensorImpl& tensor) {
  return !tensor.key_set().empty() && storage_of(tensor) != nullptr && tensor.numel() > 0 &&
         !tensor.is_conj() && !tensor.is_neg() && tensor.device().type() != c10::kMeta;
}

// For a plain tensor that nobody watches. A storage may have been shrunk under it.
std::optional<Measurement> try_to_measure(const TensorImpl& tensor, Measured as) {
  const c10::StorageImpl& storage = *storage_of(tensor);
  const size_t end =
      tensor.storage_offset() * c10::elementSize(tensor.scalar_type()) + extent_of(tensor);
  if (storage.data() == nullptr || end > storage.nbytes() ||
      storage.device().type() != tensor.device().type())
    return std::nullopt;
  std::optional<Measurement> result;
  try {
    if (tensor.device().type() == c10::kCPU) {
      result = measure(tensor, static_cast<const char*>(tensor.data()));
    } else if (!c10::impl::is_capture_underway()) {
      result = measure(tensor, fetch(tensor).data());
    }
  } catch (const std::exception&) {  // The host has no room, or the backend no way to fetch bytes.
    return std::nullopt;
  }
  nans += result && as == Measured::Result && result->stats.nan > 0;
  return result;
}

uint32_t version_of(const TensorImpl& tensor) {
  return tensor.version_counter().enabled() ? tensor.version_counter().current_version() : 0;
}

// The results of this thread's compiled code that have not been computed yet.
struct Awaited {
  struct Result {
    c10::weak_intrusive_ptr<TensorImpl, c10::UndefinedTensorImpl> tensor;
    uint32_t version;
    int64_t ticket;
  };

  // Null once the thread is ending, when static objects may still call operators.
  static std::vector<Result>* results() {
    if (is_gone) return nullptr;
    thread_local Awaited instance;
    return &instance.list;
  }
  ~Awaited() { is_gone = true; }

  std::vector<Result> list;
  static inline thread_local bool is_gone = false;
};

}  // namespace

void add_values(Entry& entry, const Tensor& tensor, Measured as) {
  const TensorImpl& impl = *tensor.unsafeGetTensorImpl();
  if (!is_plain(impl)) return;
  if (storage_of(impl)->watcher() == nullptr) {
    if (const std::optional<Measurement> measurement = try_to_measure(impl, as)) {
      measurement->write_to(entry.open_object(kMoreOfTensor));
      entry.close();
    }
  } else if (auto* awaited = Awaited::results(); awaited != nullptr && as == Measured::Result) {
    Awaited::Result& result =
        awaited->emplace_back(Awaited::Result{{}, version_of(impl), ++tickets});
    result.tensor = tensor.getIntrusivePtr();
    entry.open_object(kMoreOfTensor).add("ticket", result.ticket).close();
  }
}

void report_late_values() {
  std::vector<Awaited::Result>* awaited = Awaited::results();
  if (awaited == nullptr || awaited->empty()) return;
  const trace::UncountedScope uncounted;
  // Letting go of a tensor can run a user's code, which may call operators.
  for (Awaited::Result& result : std::exchange(*awaited, {})) {
    const auto tensor = result.tensor.lock();
    if (!tensor || !is_plain(*tensor) || version_of(*tensor) != result.version) continue;
    if (storage_of(*tensor)->watcher() != nullptr) {
      awaited->push_back(std::move(result));
    } else if (const auto measurement = try_to_measure(*tensor, Measured::Result)) {
      Entry entry(trace::kValuesLayer, "late_values", "");
      measurement->write_to(entry.add("ticket", result.ticket));
      trace::record(entry);
    }
  }
}

uint64_t nan_results() { return nans; }

}  // namespace at::impl
