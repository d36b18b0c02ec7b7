#include <torch/data/datasets/mnist.h>
#include <torch/detail/Idx.h>

#include <filesystem>

namespace torch::data::datasets {
namespace {

Tensor read_part(const std::string& root, MNIST::Mode mode, const char* part, int rank) {
  const std::string name =
      str(mode == MNIST::Mode::kTrain ? "train-" : "t10k-", part, "-idx", rank, "-ubyte");
  const std::string path = (std::filesystem::path(root) / name).string();
  std::error_code ignored;
  const bool only_packed =
      !std::filesystem::exists(path, ignored) && std::filesystem::exists(path + ".gz", ignored);
  try {
    return torch::detail::read_idx(only_packed ? path + ".gz" : path, rank);
  } catch (Error& error) {
    error.note_operator("MNIST");
    throw;
  }
}

}  // namespace

MNIST::MNIST(const std::string& root, Mode mode)
    : mode_(mode),
      images_(read_part(root, mode, "images", 3).unsqueeze(1).to(kFloat).div_(255)),
      targets_(read_part(root, mode, "labels", 1).to(kLong)) {
  TORCH_CHECK(images_.size(0) == targets_.size(0), "MNIST: '", root, "' has ", images_.size(0),
              " images, but ", targets_.size(0), " labels");
}

Example<> MNIST::get(size_t index) {
  TORCH_CHECK_INDEX(index < size(), "MNIST: there is no item ", index, " among ", images_.size(0));
  return {images_[static_cast<int64_t>(index)], targets_[static_cast<int64_t>(index)]};
}

}  // namespace torch::data::datasets

namespace torch::data::detail {

std::optional<Example<>> Gather<datasets::MNIST>::batch(const datasets::MNIST& set,
                                                        ArrayRef<size_t> indices) {
  std::optional<Tensor> images = gather_rows(set.images(), indices);
  std::optional<Tensor> targets = gather_rows(set.targets(), indices);
  if (!images || !targets) return std::nullopt;
  return Example<>(*std::move(images), *std::move(targets));
}

}  // namespace torch::data::detail
