// A convolutional variational autoencoder on drawn blobs, saved, resumed and sampled from.
// An ordinary libtorch program: it builds unchanged against either library.

#include <torch/torch.h>

#include <cstdio>
#include <iomanip>
#include <iostream>
#include <sstream>
#include <string>
#include <tuple>
#include <vector>

namespace F = torch::nn::functional;
namespace nn = torch::nn;

namespace {

constexpr int64_t kSide = 16;
constexpr int64_t kLatent = 4;

class Blobs : public torch::data::datasets::Dataset<Blobs> {
 public:
  explicit Blobs(int64_t count) {
    const auto axis = torch::linspace(-1, 1, kSide);
    const auto grid = torch::meshgrid({axis, axis}, "ij");
    const auto centres = torch::empty({count, 2, 1, 1}).uniform_(-0.6, 0.6);
    const auto distance =
        torch::hypot(grid[0] - centres.select(1, 0), grid[1] - centres.select(1, 1));
    images_ = torch::exp(-8 * distance.square()).unsqueeze(1).clamp_(0, 1);
    labels_ = centres.select(1, 0).flatten().gt(0).to(torch::kLong);
  }

  torch::data::Example<> get(size_t index) override {
    return {images_[static_cast<int64_t>(index)], labels_[static_cast<int64_t>(index)]};
  }
  torch::optional<size_t> size() const override { return images_.size(0); }

 private:
  torch::Tensor images_, labels_;
};

struct Output {
  torch::Tensor reconstruction, mu, log_var;
};

struct VaeImpl : nn::Cloneable<VaeImpl> {
  explicit VaeImpl(int64_t width) : width(width) { VaeImpl::reset(); }

  void reset() override {
    encoder = register_module(
        "encoder",
        nn::Sequential(nn::Conv2d(nn::Conv2dOptions(1, width, 4).stride(2).padding(1).bias(false)),
                       nn::BatchNorm2d(width),
                       nn::LeakyReLU(nn::LeakyReLUOptions().negative_slope(0.2).inplace(true)),
                       nn::ReflectionPad2d(1),
                       nn::Conv2d(nn::Conv2dOptions(width, 2 * width, {3, 3}).stride({2, 2})),
                       nn::InstanceNorm2d(nn::InstanceNorm2dOptions(2 * width).affine(true)),
                       nn::PReLU(), nn::Dropout2d(0.1), nn::Flatten()));
    heads = register_module("heads", nn::ModuleDict());
    heads->update(std::vector<std::pair<std::string, std::shared_ptr<nn::Module>>>{
        {"mu", nn::Linear(32 * width, kLatent).ptr()},
        {"log_var", nn::Linear(32 * width, kLatent).ptr()}});

    nn::Sequential layers({{"expand", nn::Linear(kLatent, 32 * width)},
                           {"unflatten", nn::Unflatten(nn::UnflattenOptions(1, {2 * width, 4, 4}))},
                           {"elu", nn::ELU()}});
    layers->push_back("up", nn::ConvTranspose2d(nn::ConvTranspose2dOptions(2 * width, width, 3)
                                                    .stride(2)
                                                    .padding(1)
                                                    .output_padding(1)));
    layers->push_back(nn::GroupNorm(2, width));
    layers->push_back(nn::Functional(torch::leaky_relu, 0.1));
    layers->push_back(nn::Conv2d(
        nn::Conv2dOptions(width, 4, 3).padding(torch::kSame).padding_mode(torch::kReplicate)));
    layers->push_back(nn::PixelShuffle(2));
    layers->push_back(nn::Sigmoid());
    decoder = register_module("decoder", layers);
    beta = register_buffer("beta", torch::tensor(0.5));
  }

  Output forward(const torch::Tensor& x) {
    const auto features = encoder->forward(x);
    auto mu = heads["mu"]->as<nn::Linear>()->forward(features);
    auto log_var = heads->at<nn::LinearImpl>("log_var").forward(features);
    const auto z = is_training() ? torch::randn_like(mu).mul(log_var.div(2).exp_()).add_(mu) : mu;
    return {decoder->forward(z), mu, log_var};
  }

  int64_t width;
  nn::Sequential encoder{nullptr}, decoder{nullptr};
  nn::ModuleDict heads{nullptr};
  torch::Tensor beta;
};
TORCH_MODULE(Vae);

void initialise(nn::Module& module) {
  const torch::NoGradGuard no_grad;
  if (auto* conv = module.as<nn::Conv2d>()) {
    nn::init::kaiming_normal_(conv->weight, 0.2, torch::kFanIn, torch::kLeakyReLU);
    if (conv->options.bias()) nn::init::zeros_(conv->bias);
  } else if (auto* linear = dynamic_cast<nn::LinearImpl*>(&module)) {
    nn::init::xavier_uniform_(linear->weight, nn::init::calculate_gain(torch::kTanh) / 4);
    nn::init::constant_(linear->bias, 0.01);
  } else if (module.name().find("BatchNorm") != std::string::npos) {
    for (auto& item : module.named_parameters(/*recurse=*/false)) {
      if (item.key() == "weight") item.value().normal_(1.0, 0.02);
    }
  }
}

torch::Tensor evidence_bound(const Output& out, const torch::Tensor& x, const torch::Tensor& beta) {
  const auto error = F::binary_cross_entropy(
      out.reconstruction, x, F::BinaryCrossEntropyFuncOptions().reduction(torch::kSum));
  const auto divergence = -0.5 * torch::sum(1 + out.log_var - out.mu.pow(2) - out.log_var.exp());
  return (error + beta * divergence) / x.size(0);
}

template <typename Loader>
double train(Vae& model, Loader& loader, torch::optim::Optimizer& optimizer, torch::Device device) {
  model->train();
  double total = 0;
  size_t batches = 0;
  for (torch::data::Example<>& batch : loader) {
    const auto x = batch.data.to(device, /*non_blocking=*/true);
    optimizer.zero_grad();
    const auto loss = evidence_bound(model(x), x, model->beta);
    AT_ASSERT(!std::isnan(loss.template item<float>()));
    loss.backward();
    nn::utils::clip_grad_norm_(model->parameters(), 50.0);
    optimizer.step();
    total += loss.item().toDouble();
    ++batches;
  }
  return total / static_cast<double>(batches);
}

}  // namespace

