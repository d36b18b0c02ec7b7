// The fields are those of PKWARE's APPNOTE.TXT, in its order.
#include <torch/serialize/impl/Zip.h>
#include <zlib.h>

namespace torch::serialize::impl {
namespace {

constexpr uint16_t kVersion = 45;            // The first with 64-bit sizes.
constexpr uint32_t kSeeZip64 = 0xffff'ffff;  // The real number is in a 64-bit field.
constexpr uint16_t kZip64Field = 1;
constexpr uint16_t kPaddingField = 0x4246;  // "FB", as PyTorch names it.
constexpr size_t kAlignment = 64;

template <class... T>
void append(std::string& out, T... numbers) {
  (append_number<T>(out, numbers), ...);
}

// What a record's own header and its entry in the directory have in common.
void append_description(std::string& out, const std::string& name, uint32_t checksum,
                        size_t extra_bytes) {
  constexpr uint16_t kFlags = 0x0808;  // The checksum follows the bytes; names are UTF-8.
  constexpr uint16_t kStored = 0;
  constexpr uint32_t kStartOf1980 = 0x0021'0000;  // Equal tensors give equal files.
  append(out, kVersion, kFlags, kStored, kStartOf1980, checksum, kSeeZip64, kSeeZip64,
         static_cast<uint16_t>(name.size()), static_cast<uint16_t>(extra_bytes));
}

}  // namespace

void ZipWriter::add(const std::string& name, std::string_view bytes) {
  // The header, padded so that the bytes are aligned.
  const uint64_t start = position();
  const uint64_t size = bytes.size();
  constexpr size_t kFixed = 30;
  constexpr size_t kExtra = 24;
  const auto padding = static_cast<uint16_t>(-(start + kFixed + name.size() + kExtra) % kAlignment);
  pending_ += "PK\3\4";
  append_description(pending_, name, 0, kExtra + padding);
  pending_ += name;
  append(pending_, kZip64Field, uint16_t{16}, uint64_t{0}, uint64_t{0}, kPaddingField, padding);
  pending_.append(padding, 'Z');

  // The bytes. Summing our own copy keeps the file valid while another thread trains the tensor.
  uLong sum = 0;
  while (!bytes.empty()) {
    if (pending_.size() >= Source::kPiece) flush();
    const size_t before = pending_.size();
    pending_ += bytes.substr(0, Source::kPiece - before);
    const size_t count = pending_.size() - before;
    sum = crc32_z(sum, reinterpret_cast<const Bytef*>(pending_.data() + before), count);
    bytes.remove_prefix(count);
  }
  const auto checksum = static_cast<uint32_t>(sum);
  pending_ += "PK\7\10";
  append(pending_, checksum, size, size);

  // Its entry in the directory, which has no comment, disk number or attributes.
  directory_ += "PK\1\2";
  append(directory_, kVersion);
  append_description(directory_, name, checksum, 28);
  append(directory_, uint16_t{0}, uint16_t{0}, uint16_t{0}, uint32_t{0}, kSeeZip64);
  directory_ += name;
  append(directory_, kZip64Field, uint16_t{24}, size, size, start);
  ++count_;
}

void ZipWriter::finish() {
  const uint64_t start = position();
  const uint64_t size = directory_.size();
  constexpr uint32_t kFirstDisk = 0;
  pending_ += directory_;

  // Where the directory is; where that note is; and the 32-bit note that readers look for first.
  pending_ += "PK\6\6";
  append(pending_, uint64_t{44}, kVersion, kVersion, kFirstDisk, kFirstDisk, count_, count_, size,
         start);
  pending_ += "PK\6\7";
  append(pending_, kFirstDisk, start + size, uint32_t{1});
  pending_ += "PK\5\6";
  const auto count = static_cast<uint16_t>(std::min<uint64_t>(count_, 0xffff));
  const auto clamped = [](uint64_t number) {
    return static_cast<uint32_t>(std::min<uint64_t>(number, kSeeZip64));
  };
  append(pending_, kFirstDisk, count, count, clamped(size), clamped(start), uint16_t{0});
  flush();
}

void ZipWriter::flush() {
  sink_(pending_);
  flushed_ += pending_.size();
  pending_.clear();
}

}  // namespace torch::serialize::impl
