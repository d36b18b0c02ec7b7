/// \file
/// Named values on their way to a file, and on their way back.
///
/// A module or an optimizer saves itself by writing into an OutputArchive. The file is the one that
/// Python's `torch.save` makes of a dict, with a nested dict for each nested archive. An
/// InputArchive opens such a file, one that libtorch wrote, or a `.safetensors` file. See
/// \ref book_checkpoints.
///
/// In PyTorch: torch/serialize/input-archive.h and output-archive.h, which wrap a TorchScript
/// module.
#pragma once

#include <ATen/core/Dict.h>
#include <ATen/core/Tuple.h>
#include <torch/ordered_dict.h>

#include <functional>
#include <iosfwd>

/// Saving and loading.
namespace torch::serialize {

/// Collects values by name. It shares the tensors that it is given, and copies none.
class OutputArchive final {
 public:
  /// An empty one.
  OutputArchive();
  OutputArchive(const OutputArchive&) = delete;
  OutputArchive& operator=(const OutputArchive&) = delete;
  /// \name Moving
  /// @{
  OutputArchive(OutputArchive&&) = default;
  OutputArchive& operator=(OutputArchive&&) = default;
  /// @}

  /// \name Adding a value, which replaces an earlier one of that name
  /// The file does not tell buffers from parameters.
  /// @{
  void write(const std::string& key, const c10::IValue& ivalue);
  void write(const std::string& key, const at::Tensor& tensor, bool is_buffer = false);
  void write(const std::string& key, OutputArchive& nested_archive);
  /// @}

  /// The same as write().
  template <class... Ts>
  void operator()(Ts&&... ts) {
    write(std::forward<Ts>(ts)...);
  }

  /// Adds each value of `other` as `prefix.key`, as a `state_dict` names them. libtorch lacks this.
  void merge(const std::string& prefix, const OutputArchive& other);

  /// The dict of what has been written. libtorch lacks this.
  const c10::IValue& entries() const { return entries_; }

  /// Writes a file. If that fails, an older file of the same name is left whole.
  void save_to(const std::string& filename);
  /// Writes to a stream, which need not be able to seek.
  void save_to(std::ostream& stream);
  /// Hands the bytes, in order, to `func`, which returns how many it took.
  void save_to(const std::function<size_t(const void*, size_t)>& func);

 private:
  friend OutputArchive& operator<<(OutputArchive& archive, const at::Tensor& tensor);
  friend OutputArchive& operator<<(OutputArchive& archive, const std::vector<at::Tensor>& tensors);

  const c10::IValue& content() const { return whole_.isNone() ? entries_ : whole_; }

  c10::IValue entries_;
  c10::IValue whole_;  // A tensor or a list that is all there is, and is saved without a dict.
};

/// Gives out the values of a file by name. The items of a list are named "0", "1" and so on.
class InputArchive final {
 public:
  /// An empty one.
  InputArchive() = default;
  InputArchive(const InputArchive&) = delete;
  InputArchive& operator=(const InputArchive&) = delete;
  /// \name Moving
  /// @{
  InputArchive(InputArchive&&) = default;
  InputArchive& operator=(InputArchive&&) = default;
  /// @}

  /// \name Reading a value, which must be there
  /// A defined `tensor` keeps its identity, and takes the sizes and values that were
  /// saved. A nested archive is a dict, a list, or the values whose names start with `key` and a
  /// dot.
  /// @{
  void read(const std::string& key, c10::IValue& ivalue);
  void read(const std::string& key, at::Tensor& tensor, bool is_buffer = false);
  void read(const std::string& key, InputArchive& archive);
  /// @}

  /// The same as read().
  template <class... Ts>
  void operator()(Ts&&... ts) {
    read(std::forward<Ts>(ts)...);
  }

  /// \name Reading a value, or returning false if there is none of that name and kind
  /// @{
  bool try_read(const std::string& key, c10::IValue& ivalue);
  bool try_read(const std::string& key, at::Tensor& tensor, bool is_buffer = false);
  bool try_read(const std::string& key, InputArchive& archive);
  /// @}

  /// \name Opening a file, a stream, bytes in memory, or whatever `read_func` reads
  /// Tensors go to `device`, or else to where they were when they were saved.
  /// @{
  void load_from(const std::string& filename, std::optional<c10::Device> device = std::nullopt);
  void load_from(std::istream& stream, std::optional<c10::Device> device = std::nullopt);
  void load_from(const char* data, size_t size, std::optional<c10::Device> device = std::nullopt);
  void load_from(const std::function<size_t(uint64_t pos, void* buf, size_t nbytes)>& read_func,
                 const std::function<size_t()>& size_func,
                 std::optional<c10::Device> device = std::nullopt);
  /// @}

  /// The names, in the order of the file.
  std::vector<std::string> keys();
  /// Every tensor at any depth, under a dotted name such as "conv.weight". libtorch lacks this.
  OrderedDict<std::string, at::Tensor> tensors() const;
  /// What errors call the file that was opened. libtorch lacks this.
  const std::string& origin() const { return origin_; }

 private:
  void adopt(const c10::IValue& content, std::string origin);
  [[noreturn]] void fail_absent(const char* kind, const std::string& key) const;

  OrderedDict<std::string, c10::IValue> entries_;
  std::string origin_ = "an archive";
};

/// \name A tensor, a list of them or a `state_dict` as the whole of an archive
/// @{
OutputArchive& operator<<(OutputArchive& archive, const at::Tensor& tensor);
OutputArchive& operator<<(OutputArchive& archive, const std::vector<at::Tensor>& tensors);
OutputArchive& operator<<(OutputArchive& archive,
                          const OrderedDict<std::string, at::Tensor>& tensors);
InputArchive& operator>>(InputArchive& archive, at::Tensor& tensor);
InputArchive& operator>>(InputArchive& archive, std::vector<at::Tensor>& tensors);
InputArchive& operator>>(InputArchive& archive, OrderedDict<std::string, at::Tensor>& tensors);
/// @}

}  // namespace torch::serialize
