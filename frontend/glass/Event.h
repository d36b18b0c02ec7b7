/// \file
/// The events of a trace, as code reads them.
///
///     for (const glass::Event& event : trace.events()) {
///       if (event.kind == "storage_new") total += event["bytes"].integer();
///     }
///
/// Events are plain values, with the kinds and fields that docs/trace-format.md lists. They hold no
/// tensor and no node.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

namespace glass {

struct Field;

/// What a field holds: the same as JSON can. Asked for what it is not, it gives 0 or something
/// empty.
struct Value {
  /// Whether it holds nothing, as a field that is absent does.
  bool is_null() const;
  /// Its truth value.
  bool truth() const;
  /// Its whole number.
  int64_t integer() const;
  /// Its number, whole or not.
  double real() const;
  /// Its text.
  const std::string& text() const;
  /// The items of a list.
  const std::vector<Value>& items() const;
  /// The items of a list of whole numbers, such as sizes.
  std::vector<int64_t> integers() const;
  /// The fields of an object, in order.
  const std::vector<Field>& fields() const;
  /// One field of an object; null if it has none by that name.
  const Value& operator[](std::string_view key) const;

  /// The value itself.
  std::variant<std::monostate, bool, int64_t, double, std::string, std::vector<Value>,
               std::vector<Field>>
      held;
};

/// A named value.
struct Field {
  std::string key;  ///< Its name.
  Value value;      ///< What it holds.
};

/// A place in a program.
struct Place {
  std::string file;      ///< Empty if it is not known.
  int line = 0;          ///< From 1, or 0 if it is not known.
  std::string function;  ///< Empty if it is not known.

  /// Such as "train.py:12", or the function alone if there is no line; empty if nothing is known.
  std::string str() const;
};

/// One thing that happened.
struct Event {
  /// One of its fields; null if it has none by that name.
  const Value& operator[](std::string_view key) const { return fields[key]; }

  size_t id = 0;                       ///< Its position in the trace.
  std::optional<size_t> parent;        ///< The lasting event that it is directly inside.
  uint32_t depth = 0;                  ///< How many lasting events are around it.
  std::string layer;                   ///< Such as "operator".
  std::string kind;                    ///< Such as "op".
  std::string name;                    ///< Such as "aten::add.Tensor".
  int64_t time_ns = 0;                 ///< When it began, from the start of the trace.
  std::optional<int64_t> duration_ns;  ///< How long it took, if it is of a kind that lasts.
  uint32_t thread = 0;                 ///< From 0, in the order of the threads' first events.
  std::string thread_name;             ///< Empty for most threads.
  Place source;                        ///< The line of TensorGlass that reported it.
  Place site;                          ///< The user's line, on an outermost call.
  Value fields;                        ///< The rest, which depends on its kind.
};

}  // namespace glass
