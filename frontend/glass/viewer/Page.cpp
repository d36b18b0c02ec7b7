#include <c10/util/Exception.h>
#include <glass/viewer/Page.h>

#define ZLIB_CONST
#include <zlib.h>

#include <algorithm>
#include <array>
#include <memory>

namespace glass::impl {
namespace {

constexpr int kWindowWithGzipHeader = MAX_WBITS + 16;
constexpr std::string_view kDigits =
    "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
// The answers are the last key of the trace's object. No string in JSON holds a line break.
constexpr std::string_view kAnswersKey = "\n,\"answers\":[";

std::string gzipped(std::string_view text) {
  z_stream stream{};
  TORCH_CHECK(deflateInit2(&stream, Z_DEFAULT_COMPRESSION, Z_DEFLATED, kWindowWithGzipHeader, 8,
                           Z_DEFAULT_STRATEGY) == Z_OK,
              "there is no memory to compress the trace");
  const std::unique_ptr<z_stream, decltype(&deflateEnd)> closer(&stream, deflateEnd);

  std::string packed;
  std::array<char, 1 << 14> buffer;
  for (int status = Z_OK; status != Z_STREAM_END;) {
    if (stream.avail_in == 0) {
      stream.next_in = reinterpret_cast<const Bytef*>(text.data());
      stream.avail_in = static_cast<uInt>(std::min<size_t>(text.size(), 1 << 20));
      text.remove_prefix(stream.avail_in);
    }
    stream.next_out = reinterpret_cast<Bytef*>(buffer.data());
    stream.avail_out = buffer.size();
    status = deflate(&stream, text.empty() ? Z_FINISH : Z_NO_FLUSH);
    TORCH_CHECK(status != Z_STREAM_ERROR, "zlib could not compress the trace");
    packed.append(buffer.data(), buffer.size() - stream.avail_out);
  }
  return packed;
}

// Empty if `packed` is damaged.
std::string gunzipped(std::string_view packed) {
  z_stream stream{};
  TORCH_CHECK(inflateInit2(&stream, kWindowWithGzipHeader) == Z_OK,
              "there is no memory to unpack the trace");
  const std::unique_ptr<z_stream, decltype(&inflateEnd)> closer(&stream, inflateEnd);
  stream.next_in = reinterpret_cast<const Bytef*>(packed.data());
  stream.avail_in = static_cast<uInt>(packed.size());

  std::string text;
  std::array<char, 1 << 14> buffer;
  for (int status = Z_OK; status != Z_STREAM_END;) {
    stream.next_out = reinterpret_cast<Bytef*>(buffer.data());
    stream.avail_out = buffer.size();
    status = inflate(&stream, Z_NO_FLUSH);
    if (status != Z_OK && status != Z_STREAM_END) return "";
    text.append(buffer.data(), buffer.size() - stream.avail_out);
  }
  return text;
}

// It ends at the first character that is no digit.
std::string from_base64(std::string_view text) {
  std::string bytes;
  uint32_t bits = 0;
  int count = 0;
  for (const char c : text) {
    const size_t digit = kDigits.find(c);
    if (digit == std::string_view::npos) break;
    bits = (bits << 6 | static_cast<uint32_t>(digit)) & 0xffff;
    if ((count += 6) >= 8) bytes += static_cast<char>(bits >> (count -= 8));
  }
  return bytes;
}

void append_base64(std::string& page, std::string_view bytes) {
  for (size_t i = 0; i < bytes.size(); i += 3) {
    const size_t count = std::min<size_t>(3, bytes.size() - i);
    uint32_t bits = 0;
    for (size_t j = 0; j < count; ++j) bits |= static_cast<uint8_t>(bytes[i + j]) << (16 - 8 * j);
    for (size_t j = 0; j < 4; ++j) page += j <= count ? kDigits[(bits >> (18 - 6 * j)) & 63] : '=';
  }
}

}  // namespace

// Compressed, a trace is a tenth of the size, and a browser unpacks it sooner than it would read
// through the text. Nor can base64 hold anything that a browser would take for markup.
std::string viewer_page(std::string trace_json, const std::vector<std::string>& answers) {
  if (!answers.empty()) {
    trace_json.erase(trace_json.rfind('}')).append(kAnswersKey);
    for (const std::string& answer : answers)
      trace_json.append(&answer == answers.data() ? "" : ",").append(answer);
    trace_json.append("]}\n");
  }

  std::string page(kViewerHead);
  append_base64(page, gzipped(trace_json));
  page.append(kViewerMiddle);
  append_base64(page, kViewerLibrary);
  return page.append(kViewerTail);
}

std::string trace_in_page(std::string_view page, const std::string& path) {
  constexpr std::string_view kStart = R"(<script type="text/plain" id="trace">)";
  const size_t start = page.find(kStart);
  TORCH_CHECK_VALUE(start != std::string_view::npos, "cannot read ", path,
                    " as a trace: it is a page, but not the viewer's");
  std::string json = gunzipped(from_base64(page.substr(start + kStart.size())));
  TORCH_CHECK_VALUE(!json.empty(), "cannot read ", path, " as a trace: it is damaged or cut short");
  if (const size_t answers = json.rfind(kAnswersKey); answers != std::string::npos)
    json.erase(answers).append("}\n");
  return json;
}

}  // namespace glass::impl
