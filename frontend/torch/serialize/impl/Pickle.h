/// \file
/// Reads a pickle into a description of what it asks for, and does none of it.
///
/// Python's unpickler imports and calls whatever a pickle names, as it reads. Here "call `f` with
/// these arguments" becomes a Value like any other. The whole description is then held against the
/// allow-list, and only after that does anything get built: IValues in C++, or objects in Python.
/// See \ref book_checkpoints.
///
/// In PyTorch: torch/_weights_only_unpickler.py and torch/csrc/jit/serialization/unpickler.cpp.
#pragma once

#include <cstdint>
#include <deque>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace torch::serialize::impl {

/// How deep anything that walks values may recurse. Python's pickler stops at about the same.
inline constexpr int kMaxNesting = 1000;
/// How long a chain of values, each holding the next, may be where others recurse along it: to hash
/// a key, or to destroy or print an IValue. A flat list can hold such a chain.
inline constexpr int kMaxChain = 4096;
inline constexpr size_t kMaxLabelBytes = 1000;

// [value]
/// One node of the description. Values may be shared, and may contain themselves.
struct Value {
  enum class Kind : uint8_t {
    None,
    Bool,        ///< In `integer`.
    Int,         ///< In `integer`.
    BigInt,      ///< `text` is two's complement, lowest byte first.
    Float,       ///< In `real`.
    Text,        ///< `text` should be UTF-8.
    Bytes,       ///< In `text`.
    ByteArray,   ///< In `text`.
    Tuple,       ///< In `items`.
    List,        ///< In `items`.
    Set,         ///< In `items`.
    FrozenSet,   ///< In `items`.
    Dict,        ///< `items` are keys and values by turns.
    Global,      ///< Something to import. `items` are a module and a name.
    Call,        ///< The result of `callee(*arguments)`. `items` are the Parts.
    New,         ///< The result of `callee.__new__(callee, *arguments)`. Likewise.
    Persistent,  ///< Something outside the pickle, which its one item identifies: a storage.
  };
  /// The parts of a Call or a New. The last four say what is done to its result, and may be null.
  enum Part : uint8_t { kCallee, kArguments, kKeywords, kAppended, kAssigned, kState, kParts };

  Kind kind = Kind::None;
  // [value]
  bool is_python2_text = false;  ///< A `str` of Python 2, whose encoding only the caller knows.
  uint16_t tuple_depth = 0;      ///< Counted only to just past kMaxChain.
  uint32_t index = 0;            ///< Its place in Pickle::values().
  union {
    int64_t integer = 0;
    double real;
  };
  std::string_view text;
  std::vector<const Value*> items;

  bool is_object() const { return kind == Kind::Call || kind == Kind::New; }
  /// \name What it holds. Each throws, calling the value `what`, if it is something else.
  /// @{
  int64_t as_int(const char* what) const;
  std::string_view as_text(const char* what) const;
  /// Text that is copied each time that it is used, as a name or a key is, and so must be short.
  std::string as_label(const char* what) const;
  /// The items of a tuple or a list, of which there must be at least `least`.
  std::span<const Value* const> as_sequence(const char* what, size_t least = 0) const;
  /// A Global as "module.name".
  std::string as_name(const char* what) const;
  /// @}
};

/// A value that gets items or a state. Values are made empty, which lets them contain themselves.
struct Change {
  const Value* target;
  Value::Part part;  ///< kAppended for a list or a set, kAssigned for a dict, or kState.
  /// The state, or the container whose items from `begin` to `end` are the ones that are added.
  const Value* source;
  size_t begin;
  size_t end;
  size_t values_before;  ///< How many values have been made when it happens.
};

class Pickle {
 public:
  /// Throws if `bytes` are no pickle, or pass a limit. They must outlive this.
  explicit Pickle(std::string_view bytes);
  Pickle(const Pickle&) = delete;
  Pickle& operator=(const Pickle&) = delete;

  const Value& root() const { return *root_; }
  /// Every value, each after the items of a tuple and the arguments of a call that it is made of.
  const std::deque<Value>& values() const { return values_; }
  /// In order. To make the values and these changes by turns is to build without recursion.
  const std::deque<Change>& changes() const { return changes_; }
  size_t size_in_bytes() const { return size_in_bytes_; }

 private:
  std::deque<Value> values_;
  std::deque<Change> changes_;
  const Value* root_;
  size_t size_in_bytes_;
};

/// Throws if `depth` is past kMaxNesting.
void check_nesting(int depth);
/// Throws if `length` is past kMaxChain.
void check_chain(int length);

}  // namespace torch::serialize::impl
