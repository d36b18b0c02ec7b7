// Times a shuffled epoch over Fashion-MNIST. It uses libtorch's API and nothing else.
//
// FASHION_MNIST names the folder of gzipped IDX files, if that is not Debian's.
#include <benchmark/benchmark.h>
#include <torch/torch.h>
#include <zlib.h>

#include <cstdlib>
#include <string>

namespace {

namespace data = torch::data;

// libtorch's own reader takes no gzipped files.
torch::Tensor training_images() {
  const char* folder = std::getenv("FASHION_MNIST");
  const std::string path = std::string(folder ? folder : "/usr/share/datasets/fashion-mnist") +
                           "/train-images-idx3-ubyte.gz";
  torch::Tensor images = torch::empty({60000, 1, 28, 28}, torch::kByte);
  const int bytes = static_cast<int>(images.numel());
  gzFile file = gzopen(path.c_str(), "rb");
  const bool is_whole = file != nullptr && gzseek(file, /*the header=*/16, SEEK_SET) == 16 &&
                        gzread(file, images.data_ptr(), bytes) == bytes;
  gzclose(file);
  return is_whole ? images : torch::Tensor();
}

void shuffled_epoch(benchmark::State& state, torch::Dtype dtype, size_t workers) {
  static const torch::Tensor images = training_images();
  if (!images.defined()) return state.SkipWithError("cannot read Fashion-MNIST");
  auto loader = data::make_data_loader(data::datasets::TensorDataset(images.to(dtype))
                                           .map(data::transforms::Stack<data::TensorExample>()),
                                       data::DataLoaderOptions(64).workers(workers));
  int64_t items = 0;
  for (auto _ : state) {
    for (const data::TensorExample& batch : *loader) items += batch.data.size(0);
  }
  state.SetItemsProcessed(items);
}

void settings(benchmark::internal::Benchmark* run) {
  run->UseRealTime()->Unit(benchmark::kMillisecond);
}

BENCHMARK_CAPTURE(shuffled_epoch, float32, torch::kFloat, 0)->Apply(settings);
BENCHMARK_CAPTURE(shuffled_epoch, uint8, torch::kByte, 0)->Apply(settings);
BENCHMARK_CAPTURE(shuffled_epoch, float32_2_workers, torch::kFloat, 2)->Apply(settings);

}  // namespace

BENCHMARK_MAIN();
