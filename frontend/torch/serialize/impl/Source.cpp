#include <ATen/Parallel.h>
#include <torch/serialize/impl/Source.h>

#include <algorithm>
#include <bit>
#include <istream>
#include <sstream>

namespace torch::serialize::impl {
namespace {

static_assert(std::endian::native == std::endian::little, "numbers are read as they lie in files");

class FunctionSource : public Source {
 public:
  FunctionSource(ReadFunction read, uint64_t size, bool is_concurrent)
      : Source(size, is_concurrent), read_(std::move(read)) {}

 private:
  size_t read_some(uint64_t offset, void* into, size_t count) override {
    return read_(offset, into, count);
  }

  ReadFunction read_;
};

}  // namespace

SourcePtr owning_source(std::string bytes) {
  const auto kept = std::make_shared<const std::string>(std::move(bytes));
  const auto read = [kept](uint64_t offset, void* into, size_t count) {
    return kept->copy(static_cast<char*>(into), count, offset);
  };
  return std::make_unique<FunctionSource>(read, kept->size(), true);
}

void Source::read(uint64_t offset, void* into, size_t count) {
  require(offset, count, "the next part");
  for_each_piece((count + kPiece - 1) / kPiece, [&](size_t piece) {
    const size_t end = std::min(count, (piece + 1) * kPiece);
    for (size_t done = piece * kPiece; done < end;) {
      const size_t got = read_some(offset + done, static_cast<char*>(into) + done, end - done);
      TORCH_CHECK(got > 0 && got <= end - done, "it ended at offset ", offset + done,
                  " while it was being read, though it had ", size_, " bytes");
      done += got;
    }
  });
}

std::string Source::read_text(uint64_t offset, uint64_t count, std::string_view what) {
  require(offset, count, what);
  std::string text(count, '\0');
  read(offset, text.data(), count);
  return text;
}

bool Source::has(uint64_t offset, std::string_view expected) {
  return offset <= size_ && expected.size() <= size_ - offset &&
         read_text(offset, expected.size(), "") == expected;
}

void Source::for_each_piece(size_t count, c10::function_ref<void(size_t)> visit) const {
  const auto pieces = static_cast<int64_t>(count);
  at::parallel_for(0, pieces, is_concurrent_ ? 2 : pieces, [&](int64_t first, int64_t last) {
    for (int64_t piece = first; piece < last; ++piece) visit(static_cast<size_t>(piece));
  });
}

SourcePtr memory_source(std::string_view bytes) {
  const auto read = [bytes](uint64_t offset, void* into, size_t count) {
    return bytes.copy(static_cast<char*>(into), count, offset);
  };
  return std::make_unique<FunctionSource>(read, bytes.size(), true);
}

SourcePtr function_source(ReadFunction read, uint64_t size) {
  return std::make_unique<FunctionSource>(std::move(read), size, false);
}

SourcePtr stream_source(std::istream& stream) {
  TORCH_CHECK(!stream.fail(), "the stream is not open, or has failed already");
  std::streambuf* buffer = stream.rdbuf();
  const std::streamoff start = buffer->pubseekoff(0, std::ios::cur, std::ios::in);
  const std::streamoff end = buffer->pubseekoff(0, std::ios::end, std::ios::in);
  if (start < 0 || end < start) {
    std::ostringstream copy;
    copy << buffer;
    return owning_source(std::move(copy).str());
  }
  const auto read = [buffer, start](uint64_t offset, void* into, size_t count) {
    buffer->pubseekpos(start + static_cast<std::streamoff>(offset), std::ios::in);
    return static_cast<size_t>(
        buffer->sgetn(static_cast<char*>(into), static_cast<std::streamsize>(count)));
  };
  return function_source(read, static_cast<uint64_t>(end - start));
}

std::string shown(std::string_view text) {
  constexpr size_t kLongest = 200;
  constexpr std::string_view kDigits = "0123456789abcdef";
  std::string result = "'";
  for (const unsigned char byte : text.substr(0, kLongest)) {
    if (byte >= ' ' && byte <= '~') {
      result += static_cast<char>(byte);
    } else {
      result += {'\\', 'x', kDigits[byte / 16], kDigits[byte % 16]};
    }
  }
  return result + (text.size() > kLongest ? "...'" : "'");
}

void naming_errors(const char* verb, const std::string& name, c10::function_ref<void()> body) {
  const auto message = [&](const c10::Error& error) {
    return c10::str("cannot ", verb, " ", name, ": ", error.msg());
  };
  try {
    body();
  } catch (const c10::OutOfMemoryError& error) {
    throw c10::OutOfMemoryError(error.location(), message(error));
  } catch (const c10::Error& error) {
    throw c10::Error(error.location(), message(error));
  }
}

}  // namespace torch::serialize::impl
