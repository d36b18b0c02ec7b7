/// \file
/// The zip archive that holds the records of a `.pt` file.
///
/// Records go straight between the file and their storages, and zlib does the checksums and the
/// inflating. No zip library suits: Debian 12's minizip misreads every size and offset past 4 GiB,
/// and libzip brings in libcrypto.
///
/// In PyTorch: `PyTorchStreamReader` and `PyTorchStreamWriter`,
/// caffe2/serialize/inline_container.h.
#pragma once

#include <torch/serialize/impl/Sink.h>
#include <torch/serialize/impl/Source.h>

#include <map>

namespace torch::serialize::impl {

struct ZipRecord {
  std::string name;
  uint64_t offset;  ///< Of its bytes, which are known to lie within the source.
  uint64_t stored_size;
  uint64_t size;
  uint32_t checksum;
  bool is_deflated;
};

class ZipReader {
 public:
  /// Reads the directory. `source` must outlive the reader.
  explicit ZipReader(Source& source);

  const std::map<std::string, ZipRecord>& records() const { return records_; }
  /// Calls `allocate` once the record is known to have the size that it claims, and reads it into
  /// what that returns. Throws if the checksum is wrong.
  void read(const ZipRecord& record, c10::function_ref<void*()> allocate) const;
  std::string read_text(const ZipRecord& record) const;

 private:
  uint32_t copy(const ZipRecord& record, char* into) const;
  uint32_t inflate(const ZipRecord& record, char* into) const;

  Source& source_;
  std::map<std::string, ZipRecord> records_;
};

/// Writes records as they are, each at a multiple of 64 bytes so that it can be mapped into memory.
/// Sizes always have 64 bits, so a small file takes the same path as one over 4 GiB.
class ZipWriter {
 public:
  /// What `sink` refers to must outlive the writer.
  explicit ZipWriter(Sink sink) : sink_(sink) {}

  void add(const std::string& name, std::string_view bytes);
  /// Writes the directory.
  void finish();

 private:
  void flush();
  uint64_t position() const { return flushed_ + pending_.size(); }

  Sink sink_;
  std::string pending_;
  uint64_t flushed_ = 0;
  std::string directory_;
  uint64_t count_ = 0;
};

}  // namespace torch::serialize::impl
