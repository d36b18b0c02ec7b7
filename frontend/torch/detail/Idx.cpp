#include <ATen/ops/factories.h>
#include <torch/detail/Idx.h>
#include <zlib.h>

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <memory>

namespace torch::detail {
namespace {

constexpr uint8_t kUnsignedByteCode = 0x08;

// zlib passes a file that is not gzipped through as it is.
class Reader {
 public:
  explicit Reader(const std::string& path)
      : path_(path), file_(gzopen(path.c_str(), "rb"), gzclose) {
    TORCH_CHECK(file_, "cannot open '", path, "': ", std::strerror(errno));
  }

  // Reads `count` bytes, or as many as are left.
  int64_t read(uint8_t* into, int64_t count) {
    const size_t got = gzfread(into, 1, static_cast<size_t>(count), file_.get());
    int status = Z_OK;
    const char* problem = gzerror(file_.get(), &status);
    TORCH_CHECK(status != Z_BUF_ERROR, "'", path_,
                "' is truncated: its compressed data ends early");
    TORCH_CHECK(status == Z_OK, "cannot read '", path_, "': ", problem);
    return static_cast<int64_t>(got);
  }

  std::array<uint8_t, 4> read_header_word() {
    std::array<uint8_t, 4> word{};
    TORCH_CHECK(read(word.data(), 4) == 4, "'", path_, "' is truncated: it ends inside its header");
    return word;
  }

 private:
  const std::string& path_;
  std::unique_ptr<gzFile_s, int (*)(gzFile)> file_;
};

}  // namespace

at::Tensor read_idx(const std::string& path, int rank) {
  Reader reader(path);
  const std::array<uint8_t, 4> magic{0, 0, kUnsignedByteCode, static_cast<uint8_t>(rank)};
  TORCH_CHECK(reader.read_header_word() == magic, "'", path, "' is not an IDX file of bytes in ",
              rank, " dimensions");
  c10::DimVector sizes;
  int64_t product = 1;  // Of the sizes but 0, which must fit even in a tensor with no elements.
  for (int d = 0; d < rank; ++d) {
    int64_t size = 0;
    for (const uint8_t byte : reader.read_header_word()) size = size << 8 | byte;
    sizes.push_back(size);
    TORCH_CHECK(!__builtin_mul_overflow(product, std::max<int64_t>(size, 1), &product), "'", path,
                "' claims the impossible sizes ", sizes);
  }
  const int64_t count = std::ranges::count(sizes, 0) == 0 ? product : 0;

  // The tensor grows with what the file really holds, not with what its header claims.
  at::Tensor bytes = at::empty(0, at::kByte);
  for (int64_t done = 0; done < count; done = bytes.numel()) {
    bytes.resize_(std::min(count, std::max(4 * done, int64_t{1} << 20)));
    const int64_t got = reader.read(bytes.data_ptr<uint8_t>() + done, bytes.numel() - done);
    TORCH_CHECK(done + got == bytes.numel(), "'", path, "' is truncated: the sizes ", sizes,
                " need ", count, " bytes, and it has ", done + got);
  }
  uint8_t extra = 0;
  TORCH_CHECK(reader.read(&extra, 1) == 0, "'", path, "' goes on past the ", count,
              " bytes that the sizes ", sizes, " need");
  return bytes.view(sizes);
}

}  // namespace torch::detail
