#include <tests/support/Support.h>
#include <zlib.h>

#include <cstdlib>
#include <filesystem>
#include <fstream>

namespace torch::test {
namespace {

using data::datasets::MNIST;

std::string idx(const std::vector<uint32_t>& sizes, const std::string& elements) {
  std::string bytes{'\0', '\0', '\x08', static_cast<char>(sizes.size())};
  for (const uint32_t size : sizes) {
    for (int shift = 24; shift >= 0; shift -= 8) bytes += static_cast<char>(size >> shift);
  }
  return bytes + elements;
}

std::string gzipped(std::string bytes) {
  z_stream stream{};
  deflateInit2(&stream, Z_BEST_SPEED, Z_DEFLATED, /*gzip's header=*/15 + 16, 8, Z_DEFAULT_STRATEGY);
  std::string packed(deflateBound(&stream, bytes.size()), '\0');
  stream.next_in = reinterpret_cast<Bytef*>(bytes.data());
  stream.avail_in = bytes.size();
  stream.next_out = reinterpret_cast<Bytef*>(packed.data());
  stream.avail_out = packed.size();
  deflate(&stream, Z_FINISH);
  packed.resize(stream.total_out);
  deflateEnd(&stream);
  return packed;
}

// A folder of its own, which starts with two good images of 1 by 3 pixels.
class Mnist : public testing::Test {
 protected:
  void SetUp() override {
    ASSERT_NE(mkdtemp(root_.data()), nullptr);
    write(kImages, images_);
    write(kLabels, labels_);
  }
  void TearDown() override { std::filesystem::remove_all(root_); }

  void write(const std::string& name, const std::string& bytes) const {
    std::ofstream(root_ + "/" + name, std::ios::binary) << bytes;
  }
  void expect_the_good_data(MNIST::Mode mode = MNIST::Mode::kTrain) const {
    const MNIST set(root_, mode);
    EXPECT_PRINTS(set.images().sizes(), "[2, 1, 1, 3]");
    EXPECT_ABOUT(set.images(), 0, 0.2, 0.4, 0.6, 0.8, 1);
    EXPECT_SAME(set.targets(), tensor({7, 9}));
  }

  static constexpr const char* kImages = "train-images-idx3-ubyte";
  static constexpr const char* kLabels = "train-labels-idx1-ubyte";
  std::string root_ = testing::TempDir() + "tensorglass-mnist-XXXXXX";
  std::string images_ = idx({2, 1, 3}, std::string("\x00\x33\x66\x99\xCC\xFF", 6));
  std::string labels_ = idx({2}, "\x07\x09");
};

TEST_F(Mnist, ReadsPlainFiles) { expect_the_good_data(); }

TEST_F(Mnist, ReadsGzippedFilesWithOrWithoutTheEnding) {
  write("t10k-images-idx3-ubyte.gz", gzipped(images_));
  write("t10k-labels-idx1-ubyte", gzipped(labels_));
  expect_the_good_data(MNIST::Mode::kTest);
}

TEST_F(Mnist, ReadsAFileLongerThanItsFirstBuffer) {
  std::string pixels(2 * 1000 * 1100, '\0');
  pixels.front() = pixels.back() = '\xFF';
  write(kImages, gzipped(idx({2, 1000, 1100}, pixels)));
  EXPECT_VALUES(MNIST(root_).images().view(-1).nonzero(), 0, 2199999);
}

TEST_F(Mnist, GivesItemsByIndex) {
  MNIST set(root_);
  EXPECT_EQ(*set.size(), 2);
  EXPECT_ABOUT(set.get(1).data, 0.6, 0.8, 1);
  EXPECT_VALUES(set.get_batch({1, 0}).at(1).target, 7);
  EXPECT_RAISES(IndexError, set.get(2), "MNIST", "item 2");
}

TEST_F(Mnist, GatheredBatchIsTheStackOfNormalizedItems) {
  using data::transforms::Stack;
  auto items = MNIST(root_).map(data::transforms::Normalize<>(0.3, 0.35));
  const data::Example<> stacked = Stack<>().apply_batch(items.get_batch({1, 0, 1}));
  const data::Example<> gathered = items.map(Stack<>()).get_batch({1, 0, 1});
  EXPECT_SAME(gathered.data, stacked.data);
  EXPECT_SAME(gathered.target, stacked.target);
}

TEST_F(Mnist, MissingOrUnreadableFileIsNamed) {
  EXPECT_ERROR(MNIST(root_, MNIST::Mode::kTest), "MNIST", root_ + "/t10k-images-idx3-ubyte");
  std::filesystem::create_directory(root_ + "/t10k-images-idx3-ubyte");
  EXPECT_ERROR(MNIST(root_, MNIST::Mode::kTest), "MNIST", "cannot read", "t10k-images");
}

TEST_F(Mnist, FileCutShortAnywhereIsRefused) {
  for (const std::string& whole : {images_, gzipped(images_)}) {
    for (size_t length = 0; length < whole.size(); ++length) {
      SCOPED_TRACE(str(length, " of ", whole.size(), " bytes"));
      write(kImages, whole.substr(0, length));
      EXPECT_ERROR(MNIST(root_), "MNIST", kImages, "truncated");
    }
  }
}

TEST_F(Mnist, DamagedChecksumIsRefused) {
  std::string packed = gzipped(images_);
  packed[packed.size() - 6] ^= 1;
  write(kImages, packed);
  EXPECT_ERROR(MNIST(root_), "MNIST", "cannot read", kImages);
}

TEST_F(Mnist, HeaderThatLiesIsRefusedWithoutAllocatingWhatItClaims) {
  write(kImages, idx({UINT32_MAX, 1000, 1000}, "abc"));
  EXPECT_ERROR(MNIST(root_), "MNIST", "[4294967295, 1000, 1000]", "it has 3");
  write(kImages, idx({UINT32_MAX, UINT32_MAX, UINT32_MAX}, ""));
  EXPECT_ERROR(MNIST(root_), "MNIST", "impossible");
  write(kImages, idx({0, UINT32_MAX, UINT32_MAX}, ""));
  EXPECT_ERROR(MNIST(root_), kImages, "impossible sizes [0, 4294967295, 4294967295]");
  write(kImages, images_ + "x");
  EXPECT_ERROR(MNIST(root_), "MNIST", "goes on past the 6 bytes");
  write(kImages, labels_);
  EXPECT_ERROR(MNIST(root_), "MNIST", "not an IDX file", "3 dimensions");
}

TEST_F(Mnist, CountsOfImagesAndLabelsMustAgree) {
  write(kLabels, idx({3}, "abc"));
  EXPECT_ERROR(MNIST(root_), "MNIST", "2 images", "3 labels");
}

}  // namespace
}  // namespace torch::test
