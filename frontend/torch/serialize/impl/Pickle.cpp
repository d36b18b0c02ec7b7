#include <torch/serialize/impl/Opcodes.h>
#include <torch/serialize/impl/Pickle.h>
#include <torch/serialize/impl/Source.h>

#include <algorithm>
#include <bit>
#include <charconv>
#include <map>

namespace torch::serialize::impl {
namespace {

using Kind = Value::Kind;
using Items = std::vector<const Value*>;

constexpr const char* kCorrupt = "its pickle is corrupt: ";

// The pickle's stack machine, with descriptions in place of objects.
class Machine {
 public:
  Machine(std::deque<Value>& values, std::deque<Change>& changes)
      : values_(values), changes_(changes) {}

  const Value* run(std::string_view bytes) {
    TORCH_CHECK(bytes.starts_with(static_cast<char>(Op::Proto)),
                "its pickle is corrupt, or older than protocol 2");
    while (true) {
      const std::optional<Instruction> next = take_instruction(bytes);
      TORCH_CHECK(next, "its pickle is truncated, or a length in it is wrong");
      if (next->op == Op::Stop) return pop();
      step(*next);
    }
  }

 private:
  void step(const Instruction& next) {
    using enum Op;
    const auto number = static_cast<int64_t>(next.number());
    if (next.is_text()) {
      push_text(Kind::Text, next.operand);
      top().is_python2_text = next.op == ShortBinString || next.op == BinString;
      return;
    }
    switch (next.op) {
      case Proto: TORCH_CHECK(number <= 5, "its pickle has the unknown protocol ", number); return;
      case Frame: return;
      case Mark: return marks_.push_back(stack_.size());
      case Pop: return static_cast<void>(pop());
      case PopMark: return static_cast<void>(pop_to_mark());
      case BinPut:
      case LongBinPut: return remember(next.number());
      case Memoize: return remember(memo_.size());
      case BinGet:
      case LongBinGet: return recall(next.number());

      case None: return push(Kind::None);
      case NewTrue: return push_integer(Kind::Bool, 1);
      case NewFalse: return push_integer(Kind::Bool, 0);
      case BinInt: return push_integer(Kind::Int, static_cast<int32_t>(number));
      case BinInt1:
      case BinInt2: return push_integer(Kind::Int, number);
      case Int: return push_decimal(next.operand);
      case Long1:
      case Long4: return push_long(next);
      case BinFloat: return push_float(next);
      case ShortBinBytes:
      case BinBytes:
      case BinBytes8: return push_text(Kind::Bytes, next.operand);
      case ByteArray8: return push_text(Kind::ByteArray, next.operand);

      case EmptyTuple: return push_tuple({});
      case Tuple1: return push_tuple(pop(1));
      case Tuple2: return push_tuple(pop(2));
      case Tuple3: return push_tuple(pop(3));
      case Tuple: return push_tuple(pop_to_mark());
      case EmptyList: return push(Kind::List);
      case Append: return extend(Kind::List, pop(1));
      case Appends: return extend(Kind::List, pop_to_mark());
      case EmptyDict: return push(Kind::Dict);
      case SetItem: return extend(Kind::Dict, pop(2));
      case SetItems: return extend(Kind::Dict, pop_to_mark());
      case EmptySet: return push(Kind::Set);
      case AddItems: return extend(Kind::Set, pop_to_mark());
      case FrozenSet: return push(Kind::FrozenSet, pop_to_mark());

      // [inert]
      // Python would import, call and assign here. We only take a note.
      case Global: return push_global(next.global());
      case StackGlobal: return push_global(pop(2));
      case Reduce: return push_object(Kind::Call, pop(2));
      case NewObj: return push_object(Kind::New, pop(2));
      case NewObjEx: return push_object(Kind::New, pop(3));
      case Build: return set_state(pop());
      case BinPersId:
        return push(Kind::Persistent, pop(1));
        // [inert]
      case Obj: return push_instance(pop_to_mark());
      case Ext1:
      case Ext2:
      case Ext4: return push_global(std::pair("copyreg", "<extension>"));  // Named by a number.
      default: break;
    }
    const char code = static_cast<char>(next.op);
    AT_ERROR("its pickle is corrupt, or has an instruction that is not allowed: ",
             shown({&code, 1}));
  }

  Value& make(Kind kind) {
    TORCH_CHECK(values_.size() < UINT32_MAX, "its pickle has too many values to number");
    Value& value = values_.emplace_back();
    value.kind = kind;
    value.index = static_cast<uint32_t>(values_.size() - 1);
    return value;
  }

  void push(Kind kind, Items items = {}) {
    stack_.push_back(&make(kind));
    top().items = std::move(items);
  }

  void push_integer(Kind kind, int64_t integer) {
    push(kind);
    top().integer = integer;
  }

  void push_text(Kind kind, std::string_view text) {
    push(kind);
    top().text = text;
  }

  void push_float(const Instruction& next) {
    push(Kind::Float);
    top().real = std::bit_cast<double>(__builtin_bswap64(next.number()));  // Highest byte first.
  }

  void push_long(const Instruction& next) {
    if (next.operand.size() > 8) return push_text(Kind::BigInt, next.operand);
    const size_t unused = (64 - 8 * next.operand.size()) % 64;
    push_integer(Kind::Int, static_cast<int64_t>(next.number() << unused) >> unused);
  }

  void push_decimal(std::string_view line) {
    int64_t integer = 0;
    const auto [end, error] = std::from_chars(line.data(), line.data() + line.size(), integer);
    TORCH_CHECK(error == std::errc() && *end == '\n', kCorrupt, shown(line), " is no integer");
    push_integer(line == "00\n" || line == "01\n" ? Kind::Bool : Kind::Int, integer);
  }