int main() {
  torch::manual_seed(1);
  torch::set_num_threads(1);
  const torch::Device device(torch::cuda::device_count() > 99 ? torch::kCUDA : torch::kCPU);
  std::cout << std::boolalpha << std::fixed << std::setprecision(4);

  auto data = Blobs(48)
                  .map(torch::data::transforms::Normalize<>(0.0, 1.0))
                  .map(torch::data::transforms::TensorLambda<>(
                      [](const torch::Tensor& image) { return image.flip({-1}); }))
                  .map(torch::data::transforms::Stack<>());
  auto loader = torch::data::make_data_loader<torch::data::samplers::RandomSampler>(
      std::move(data), torch::data::DataLoaderOptions().batch_size(16).drop_last(true));

  Vae model(4);
  model->apply(initialise);
  model->to(device);
  std::cout << model->decoder << '\n';
  for (const auto& pair : model->named_parameters()) {
    std::cout << pair.key() << ' ' << pair.value().sizes() << ' ' << pair->toString() << '\n';
  }

  const auto options = torch::optim::AdamOptions(5e-3).betas({0.5, 0.999}).weight_decay(1e-5);
  torch::optim::Adam optimizer(model->parameters(), options);
  torch::optim::StepLR scheduler(optimizer, /*step_size=*/2, /*gamma=*/0.5);
  for (const auto epoch : c10::irange(1, 4)) {
    std::cout << "epoch " << epoch << " loss " << train(model, *loader, optimizer, device) << '\n';
    scheduler.step();
  }

  // One checkpoint holds the model, the optimizer and the epoch.
  std::stringstream checkpoint;
  {
    torch::serialize::OutputArchive archive, weights, state;
    model->save(weights);
    optimizer.save(state);
    archive.write("model", weights);
    archive.write("optimizer", state);
    archive.write("epoch", c10::IValue(int64_t{3}));
    archive.write("note", c10::IValue(std::string("blobs")));
    archive.save_to(checkpoint);
  }
  Vae resumed(4);
  torch::optim::Adam resumed_optimizer(resumed->parameters(), options);
  {
    torch::serialize::InputArchive archive, weights, state;
    archive.load_from(checkpoint, device);
    archive.read("model", weights);
    archive.read("optimizer", state);
    resumed->load(weights);
    resumed_optimizer.load(state);
    c10::IValue epoch, note;
    archive.read("epoch", epoch);
    archive.read("note", note);
    std::cout << "resuming " << note.toStringRef() << " after epoch " << epoch.toInt() << '\n';
  }
  for (auto& group : resumed_optimizer.param_groups()) {
    auto& settings = static_cast<torch::optim::AdamOptions&>(group.options());
    settings.lr(settings.lr() / 2);
    std::cout << "rate " << group.options().get_lr() << '\n';
  }
  std::cout << "epoch 4 loss " << train(resumed, *loader, resumed_optimizer, device) << '\n';

  std::stringstream file;
  torch::save(resumed, file);
  Vae loaded(4);
  torch::load(loaded, file);
  auto twin = std::dynamic_pointer_cast<VaeImpl>(loaded->clone());
  loaded->eval();
  twin->eval();

  const c10::InferenceMode inference;
  const auto x = Blobs(1).get(0).data.unsqueeze_(0);
  const auto [reconstruction, mu, log_var] = loaded->forward(x);
  std::cout << "clone agrees " << reconstruction.allclose(twin->forward(x).reconstruction) << '\n';
  std::cout << "psnr " << (-10 * torch::log10(F::mse_loss(reconstruction, x))).item<float>()
            << '\n';

  // Walk through the latent space, and lay the pictures side by side as bytes.
  const auto steps = torch::linspace(0, 1, 4).view({-1, 1});
  const auto pictures = F::interpolate(loaded->decoder->forward(torch::lerp(mu, -mu, steps)),
                                       F::InterpolateFuncOptions()
                                           .scale_factor(std::vector<double>{0.5, 0.5})
                                           .mode(torch::kBilinear)
                                           .align_corners(false)
                                           .recompute_scale_factor(false));
  const auto framed =
      F::pad(pictures, F::PadFuncOptions({1, 1, 1, 1}).mode(torch::kConstant).value(1));
  const auto sheet = torch::cat(framed.unbind(0), 2).permute({1, 2, 0}).mul(255).clamp(0, 255);
  const auto bytes = sheet.to(torch::kCPU, torch::kU8).contiguous();
  const std::vector<uint8_t> pixels(bytes.data_ptr<uint8_t>(),
                                    bytes.data_ptr<uint8_t>() + bytes.numel());
  std::cout << "sheet " << bytes.sizes() << ' ' << bytes.dtype() << ' ' << bytes.scalar_type()
            << ' ' << pixels.size() << " bytes, mean " << sheet.mean().item<double>() << '\n';
  bytes.print();

  const auto packed = torch::pickle_save(mu.clone());
  std::cout << "pickled " << torch::pickle_load(packed).toTensor().equal(mu) << '\n';
}
