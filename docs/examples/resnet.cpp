// Says what a picture shows, with the published weights of ResNet-18.
//
//     hf download timm/resnet18.a1_in1k model.safetensors --local-dir resnet18
//     resnet resnet18/model.safetensors picture.ppm
#include "resnet.h"

#include <glass/Formats.h>

#include <fstream>

// A binary PPM file with no comments, as [3, height, width] with values from 0 to 1.
torch::Tensor read_ppm(const char* path) {
  std::ifstream file(path, std::ios::binary);
  std::string magic;
  int64_t width = 0, height = 0, white = 0;
  (file >> magic >> width >> height >> white).get();
  TORCH_CHECK(file && magic == "P6" && white == 255 && std::min(width, height) > 0 &&
                  std::max(width, height) <= 16384,
              path, " cannot be read as a binary PPM file of 8 bits, up to 16384 pixels a side");
  const torch::Tensor pixels = torch::empty({height, width, 3}, torch::kUInt8);
  TORCH_CHECK(file.read(static_cast<char*>(pixels.data_ptr()), pixels.numel()), path,
              " is cut short");
  return pixels.permute({2, 0, 1}) / 255.0;
}

// The middle square, at the size and with the statistics that the network was trained on.
torch::Tensor prepare(const torch::Tensor& image) {
  const int64_t height = image.size(1), width = image.size(2), side = std::min(height, width);
  const torch::Tensor square =
      image.narrow(1, (height - side) / 2, side).narrow(2, (width - side) / 2, side);
  const torch::Tensor mean = torch::tensor({0.485, 0.456, 0.406}).view({3, 1, 1});
  const torch::Tensor deviation = torch::tensor({0.229, 0.224, 0.225}).view({3, 1, 1});
  return (torch::adaptive_avg_pool2d(square.unsqueeze(0), {224, 224}) - mean) / deviation;
}

int main(int argc, char** argv) try {
  TORCH_CHECK(argc == 3, "usage: resnet WEIGHTS.safetensors PICTURE.ppm");
  resnet::ResNet18 model;
  model->load_state_dict(glass::load_safetensors(argv[1]));
  model->eval();

  const torch::InferenceMode inference;
  const auto [chances, classes] = model(prepare(read_ppm(argv[2])))[0].softmax(0).topk(5);
  for (int64_t i = 0; i < 5; ++i) {
    std::cout << "ImageNet class " << classes[i].item<int64_t>() << ": "
              << 100 * chances[i].item<float>() << "%\n";
  }
} catch (const c10::Error& error) {
  std::cerr << error.what_without_backtrace() << '\n';
  return 1;
}
