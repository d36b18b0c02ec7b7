// Trains a two-layer network on Fashion-MNIST, and then shows what one step does inside.
//
//     fashion_mlp [--device DEVICE] [--batches N] [--trace FILE] [FOLDER]
//
// The folder holds the four IDX files, gzipped or not. A FILE that ends in .html gets the viewer.
// The DEVICE is cpu, sim or cuda. With N, it trains and tests on only so many batches.
#include <glass/Trace.h>
#include <torch/torch.h>
#include <unistd.h>

#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <optional>
#include <string>

namespace {

using torch::data::datasets::MNIST;

constexpr int kEpochs = 4;
constexpr int64_t kBatchSize = 100;

struct Settings {
  std::string folder = "/usr/share/datasets/fashion-mnist";
  std::string trace_file;
  std::string device = "cpu";
  int64_t batches = 0;  // 0 means all of them, for several epochs.
};

struct Examples {
  torch::Tensor images;
  torch::Tensor targets;
};

struct Net : torch::nn::Module {
  torch::Tensor forward(const torch::Tensor& images) {
    return torch::log_softmax(output(torch::relu(hidden(images.flatten(1)))), 1);
  }

  torch::nn::Linear hidden = register_module("hidden", torch::nn::Linear(28 * 28, 128));
  torch::nn::Linear output = register_module("output", torch::nn::Linear(128, 10));
};

double train_step(Net& net, torch::optim::SGD& optimizer, const torch::Tensor& images,
                  const torch::Tensor& targets) {
  // Regions and labels show in a trace, and do nothing without one.
  torch::Tensor loss;
  {
    const glass::Region region("forward");
    loss = torch::nll_loss(net.forward(images), targets);
    glass::label(loss, "loss");
  }
  {
    const glass::Region region("backward");
    optimizer.zero_grad();
    loss.backward();
  }
  const glass::Region region("update");
  optimizer.step();
  return loss.item<double>();
}

double percent_right(Net& net, const Examples& data) {
  const torch::NoGradGuard no_grad;
  const torch::Tensor right = net.forward(data.images).argmax(1) == data.targets;
  return 100 * right.to(torch::kDouble).mean().item<double>();
}

// A terminal sees the bar grow. A file or a pipe gets only each epoch's last line.
void show_progress(int epoch, int epochs, size_t done, size_t total, double loss) {
  static const bool is_terminal = isatty(STDOUT_FILENO) != 0;
  if (done < total && (!is_terminal || done % 10 != 0)) return;
  const std::string bar(30 * done / total, '#');
  std::printf("%sepoch %d/%d [%-30s] loss %.3f%s", is_terminal ? "\r" : "", epoch, epochs,
              bar.c_str(), loss, done == total ? "\n" : "");
  std::fflush(stdout);
}

// The whole data set is small enough to move to the device at once.
Examples load(const Settings& settings, MNIST::Mode mode, torch::Device device) {
  std::optional<MNIST> data;
  try {
    data.emplace(settings.folder, mode);
  } catch (c10::Error& error) {
    error.add_context(
        "Give a folder with Fashion-MNIST, or install Debian's dataset-fashion-mnist.");
    throw;
  }
  const int64_t count = settings.batches > 0 ? settings.batches * kBatchSize : INT64_MAX;
  return {data->images().slice(0, 0, count).to(device),
          data->targets().slice(0, 0, count).to(device)};
}

void run(const Settings& settings) {
  const torch::Device device(settings.device);
  const Examples train = load(settings, MNIST::Mode::kTrain, device);
  const Examples test = load(settings, MNIST::Mode::kTest, device);
  const int epochs = settings.batches > 0 ? 1 : kEpochs;
  torch::manual_seed(0);
  Net net;
  net.to(device);
  torch::optim::SGD optimizer(net.parameters(), torch::optim::SGDOptions(0.05).momentum(0.9));

  const auto start = std::chrono::steady_clock::now();
  for (int epoch = 1; epoch <= epochs; ++epoch) {
    // Smaller steps at the end let the weights settle.
    if (epoch == kEpochs) optimizer.param_groups()[0].options().set_lr(0.01);
    const auto batches = torch::randperm(train.images.size(0)).to(device).split(kBatchSize);
    double total_loss = 0;
    size_t done = 0;
    for (const torch::Tensor& rows : batches) {
      total_loss += train_step(net, optimizer, train.images.index_select(0, rows),
                               train.targets.index_select(0, rows));
      ++done;
      show_progress(epoch, epochs, done, batches.size(), total_loss / static_cast<double>(done));
    }
  }
  const std::chrono::duration<double> elapsed = std::chrono::steady_clock::now() - start;
  const double accuracy = percent_right(net, test);

  const torch::Tensor images = train.images.slice(0, 0, kBatchSize);
  const torch::Tensor targets = train.targets.slice(0, 0, kBatchSize);
  glass::Trace trace;
  glass::label(images, "images");
  glass::label(targets, "targets");
  for (const auto& parameter : net.named_parameters())
    glass::label(parameter.value(), parameter.key());
  train_step(net, optimizer, images, targets);
  trace.stop();
  std::printf("\nOne more step, from the inside:\n\n%s\n", trace.text().c_str());

  std::printf(
      "Test accuracy: %.1f%% after %.1f s of training on %s (SIMD target: %s, threads: %d)\n",
      accuracy, elapsed.count(), train.images.device().str().c_str(),
      at::get_cpu_capability().c_str(), at::get_num_threads());
  if (settings.trace_file.empty()) return;
  trace.save(settings.trace_file);
  std::printf("To explore that step, open %s\n", settings.trace_file.c_str());
}

std::optional<Settings> parse(int argc, char** argv) {
  Settings settings;
  for (int i = 1; i < argc; ++i) {
    const std::string word = argv[i];
    const bool has_value = i + 1 < argc;
    if (word == "--trace" && has_value) {
      settings.trace_file = argv[++i];
    } else if (word == "--device" && has_value) {
      settings.device = argv[++i];
    } else if (word == "--batches" && has_value) {
      char* end = nullptr;
      settings.batches = std::strtol(argv[++i], &end, 10);
      if (*end != '\0' || settings.batches < 1 || settings.batches > INT32_MAX) return std::nullopt;
    } else if (!word.starts_with('-') && !has_value) {
      settings.folder = word;
    } else {
      return std::nullopt;
    }
  }
  return settings;
}

}  // namespace

int main(int argc, char** argv) {
  const std::optional<Settings> settings = parse(argc, argv);
  if (!settings) {
    std::fputs("usage: fashion_mlp [--device DEVICE] [--batches N] [--trace FILE] [FOLDER]\n",
               stderr);
    return 2;
  }
  try {
    run(*settings);
  } catch (const c10::Error& error) {
    std::fprintf(stderr, "fashion_mlp: %s\n", error.what());
    return 1;
  }
  return 0;
}
