#include <glass/impl/Stretch.h>

#include <algorithm>

namespace glass::impl {

void Stretch::append(const Header& header, std::string_view fields, bool is_event) {
  // Chunks grow with their piece, since a step may be ten events or a million.
  constexpr size_t kSmallestChunk = size_t{1} << 10;
  constexpr size_t kLargestChunk = size_t{1} << 16;
  Piece& piece = pieces.back();
  std::vector<std::string>& chunks = piece.chunks;
  const size_t size = sizeof header + fields.size();
  if (chunks.empty() || chunks.back().capacity() - chunks.back().size() < size) {
    std::string chunk;
    chunk.reserve(std::max(size, std::clamp(piece.bytes / 2, kSmallestChunk, kLargestChunk)));
    chunks.push_back(std::move(chunk));
  }
  chunks.back().append(reinterpret_cast<const char*>(&header), sizeof header).append(fields);
  piece.events += is_event;
  piece.bytes += size;
  events += is_event;
  bytes += size;
}

void Stretch::drop_first() {
  events -= pieces.front().events;
  bytes -= pieces.front().bytes;
  pieces.pop_front();
}

void Stretch::swap(Stretch& other) noexcept {
  pieces.swap(other.pieces);
  std::swap(events, other.events);
  std::swap(bytes, other.bytes);
}

void Stretch::for_each_record(
    c10::function_ref<void(const Header&, std::string_view, int64_t step)> visit) const {
  for (const Piece& piece : pieces) {
    for (std::string_view rest : piece.chunks) {
      while (!rest.empty()) {
        Header header;
        rest.copy(reinterpret_cast<char*>(&header), sizeof header);
        visit(header, rest.substr(sizeof header, header.size), piece.step);
        rest.remove_prefix(sizeof header + header.size);
      }
    }
  }
}

std::vector<Stretch::Step> Stretch::steps() const {
  std::vector<Step> all;
  bool has_start = false;
  for (const Piece& piece : pieces) {
    if (all.empty() || all.back().number != piece.step) {
      all.push_back({piece.step, piece.start_ns, 0, false});
      has_start = piece.starts_step;
    }
    all.back().end_ns = piece.end_ns;
    all.back().is_whole = has_start && piece.ends_step;
  }
  return all;
}

}  // namespace glass::impl
