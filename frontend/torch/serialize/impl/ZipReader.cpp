// The fields are those of PKWARE's APPNOTE.TXT, in its order.
#include <torch/serialize/impl/Zip.h>
#include <zlib.h>

#include <algorithm>
#include <vector>

namespace torch::serialize::impl {
namespace {

constexpr const char* kDamaged = "it is truncated or corrupt: ";

// Takes numbers and text off the front of some bytes.
class Fields {
 public:
  explicit Fields(std::string_view bytes) : rest_(bytes) {}

  bool empty() const { return rest_.empty(); }
  std::string_view take(size_t count) {
    TORCH_CHECK(count <= rest_.size(), kDamaged, "its zip directory ends within an entry");
    const std::string_view taken = rest_.substr(0, count);
    rest_.remove_prefix(count);
    return taken;
  }
  uint64_t number(size_t bytes) {
    uint64_t value = 0;
    take(bytes).copy(reinterpret_cast<char*>(&value), bytes);
    return value;
  }

 private:
  std::string_view rest_;
};

// A note at the end says where the directory is. Only a comment may follow it.
std::string read_directory(Source& source) {
  constexpr uint64_t kNote = 22;
  constexpr uint64_t kLocator = 20;
  constexpr const char* kWhat = "its zip directory";
  const uint64_t tail_start = source.size() - std::min(source.size(), kNote + UINT16_MAX);
  const std::string tail = source.read_text(tail_start, source.size() - tail_start, kWhat);
  const size_t found = tail.size() < kNote ? tail.npos : tail.rfind("PK\5\6", tail.size() - kNote);
  TORCH_CHECK(found != tail.npos, kDamaged,
              "it starts as a zip archive, but does not end with a directory");
  const uint64_t note = tail_start + found;
  uint64_t size = source.read_number<uint32_t>(note + 12, kWhat);
  uint64_t start = source.read_number<uint32_t>(note + 16, kWhat);

  // A locator just before the note leads to a second note, with 64-bit numbers.
  if (note >= kLocator && source.has(note - kLocator, "PK\6\7")) {
    const auto long_note = source.read_number<uint64_t>(note - kLocator + 8, kWhat);
    TORCH_CHECK(source.has(long_note, "PK\6\6"), kDamaged, kWhat, " is not where it should be");
    size = source.read_number<uint64_t>(long_note + 40, kWhat);
    start = source.read_number<uint64_t>(long_note + 48, kWhat);
  }
  return source.read_text(start, size, kWhat);
}

// A number that does not fit in 32 bits is all ones, and is given in the extra field of type 1.
void widen(Fields extras, std::initializer_list<uint64_t*> numbers) {
  while (!extras.empty()) {
    const uint64_t type = extras.number(2);
    Fields content(extras.take(extras.number(2)));
    for (uint64_t* number : numbers)
      if (type == 1 && *number == UINT32_MAX) *number = content.number(8);
  }
}

ZipRecord take_record(Fields& directory, Source& source) {
  TORCH_CHECK(directory.take(4) == "PK\1\2", kDamaged, "its zip directory has a bad entry");
  ZipRecord record{};
  directory.take(4);  // Versions.
  const uint64_t flags = directory.number(2);
  const uint64_t method = directory.number(2);
  directory.take(4);  // The time.
  record.checksum = static_cast<uint32_t>(directory.number(4));
  record.stored_size = directory.number(4);
  record.size = directory.number(4);
  const uint64_t name_bytes = directory.number(2);
  const uint64_t extra_bytes = directory.number(2);
  const uint64_t comment_bytes = directory.number(2);
  directory.take(8);  // The disk and the attributes.
  uint64_t header = directory.number(4);
  record.name = directory.take(name_bytes);
  widen(Fields(directory.take(extra_bytes)), {&record.size, &record.stored_size, &header});
  directory.take(comment_bytes);

  const std::string what = "its record " + shown(record.name);
  record.is_deflated = method == Z_DEFLATED;
  TORCH_CHECK((flags & 1) == 0, what, " is encrypted");
  TORCH_CHECK(record.is_deflated || method == 0, what, " is compressed by method ", method,
              "; only deflate can be read");
  TORCH_CHECK(record.is_deflated || record.stored_size == record.size, kDamaged, what,
              " has two different sizes");

  // The bytes follow a header of their own, whose last fields say how much more of it there is.
  const std::string lead = source.read_text(header, 30, what);
  Fields own(lead);
  TORCH_CHECK(own.take(26).starts_with("PK\3\4"), kDamaged, what, " is not where it should be");
  record.offset = header + lead.size() + own.number(2) + own.number(2);
  source.require(record.offset, record.stored_size, what);
  return record;
}

uint32_t checksum_of(uint32_t so_far, const char* bytes, size_t count) {
  return static_cast<uint32_t>(crc32_z(so_far, reinterpret_cast<const Bytef*>(bytes), count));
}

}  // namespace

ZipReader::ZipReader(Source& source) : source_(source) {
  const std::string bytes = read_directory(source);
  uint64_t total = 0;
  for (Fields directory(bytes); !directory.empty();) {
    const ZipRecord record = take_record(directory, source);
    // Records that overlapped would let a small file fill any amount of memory.
    total += record.stored_size;
    TORCH_CHECK(total <= source.size(), kDamaged, "its records overlap");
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

}  // namespace torch::serialize::impl
