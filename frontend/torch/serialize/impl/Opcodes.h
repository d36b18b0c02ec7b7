/// \file
/// Splits a pickle into its instructions.
///
/// A pickle is a program for a stack machine: each instruction is one byte, and some have an
/// operand. Python's `pickletools.dis` prints them under the names used here.
#pragma once

#include <c10/util/FunctionRef.h>

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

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
  BinPersId = 'Q', Ext1 = 0x82, Ext2 = 0x83, Ext4 = 0x84,
  Int = 'I', Obj = 'o',  // Only Python 2 wrote these.
};
// clang-format on

struct Instruction {
  Op op;
  std::string_view operand;  ///< Without the length that leads it.

  /// The operand as a number with no sign.
  uint64_t number() const;
  /// The module and the name in the operand of a Global.
  std::pair<std::string_view, std::string_view> global() const;
  /// Whether it pushes its operand as a `str`.
  bool is_text() const;
};

/// Takes the first instruction off `bytes`. Gives nothing if they end within it.
std::optional<Instruction> take_instruction(std::string_view& bytes);

/// How many of `bytes` the pickle at their start has, or nothing if it goes on past their end.
std::optional<size_t> pickle_length(std::string_view bytes);

/// Takes the module and the name of a global, and gives those that should replace them, if any.
using Renamer = c10::function_ref<std::optional<std::pair<std::string, std::string>>(
    std::string_view module, std::string_view name)>;

/// The same pickle, with other names for what it imports.
std::string with_globals_renamed(std::string_view pickle, Renamer rename);

/// Appends the instruction that pushes `text`, which is UTF-8.
void append_text(std::string& pickle, std::string_view text);

}  // namespace torch::serialize::impl
