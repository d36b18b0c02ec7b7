#include <glass/impl/formats/Zip.h>
#include <minizip/unzip.h>
#include <zlib.h>

#include <algorithm>
#include <exception>
#include <vector>

namespace glass::impl {
namespace {

// A Source as minizip wants it: with a position, with a buffer since it reads byte by byte, and
// with no exception passing through its C frames.
class Cursor {
 public:
  explicit Cursor(Source& source) : source_(source) {}

  zlib_filefunc64_def functions() {
    zlib_filefunc64_def table{};
    table.opaque = this;
    table.zopen64_file = [](void* self, const void*, int) { return self; };
    table.zread_file = [](void* self, void*, void* into, uLong count) -> uLong {
      return static_cast<Cursor*>(self)->read(static_cast<char*>(into), count);
    };
    table.ztell64_file = [](void* self, void*) -> ZPOS64_T {
      return static_cast<Cursor*>(self)->position_;
    };
    table.zseek64_file = [](void* self, void*, ZPOS64_T offset, int origin) {
      return static_cast<Cursor*>(self)->seek(offset, origin);
    };
    table.zclose_file = [](void*, void*) { return 0; };
    table.zerror_file = [](void*, void*) { return 1; };  // Asked only after a short read.
    return table;
  }

  // Throws unless a call of minizip went well.
  void check(bool succeeded, const char* problem) const {
    if (failure_) std::rethrow_exception(failure_);
    TORCH_CHECK(succeeded, "it is truncated or corrupt: ", problem);
  }

 private:
  long seek(uint64_t offset, int origin) {
    if (origin == ZLIB_FILEFUNC_SEEK_CUR) offset += position_;
    if (origin == ZLIB_FILEFUNC_SEEK_END) offset += source_.size();
    position_ = std::min(offset, source_.size());
    return position_ == offset ? 0 : -1;
  }

  size_t read(char* into, size_t count) try {
    count = std::min<uint64_t>(count, source_.size() - position_);
    if (position_ < window_start_ || position_ + count > window_start_ + window_.size()) {
      const uint64_t wanted = std::max<uint64_t>(count, 512);
      window_ = source_.read_text(position_, std::min(wanted, source_.size() - position_), "");
      window_start_ = position_;
    }
    window_.copy(into, count, position_ - window_start_);
    position_ += count;
    return count;
  } catch (const std::exception&) {
    failure_ = std::current_exception();
    return 0;
  }

