/// \file
/// Splits a pickle into its instructions.
///
/// A pickle is a program for a stack machine: each instruction is one byte, and some have an
/// operand. Python's `pickletools.dis` prints them under the names used here.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace torch::serialize::impl {

// clang-format off
/// The instructions of protocols 2 to 5 that `pickle` writes unasked.
enum class Op : uint8_t {
  Proto = 0x80, Frame = 0x95, Stop = '.', Mark = '(', Pop = '0', PopMark = '1',
  BinPut = 'q', LongBinPut = 'r', Memoize = 0x94, BinGet = 'h', LongBinGet = 'j',
  None = 'N', NewTrue = 0x88, NewFalse = 0x89, BinFloat = 'G',
  BinInt = 'J', BinInt1 = 'K', BinInt2 = 'M', Long1 = 0x8a, Long4 = 0x8b,
  ShortBinUnicode = 0x8c, BinUnicode = 'X', BinUnicode8 = 0x8d,
  ShortBinString = 'U', BinString = 'T',
  ShortBinBytes = 'C', BinBytes = 'B', BinBytes8 = 0x8e, ByteArray8 = 0x96,
  EmptyTuple = ')', Tuple = 't', Tuple1 = 0x85, Tuple2 = 0x86, Tuple3 = 0x87,
  EmptyList = ']', Append = 'a', Appends = 'e', EmptyDict = '}', SetItem = 's', SetItems = 'u',
  EmptySet = 0x8f, AddItems = 0x90, FrozenSet = 0x91,
  Global = 'c', StackGlobal = 0x93, Reduce = 'R', NewObj = 0x81, NewObjEx = 0x92, Build = 'b',
  BinPersId = 'Q',
};
// clang-format on

struct Instruction {
  Op op;
  std::string_view operand;  ///< Without the length that leads it.

  /// The operand as a number with no sign.
  uint64_t number() const;
  /// Whether it pushes its operand as a `str`.
  bool is_text() const;
};

/// Takes the first instruction off `bytes`. Gives nothing if they end within it.
std::optional<Instruction> take_instruction(std::string_view& bytes);

/// How many of `bytes` the pickle at their start has, or nothing if it goes on past their end.
std::optional<size_t> pickle_length(std::string_view bytes);

/// The same pickle, naming the package `to` wherever it names the package `from`.
std::string with_package_renamed(std::string_view pickle, std::string_view from,
                                 std::string_view to);

/// Appends the instruction that pushes `text`, which is UTF-8.
void append_text(std::string& pickle, std::string_view text);

}  // namespace torch::serialize::impl
