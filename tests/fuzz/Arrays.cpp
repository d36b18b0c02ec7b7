// `.safetensors`, `.npy` and IDX: a header, and then elements.
#include <sys/mman.h>
#include <tests/fuzz/Target.h>
#include <torch/detail/Idx.h>
#include <torch/serialize/impl/InputFile.h>
#include <torch/serialize/impl/Npy.h>
#include <torch/serialize/impl/Safetensors.h>
#include <unistd.h>
#include <zlib.h>

#include <map>

namespace glass::fuzz {
namespace {

using namespace std::string_literals;

// An edit of a header makes the length before it wrong. So an input may leave the length out, and
// end its header with a newline.
std::string with_header_length(std::string_view input, const std::string& lead, size_t width) {
  if (!input.starts_with('{')) return std::string(input);
  std::string length;
  formats::append_number<uint64_t>(length, std::min(input.find('\n'), input.size() - 1) + 1);
  return lead + length.substr(0, width) + std::string(input);
}

std::map<std::string, std::string> contents_of(std::string_view safetensors) {
  const formats::SourcePtr source = formats::memory_source(safetensors);
  std::map<std::string, std::string> contents;
  for (const auto& item : formats::read_safetensors(*source, c10::kCPU))
    contents["tensor " + item.key()] = description_of(*item);
  for (const auto& item : formats::read_safetensors_metadata(*source))
    contents["text " + item.key()] = *item;
  return contents;
}

bool run_safetensors(std::string_view input) {
  const std::string file = with_header_length(input, "", 8);
  const formats::SourcePtr source = formats::memory_source(file);
  formats::NamedTensors tensors;
  if (!accepts_file([&] { tensors = formats::read_safetensors(*source, c10::kCPU); })) return false;
  const std::string saved = written_by([&](formats::Sink sink) {
    formats::write_safetensors(sink, tensors, formats::read_safetensors_metadata(*source));
  });
  require(contents_of(saved) == contents_of(file), "saving and loading changed it");
  return true;
}

Seeds safetensors_seeds() {
  Seeds seeds = fixtures(".safetensors");
  seeds.emplace_back("{}");
  seeds.push_back(R"({"__metadata__":{"k":"\u00e9"},"a":{"dtype":"I16","shape":[1,2],)"
                  R"("data_offsets":[0,4],"other":[null,true,-1.5,{"x":"y"}]}})"
                  "\nabcd"s);
  return seeds;
}

at::Tensor load_array(std::string_view file) {
  return formats::read_npy(*formats::memory_source(file), c10::kCPU);
}

bool run_npy(std::string_view input) {
  at::Tensor array;
  if (!accepts_file([&] { array = load_array(with_header_length(input, "\x93NUMPY\2\0"s, 4)); }))
    return false;
  const std::string saved =
      written_by([&](formats::Sink sink) { formats::write_npy(sink, array); });
  require(description_of(load_array(saved)) == description_of(array),
          "saving and loading changed it");
  return true;
}

Seeds npy_seeds() {
  Seeds seeds = fixtures(".npy");
  seeds.emplace_back("{'descr': '>i2', 'fortran_order': True, 'shape': (2L, 1, 2), }\nabcdefgh");
  seeds.emplace_back("{\"shape\": (0, 7), 'descr': '|b1', 'fortran_order': False}\n");
  return seeds;
}

// A file that lives in memory, for a reader that takes only a path.
class MemoryFile {
 public:
  MemoryFile() { require(descriptor_ >= 0, "no file could be made"); }
  MemoryFile(const MemoryFile&) = delete;
  MemoryFile& operator=(const MemoryFile&) = delete;
  ~MemoryFile() { close(descriptor_); }

  std::string path() const { return "/proc/self/fd/" + std::to_string(descriptor_); }

  // `mode` is gzopen's: "w1" packs the bytes, and "wT" leaves them as they are.
  void fill(std::string_view bytes, const char* mode) const {
    gzFile file = gzopen(path().c_str(), mode);
    require(gzfwrite(bytes.data(), 1, bytes.size(), file) == bytes.size() && gzclose(file) == Z_OK,
            "zlib failed");
  }

 private:
  int descriptor_ = memfd_create("fuzz", 0);
};

// The bytes that the file must hold, once unpacked, if it is read with this rank.
std::optional<std::string> idx_spelling(const MemoryFile& file, int rank) {
  at::Tensor tensor;
  if (const auto error = refusal_of([&] { tensor = torch::detail::read_idx(file.path(), rank); })) {
    require(error->find(file.path()) != std::string::npos, "an error names no file: " + *error);
    return std::nullopt;
  }
  std::string bytes = {0, 0, 8, static_cast<char>(tensor.dim())};
  for (const int64_t size : tensor.sizes())
    formats::append_number<uint32_t>(bytes, __builtin_bswap32(static_cast<uint32_t>(size)));
  if (tensor.numel() > 0) bytes.append(static_cast<char*>(tensor.data_ptr()), tensor.nbytes());
  return bytes;
}

bool run_idx(std::string_view input) {
  const MemoryFile file;
  file.fill(input, "wT");
  if (input.starts_with("\x1f\x8b")) return idx_spelling(file, 1) || idx_spelling(file, 3);

  const int rank = input.size() > 3 && input[3] == 1 ? 1 : 3;
  const std::optional<std::string> plain = idx_spelling(file, rank);
  require(!plain || *plain == input, "the tensor is not what the file holds");
  file.fill(input, "w1");
  require(idx_spelling(file, rank) == plain, "gzip changed the outcome");
  return plain.has_value();
}

Seeds idx_seeds() {
  Seeds seeds = {"\0\0\x08\1\0\0\0\3\7\0\x09"s,
                 "\0\0\x08\3\0\0\0\2\0\0\0\2\0\0\0\3"s + std::string(12, 'p'),
                 "\0\0\x08\3\0\0\0\0\0\0\0\x1c\0\0\0\x1c"s};
  for (const std::string& plain : Seeds(seeds)) {
    for (const char* mode : {"w0", "w9"}) {
      const MemoryFile file;
      file.fill(plain, mode);
      const formats::SourcePtr packed = formats::file_source(file.path());
      seeds.push_back(packed->read_text(0, packed->size(), ""));
    }
  }
  return seeds;
}

}  // namespace

const Target kSafetensors = {"safetensors", run_safetensors, safetensors_seeds};
const Target kNpy = {"npy", run_npy, npy_seeds};
const Target kIdx = {"idx", run_idx, idx_seeds};

}  // namespace glass::fuzz