  void push_tuple(Items items) {
    int depth = 0;
    for (const Value* item : items) depth = std::max<int>(depth, item->tuple_depth);
    push(Kind::Tuple, std::move(items));
    top().tuple_depth = static_cast<uint16_t>(std::min(depth, kMaxChain) + 1);
  }

  void push_global(std::pair<std::string_view, std::string_view> path) {
    push_text(Kind::Text, path.first);
    push_text(Kind::Text, path.second);
    push_global(pop(2));
  }

  void push_global(Items parts) {
    for (const Value* part : parts) part->as_label("a name");
    push(Kind::Global, std::move(parts));
  }

  void push_object(Kind kind, Items parts) {
    parts.resize(Value::kParts);
    const Value* keywords = parts[Value::kKeywords];
    TORCH_CHECK(parts[Value::kArguments]->kind == Kind::Tuple &&
                    (keywords == nullptr || keywords->kind == Kind::Dict),
                kCorrupt, "the arguments of a call are not a tuple and a dict");
    push(kind, std::move(parts));
  }

  void push_instance(const Items& parts) {
    TORCH_CHECK(!parts.empty(), kCorrupt, "an instance has no class");
    push_tuple({parts.begin() + 1, parts.end()});
    push_object(Kind::New, {parts.front(), pop()});
  }

  // An object that is among its own arguments is given its state twice.
  void set_state(const Value* state) {
    TORCH_CHECK(top().is_object(), "its pickle sets the state of something that it has not made");
    top().items[Value::kState] = state;
    changes_.push_back({&top(), Value::kState, state, 0, 0, values_.size()});
  }

  // An object, such as an OrderedDict, gets its items in a container that is one of its parts.
  void extend(Kind kind, const Items& items) {
    const Value::Part which = kind == Kind::Dict ? Value::kAssigned : Value::kAppended;
    Value* target = &top();
    if (target->is_object() && kind != Kind::Set) {
      const Value*& part = target->items[which];
      if (part == nullptr) part = &make(kind);
      target = &values_[part->index];
    }
    TORCH_CHECK(target->kind == kind && (kind != Kind::Dict || items.size() % 2 == 0), kCorrupt,
                "it adds items to something that cannot take them");
    const size_t begin = target->items.size();
    target->items.insert(target->items.end(), items.begin(), items.end());
    changes_.push_back({&top(), which, target, begin, target->items.size(), values_.size()});
  }

  void remember(uint64_t slot) { memo_.insert_or_assign(memo_.end(), slot, &top()); }

  void recall(uint64_t slot) {
    const auto found = memo_.find(slot);
    TORCH_CHECK(found != memo_.end(), kCorrupt, "it recalls a value that it never stored");
    stack_.push_back(found->second);
  }

  void require(size_t count) const {
    TORCH_CHECK(stack_.size() >= count + (marks_.empty() ? 0 : marks_.back()), kCorrupt,
                "it takes more values than it has given");
  }

  Value& top() {
    require(1);
    return values_[stack_.back()->index];
  }

  const Value* pop() {
    const Value* value = &top();
    stack_.pop_back();
    return value;
  }

  Items pop(size_t count) {
    require(count);
    Items items(stack_.end() - static_cast<ptrdiff_t>(count), stack_.end());
    stack_.resize(stack_.size() - count);
    return items;
  }

  Items pop_to_mark() {
    TORCH_CHECK(!marks_.empty(), kCorrupt, "it ends a group that it never began");
    Items items = pop(stack_.size() - marks_.back());
    marks_.pop_back();
    return items;
  }

  std::deque<Value>& values_;
  std::deque<Change>& changes_;
  Items stack_;
  std::vector<size_t> marks_;
  // No hash table, since a file could choose slots that all share a bucket.
  std::map<uint64_t, const Value*> memo_;
};

}  // namespace

int64_t Value::as_int(const char* what) const {
  TORCH_CHECK(kind == Kind::Int || kind == Kind::Bool, kCorrupt, what, " is not a 64-bit integer");
  return integer;
}

std::string_view Value::as_text(const char* what) const {
  TORCH_CHECK(kind == Kind::Text, kCorrupt, what, " is not a string");
  return text;
}

std::string Value::as_label(const char* what) const {
  TORCH_CHECK(as_text(what).size() <= kMaxLabelBytes, kCorrupt, what, " has ", text.size(),
              " bytes, and the limit is ", kMaxLabelBytes);
  return std::string(text);
}

std::span<const Value* const> Value::as_sequence(const char* what, size_t least) const {
  TORCH_CHECK(kind == Kind::Tuple || kind == Kind::List, kCorrupt, what, " is not a sequence");
  TORCH_CHECK(items.size() >= least, kCorrupt, what, " has ", items.size(), " items, not ", least);
  return items;
}

std::string Value::as_name(const char* what) const {
  TORCH_CHECK(kind == Kind::Global, kCorrupt, what, " is not a class or a function");
  return std::string(items[0]->text).append(".").append(items[1]->text);
}

Pickle::Pickle(std::string_view bytes)
    : root_(Machine(values_, changes_).run(bytes)), size_in_bytes_(bytes.size()) {}

void check_nesting(int depth) {
  TORCH_CHECK(depth <= kMaxNesting, "its values are nested deeper than the limit of ", kMaxNesting);
}

void check_chain(int length) {
  TORCH_CHECK(length <= kMaxChain,
              "it has a chain of values, each holding the next, that is longer than the limit of ",
              kMaxChain);
}

}  // namespace torch::serialize::impl
