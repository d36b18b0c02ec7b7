// What the tests of the file formats share.
#pragma once

#include <glass/Formats.h>
#include <tests/support/Support.h>

#include <filesystem>
#include <fstream>

namespace torch::test {

inline std::string fixture(const std::string& name) { return FIXTURES "/" + name; }

inline std::string bytes_in(const std::string& path) {
  std::ostringstream bytes;
  bytes << std::ifstream(path, std::ios::binary).rdbuf();
  return bytes.str();
}

// Gives each test an empty folder.
class WithFolder : public ::testing::Test {
 protected:
  WithFolder() : folder_(std::filesystem::temp_directory_path() / "formats-XXXXXX") {
    TORCH_CHECK(mkdtemp(folder_.data()) != nullptr);
  }
  ~WithFolder() override { std::filesystem::remove_all(folder_); }

  std::string path(const std::string& name) const { return folder_ + "/" + name; }
  std::string file_of(const std::string& bytes) const {
    std::ofstream(path("given"), std::ios::binary) << bytes;
    return path("given");
  }
  int64_t files_in_folder() const {
    return std::distance(std::filesystem::directory_iterator(folder_), {});
  }

 private:
  std::string folder_;
};

}  // namespace torch::test