  Source& source_;
  uint64_t position_ = 0;
  std::string window_;
  uint64_t window_start_ = 0;
  std::exception_ptr failure_;
};

ZipRecord current_record(unzFile archive, const Cursor& cursor) {
  constexpr const char* kBadEntry = "an entry of its zip directory cannot be read";
  unz_file_info64 info{};
  const auto get_info = [&](char* name, uLong room) {
    return unzGetCurrentFileInfo64(archive, &info, name, room, nullptr, 0, nullptr, 0) == UNZ_OK;
  };
  cursor.check(get_info(nullptr, 0), kBadEntry);
  std::string name(info.size_filename, '\0');
  cursor.check(get_info(name.data(), name.size()), kBadEntry);

  const bool is_deflated = info.compression_method == Z_DEFLATED;
  TORCH_CHECK((info.flag & 1) == 0, "its record ", shown(name), " is encrypted");
  TORCH_CHECK(is_deflated || info.compression_method == 0, "its record ", shown(name),
              " is compressed by method ", info.compression_method, "; only deflate can be read");
  cursor.check(is_deflated || info.compressed_size == info.uncompressed_size,
               "a record that is not compressed has two different sizes");
  cursor.check(unzOpenCurrentFile2(archive, nullptr, nullptr, /*raw=*/1) == UNZ_OK,
               "a record is not where its zip directory says, or not as that describes it");
  const uint64_t offset = unzGetCurrentFileZStreamPos64(archive);
  unzCloseCurrentFile(archive);
  return {std::move(name),
          offset,
          info.compressed_size,
          info.uncompressed_size,
          static_cast<uint32_t>(info.crc),
          is_deflated};
}

uint32_t checksum_of(uint32_t so_far, const char* bytes, size_t count) {
  return static_cast<uint32_t>(crc32_z(so_far, reinterpret_cast<const Bytef*>(bytes), count));
}

}  // namespace

ZipReader::ZipReader(Source& source) : source_(source) {
  Cursor cursor(source);
  zlib_filefunc64_def functions = cursor.functions();
  const std::unique_ptr<void, int (*)(unzFile)> archive(unzOpen2_64("", &functions), unzClose);
  cursor.check(archive != nullptr, "it starts as a zip archive, but does not end with a directory");
  unz_global_info64 whole{};
  unzGetGlobalInfo64(archive.get(), &whole);

  uint64_t total = 0;
  for (uint64_t index = 0; index < whole.number_entry; ++index) {
    const int status = (index == 0 ? unzGoToFirstFile : unzGoToNextFile)(archive.get());
    cursor.check(status == UNZ_OK, "its zip directory has fewer entries than it claims");
    const ZipRecord record = current_record(archive.get(), cursor);
    source.require(record.offset, record.stored_size, "the record " + shown(record.name));
    // Records that overlapped would let a small file fill any amount of memory.
    total += record.stored_size;
    cursor.check(total <= source.size(), "its records overlap");
    TORCH_CHECK(records_.emplace(record.name, record).second, "it has two records called ",
                shown(record.name));
  }
}

void ZipReader::read(const ZipRecord& record, c10::function_ref<void*()> allocate) const {
  // Only inflating a record shows its size, so a large one is inflated twice.
  if (record.is_deflated && record.size > Source::kPiece) inflate(record, nullptr);
  char* into = static_cast<char*>(allocate());
  const uint32_t checksum = record.is_deflated ? inflate(record, into) : copy(record, into);
  // PyTorch can be told to leave the checksums out, and then writes 0.
  TORCH_CHECK(checksum == record.checksum || record.checksum == 0,
              "it is corrupt: the checksum of its record ", shown(record.name), " is wrong");
}

std::string ZipReader::read_text(const ZipRecord& record) const {
  std::string text;
  read(record, [&] { return text.resize(record.size), text.data(); });
  return text;
}

// Each piece is summed while it is still in the cache, and the sums are joined afterwards.
uint32_t ZipReader::copy(const ZipRecord& record, char* into) const {
  constexpr size_t kPiece = Source::kPiece;
  const auto length = [&](size_t piece) { return std::min(kPiece, record.size - piece * kPiece); };
  std::vector<uint32_t> sums((record.size + kPiece - 1) / kPiece);
  source_.for_each_piece(sums.size(), [&](size_t piece) {
    source_.read(record.offset + piece * kPiece, into + piece * kPiece, length(piece));
    sums[piece] = checksum_of(0, into + piece * kPiece, length(piece));
  });
  uLong whole = 0;
  for (size_t piece = 0; piece < sums.size(); ++piece)
    whole = crc32_combine(whole, sums[piece], static_cast<z_off_t>(length(piece)));
  return static_cast<uint32_t>(whole);
}

// With nowhere to put the bytes, this only checks how many there are.
uint32_t ZipReader::inflate(const ZipRecord& record, char* into) const {
  z_stream stream{};
  TORCH_CHECK(inflateInit2(&stream, -MAX_WBITS) == Z_OK, "zlib could not start");
  const std::unique_ptr<z_stream, int (*)(z_stream*)> ending(&stream, inflateEnd);
  std::string input;
  std::string output(std::min<uint64_t>(record.size, Source::kPiece) + 1, '\0');
  uint64_t taken = 0;
  uint64_t given = 0;
  uint32_t checksum = 0;
  for (int status = Z_OK; status != Z_STREAM_END;) {
    if (stream.avail_in == 0) {
      const uint64_t count = std::min<uint64_t>(Source::kPiece, record.stored_size - taken);
      input = source_.read_text(record.offset + taken, count, "a record");
      taken += count;
      stream.next_in = reinterpret_cast<Bytef*>(input.data());
      stream.avail_in = static_cast<uInt>(count);
    }
    stream.next_out = reinterpret_cast<Bytef*>(output.data());
    stream.avail_out = static_cast<uInt>(output.size());
    status = ::inflate(&stream, Z_NO_FLUSH);
    const size_t count = output.size() - stream.avail_out;
    const uint64_t left = record.size - given;
    TORCH_CHECK(status == Z_OK ? count <= left : status == Z_STREAM_END && count == left,
                "it is corrupt: its record ", shown(record.name), " does not inflate to the ",
                record.size, " bytes that it claims");
    if (into != nullptr) {
      output.copy(into + given, count);
      checksum = checksum_of(checksum, output.data(), count);
    }
    given += count;
  }
  return checksum;
}

}  // namespace glass::impl
