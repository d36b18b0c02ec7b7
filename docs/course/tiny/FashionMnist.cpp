// The end of the course: your library learns to tell ten kinds of clothes apart.
#include <tiny/CachingAllocator.h>
#include <tiny/Program.h>
#include <tiny/Train.h>
#include <zlib.h>

#include <cstdio>
#include <memory>

namespace tiny {
namespace {

constexpr int64_t kPixels = 28 * 28, kHidden = 64, kClasses = 10, kBatch = 50;
constexpr double kLeastAccuracy = 0.8;

// The bytes of an IDX file, gzipped or not, after its header.
std::vector<uint8_t> read_idx(const std::string& path, size_t header, size_t bytes) {
  gzFile opened = gzopen((path + ".gz").c_str(), "rb");
  const std::unique_ptr<gzFile_s, decltype(&gzclose)> file(
      opened != nullptr ? opened : gzopen(path.c_str(), "rb"), gzclose);
  require(file != nullptr, "cannot open ", path, ".gz. Name Fashion-MNIST's folder with --data");
  std::vector<uint8_t> contents(bytes);
  require(gzseek(file.get(), header, SEEK_SET) >= 0 &&
              gzread(file.get(), contents.data(), bytes) == static_cast<int>(bytes),
          path, " is too short to be Fashion-MNIST's");
  return contents;
}

struct Examples {
  Examples(const std::string& prefix, int64_t size)
      : count(size),
        pixels(read_idx(prefix + "-images-idx3-ubyte", 16, size * kPixels)),
        labels(read_idx(prefix + "-labels-idx1-ubyte", 8, size)) {
    require(std::ranges::max(labels) < kClasses, prefix, " has a label past the ten classes");
  }

  // What train_step takes: the weights, and then the batch that starts at example `first`.
  Tensors after(Tensors weights, int64_t first, int64_t batch) const {
    const Tensor images = empty({batch, kPixels}), targets = full({batch, kClasses}, 0);
    std::transform(&pixels[first * kPixels], &pixels[first * kPixels] + batch * kPixels,
                   images.data(), [](uint8_t pixel) { return pixel / 255.0F; });
    for (int64_t i = 0; i < batch; ++i) element(targets, {i, labels[first + i]}) = 1;
    weights.insert(weights.end(), {images, targets});
    return weights;
  }

  int64_t count;
  std::vector<uint8_t> pixels;
  std::vector<uint8_t> labels;
};

double accuracy(const Tensors& weights, const Examples& test) {
  int64_t right = 0;
  for (int64_t first = 0; first < test.count; first += kBatch) {
    const Tensor scores = contiguous(logits(weights, test.after({}, first, kBatch)[0]));
    for (int64_t i = 0; i < kBatch; ++i) {
      const float* row = scores.data() + i * kClasses;
      right += std::max_element(row, row + kClasses) - row == test.labels[first + i];
    }
  }
  return static_cast<double>(right) / test.count;
}

void run_epoch(const Function& step, Tensors& weights, const Examples& train) {
  constexpr int64_t kBetweenReports = 15'000;
  double losses = 0;
  for (int64_t first = 0; first < train.count; first += kBatch) {
    weights = step(train.after(weights, first, kBatch));
    losses += *weights.back().data();
    weights.pop_back();
    if ((first + kBatch) % kBetweenReports == 0) {
      std::printf("  %5d images   loss %.3f\n", static_cast<int>(first + kBatch),
                  std::exchange(losses, 0) * kBatch / kBetweenReports);
    }
  }
}

// The emulation is far too slow for an epoch, so one step is held against the CPU's.
void compare_devices(const Tensors& inputs) {
  Tensors moved;
  for (const Tensor& input : inputs) moved.push_back(copy_to(input, Device::CUDA));
  const Tensors on_cpu = train_step(inputs), on_gpu = train_step(moved);
  for (size_t i = 0; i < on_cpu.size(); ++i) {
    const Tensor gaps = sub(on_cpu[i], copy_to(on_gpu[i], Device::CPU));
    require(std::all_of(gaps.data(), gaps.data() + gaps.numel(),
                        [](float gap) { return std::abs(gap) < 1e-4F; }),
            "result ", i, " of train_step differs between the CPU and the emulated GPU");
  }
  std::printf("  loss %.5f, where the CPU gives %.5f, and the new weights agree\n",
              *on_gpu.back().data(), *on_cpu.back().data());
}

struct CountingHeap : HeapAllocator {
  void* allocate(size_t bytes) override {
    ++requests;
    return HeapAllocator::allocate(bytes);
  }
  int requests = 0;
};

void train_and_test(const std::string& folder) {
  const Examples train(folder + "/train", 60'000), test(folder + "/t10k", 10'000);
  CountingHeap heap;
  CachingAllocator cache(heap, 1 << 20);
  allocator_for(Device::CPU) = &cache;

  Tensors weights{uniform({kPixels, kHidden}, std::sqrt(6.0F / kPixels)), full({kHidden}, 0),
                  uniform({kHidden, kClasses}, std::sqrt(6.0F / kHidden)), full({kClasses}, 0)};
  std::printf("Before training it gets %.1f%% of the test images right.\n\n",
              100 * accuracy(weights, test));

  std::puts("Epoch 1, call by call, through your dispatcher and your engine:");
  run_epoch(train_step, weights, train);

  const Compiled compiled(train_step, train.after(weights, 0, kBatch));
  const auto calls = std::ranges::count_if(compiled.program.values,
                                           [](const Instruction& value) { return value.op; });
  std::printf("Epoch 2, through your fusing pass, which made %d launches of a step's %d calls:\n",
              static_cast<int>(compiled.groups.size()), static_cast<int>(calls));
  run_epoch(std::cref(compiled), weights, train);

  std::puts("One step on the emulated GPU, through your reduction and your tiled matmul:");
  compare_devices(train.after(weights, 0, 16));

  const double right = accuracy(weights, test);
  std::printf("\nYour allocator served it all with %d requests for memory.\n", heap.requests);
  std::printf("It now gets %.1f%% of the test images right.\n", 100 * right);
  require(right >= kLeastAccuracy, "two epochs should reach at least ", 100 * kLeastAccuracy, "%");
}

}  // namespace
}  // namespace tiny

int main(int count, char** arguments) {
  std::setvbuf(stdout, nullptr, _IOLBF, 0);
  try {
    tiny::require(count == 2, "its one argument is Fashion-MNIST's folder");
    tiny::train_and_test(arguments[1]);
  } catch (const std::exception& error) {
    tiny::stop(tiny::str("FAILED: ", error.what()));
  }
}
