// GPT-2's tokens. The first 256 are the bytes, and each line of merges.txt joins two into the next.
#pragma once

#include <torch/types.h>

#include <istream>
#include <map>

namespace gpt2 {

class Tokens {
 public:
  explicit Tokens(std::istream& merges) {
    // The file spells each byte as a visible character. Those that are visible already come first,
    // and the others borrow the code points from 256 up.
    std::map<std::string, int64_t> by_spelling;
    int borrowed = 256;
    for (const bool visible : {true, false}) {
      for (int byte = 0; byte < 256; ++byte) {
        if (visible != ((byte > 32 && byte < 127) || (byte > 160 && byte != 173))) continue;
        const int point = visible ? byte : borrowed++;
        const std::string two_bytes{char(0xC0 | point >> 6), char(0x80 | (point & 63))};
        by_spelling[point < 128 ? std::string(1, char(point)) : two_bytes] = of_byte_[byte] =
            size();
        texts_.emplace_back(1, char(byte));
      }
    }
    std::string left, right;
    TORCH_CHECK(std::getline(merges, left) && left.starts_with("#version"),
                "merges.txt cannot be read");
    while (merges >> left >> right) {
      TORCH_CHECK(by_spelling.contains(left) && by_spelling.contains(right),
                  "merges.txt is damaged");
      const std::pair parts(by_spelling[left], by_spelling[right]);
      by_spelling[left + right] = of_pair_[parts] = size();
      texts_.push_back(texts_[parts.first] + texts_[parts.second]);
    }
  }

  int64_t size() const { return std::ssize(texts_); }
  // The only token past the merges ends a document.
  std::string decode(int64_t token) const { return token < size() ? texts_[token] : "\n"; }

  // GPT-2 first cuts text into words by a regular expression. This only keeps a token from
  // spanning a space, which gives the same tokens for ordinary prose.
  std::vector<int64_t> encode(const std::string& text) const {
    std::vector<int64_t> tokens;
    for (const unsigned char byte : text) tokens.push_back(of_byte_[byte]);
    while (true) {
      // The pair that was learned first is joined first.
      int64_t best = size();
      size_t place = 0;
      for (size_t i = 0; i + 1 < tokens.size(); ++i) {
        const auto joined = of_pair_.find({tokens[i], tokens[i + 1]});
        if (joined == of_pair_.end() || joined->second >= best || texts_[tokens[i + 1]][0] == ' ')
          continue;
        best = joined->second;
        place = i;
      }
      if (best == size()) return tokens;
      tokens[place] = best;
      tokens.erase(tokens.begin() + static_cast<int64_t>(place) + 1);
    }
  }

 private:
  std::vector<std::string> texts_;
  int64_t of_byte_[256] = {};
  std::map<std::pair<int64_t, int64_t>, int64_t> of_pair_;
};

}  // namespace gpt2
