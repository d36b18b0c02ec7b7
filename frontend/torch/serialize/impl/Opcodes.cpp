#include <torch/serialize/impl/Opcodes.h>
#include <torch/serialize/impl/Sink.h>
#include <torch/serialize/impl/Source.h>

#include <tuple>
#include <unordered_map>
#include <utility>

namespace torch::serialize::impl {
namespace {

// An operand has a fixed size, or is led by its length, or is lines of text.
struct Shape {
  size_t fixed = 0;
  size_t length_bytes = 0;
  int lines = 0;
};

Shape shape_of(Op op) {
  using enum Op;
  // clang-format off
  switch (op) {
    case Proto: case BinPut: case BinGet: case BinInt1: case Ext1: return {.fixed = 1};
    case BinInt2: case Ext2: return {.fixed = 2};
    case LongBinPut: case LongBinGet: case BinInt: case Ext4: return {.fixed = 4};
    case Frame: case BinFloat: return {.fixed = 8};
    case Long1: case ShortBinUnicode: case ShortBinString: case ShortBinBytes:
      return {.length_bytes = 1};
    case Long4: case BinUnicode: case BinString: case BinBytes: return {.length_bytes = 4};
    case BinUnicode8: case BinBytes8: case ByteArray8: return {.length_bytes = 8};
    case Int: return {.lines = 1};
    case Global: return {.lines = 2};
    default: return {};
  }
  // clang-format on
}

}  // namespace

uint64_t Instruction::number() const {
  uint64_t number = 0;
  operand.copy(reinterpret_cast<char*>(&number), sizeof number);
  return number;
}

std::pair<std::string_view, std::string_view> Instruction::global() const {
  const size_t split = operand.find('\n');
  return {operand.substr(0, split), operand.substr(split + 1, operand.size() - split - 2)};
}

bool Instruction::is_text() const {
  using enum Op;
  return op == ShortBinUnicode || op == BinUnicode || op == BinUnicode8 || op == ShortBinString ||
         op == BinString;
}

std::optional<Instruction> take_instruction(std::string_view& bytes) {
  if (bytes.empty()) return std::nullopt;
  const auto op = static_cast<Op>(bytes.front());
  const Shape shape = shape_of(op);
  if (bytes.size() <= shape.length_bytes) return std::nullopt;
  const std::string_view rest = bytes.substr(1 + shape.length_bytes);
  uint64_t length = shape.fixed + Instruction{op, bytes.substr(1, shape.length_bytes)}.number();
  for (int line = 0; line < shape.lines; ++line) {
    const size_t end = rest.find('\n', length);
    if (end == std::string_view::npos) return std::nullopt;
    length = end + 1;
  }
  if (length > rest.size()) return std::nullopt;
  bytes = rest.substr(length);
  return Instruction{op, rest.substr(0, length)};
}

std::optional<size_t> pickle_length(std::string_view bytes) {
  std::string_view rest = bytes;
  while (const std::optional<Instruction> next = take_instruction(rest))
    if (next->op == Op::Stop) return bytes.size() - rest.size();
  return std::nullopt;
}

std::string with_globals_renamed(std::string_view pickle, Renamer rename) {
  std::string result;
  result.reserve(pickle.size());
  // From protocol 4, a module and a name are two strings on the stack, which may come from the
  // memo and be used as plain strings too. So they stay, and are popped and replaced here.
  std::string_view module;
  std::string_view name;
  std::unordered_map<uint64_t, std::string_view> remembered;
  uint64_t memo_size = 0;
  bool text_is_on_top = false;

  for (std::string_view rest = pickle; !rest.empty();) {
    const std::string_view before = rest;
    const std::optional<Instruction> next = take_instruction(rest);
    TORCH_CHECK(next, "the pickle ends within an instruction");
    if (next->op == Op::Frame) continue;  // Frames are optional, and their lengths would change.
    if (next->op == Op::Memoize) {
      if (text_is_on_top) remembered[memo_size] = name;
      ++memo_size;
    } else if (next->op == Op::BinGet || next->op == Op::LongBinGet) {
      const auto found = remembered.find(next->number());
      module = std::exchange(name, found == remembered.end() ? "" : found->second);
    } else if (next->is_text()) {
      module = std::exchange(name, next->operand);
    } else if (next->op == Op::StackGlobal) {
      if (const auto other = rename(module, name)) {
        result.append(2, static_cast<char>(Op::Pop));
        append_text(result, other->first);
        append_text(result, other->second);
      }
    }
    text_is_on_top = next->is_text();
    const auto other = next->op == Op::Global ? std::apply(rename, next->global()) : std::nullopt;
    if (other) {
      result += c10::str(before.front(), other->first, '\n', other->second, '\n');
    } else {
      result.append(before.substr(0, before.size() - rest.size()));
    }
  }
  return result;
}

void append_text(std::string& pickle, std::string_view text) {
  TORCH_CHECK(text.size() <= UINT32_MAX, "a string of ", text.size(), " bytes is too long");
  pickle += static_cast<char>(Op::BinUnicode);
  append_number<uint32_t>(pickle, static_cast<uint32_t>(text.size()));
  pickle += text;
}

}  // namespace torch::serialize::impl
