#include <tests/support/Recorded.h>
#include <tests/support/Support.h>

#include <fstream>

namespace torch::test {
namespace {

// Words must be the same, unless they are numbers that differ only as rounding makes them.
bool agree(const std::string& line, const std::string& other, double tolerance) {
  std::istringstream ours(line), theirs(other);
  for (std::string a, b; ours >> a;) {
    if (!(theirs >> b)) return false;
    if (a == b) continue;
    char *a_end = nullptr, *b_end = nullptr;
    const double x = std::strtod(a.c_str(), &a_end), y = std::strtod(b.c_str(), &b_end);
    if (*a_end != 0 || *b_end != 0 || !(std::abs(x - y) <= tolerance * std::max(1.0, std::abs(y))))
      return false;
  }
  std::string rest;
  return !(theirs >> rest);
}

}  // namespace

void expect_as_recorded(const std::string& text, const std::string& file, double tolerance) {
  std::ifstream recorded(file);
  ASSERT_TRUE(recorded.is_open()) << file;
  std::istringstream ours(text);
  std::string heading, line, expected;
  while (std::getline(recorded, expected)) {
    ASSERT_TRUE(std::getline(ours, line));
    if (!expected.starts_with(' ') && expected != ")") heading = expected;
    EXPECT_TRUE(agree(line, expected, tolerance))
        << heading << "\n  ours:     " << line << "\n  libtorch: " << expected;
  }
  EXPECT_FALSE(std::getline(ours, line));
}

}  // namespace torch::test
