#include <torch/serialize/impl/Opcodes.h>
#include <torch/serialize/impl/Pickle.h>
#include <torch/serialize/impl/Source.h>

#include <algorithm>
#include <bit>
#include <map>

namespace torch::serialize::impl {
namespace {

using Kind = Value::Kind;
using Items = std::vector<const Value*>;

constexpr const char* kCorrupt = "its pickle is corrupt: ";

// The pickle's stack machine, with descriptions in place of objects.
class Machine {
 public:
  explicit Machine(std::deque<Value>& values) : values_(values) {}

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
    if (next.is_text()) return push_text(Kind::Text, next.operand);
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
      case Global: return push_global(next.operand);
      case StackGlobal: return push_global(pop(2));
      case Reduce: return push_object(Kind::Call, pop(2));
      case NewObj: return push_object(Kind::New, pop(2));
      case NewObjEx: return push_object(Kind::New, pop(3));
      case Build: return set_state(pop());
      case BinPersId: return push(Kind::Persistent, pop(1));
      // [inert]
      default: break;
    }
    const char code = static_cast<char>(next.op);
    AT_ERROR("its pickle is corrupt, or has an instruction that is not allowed: ",
             shown({&code, 1}));
  }

  static void check_count(size_t count) {
    TORCH_CHECK(count < kMaxPickleValues, "its pickle has more than the limit of ",
                kMaxPickleValues, " values");
  }

  Value& make(Kind kind) {
    check_count(values_.size());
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

  // Hashing a tuple recurses, so the depth of tuples alone is bounded whatever lies around them.
  void push_tuple(Items items) {
    int depth = 0;
    for (const Value* item : items) depth = std::max<int>(depth, item->tuple_depth);
    check_nesting(depth + 1);
    push(Kind::Tuple, std::move(items));
    top().tuple_depth = static_cast<uint16_t>(depth + 1);
  }

  void push_global(std::string_view lines) {
    const size_t split = lines.find('\n');
    push_text(Kind::Text, lines.substr(0, split));
    push_text(Kind::Text, lines.substr(split + 1, lines.size() - split - 2));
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

  void set_state(const Value* state) {
    TORCH_CHECK(top().is_object() && top().items[Value::kState] == nullptr,
                "its pickle sets the state of something that it has not just made");
    top().items[Value::kState] = state;
  }

  // An object, such as an OrderedDict, gets its items in a container that is one of its parts.
  void extend(Kind kind, const Items& items) {
    Value* target = &top();
    if (target->is_object() && kind != Kind::Set) {
      const Value*& part = target->items[kind == Kind::List ? Value::kAppended : Value::kAssigned];
      if (part == nullptr) part = &make(kind);
      target = &values_[part->index];
    }
    TORCH_CHECK(target->kind == kind && (kind != Kind::Dict || items.size() % 2 == 0), kCorrupt,
                "it adds items to something that cannot take them");
    target->items.insert(target->items.end(), items.begin(), items.end());
  }

  void remember(uint64_t slot) {
    check_count(memo_.size());
    memo_.insert_or_assign(memo_.end(), slot, &top());
  }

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
  Items stack_;
  std::vector<size_t> marks_;
  // No hash table, since a file could choose slots that all share a bucket.
  std::map<uint64_t, const Value*> memo_;
};

// A value that is met again adds its height to a new depth, so heights are kept, not just visits.
int checked_height(const Value& value, int depth, std::vector<uint16_t>& heights) {
  if (heights[value.index] == 0) {
    check_nesting(depth);
    heights[value.index] = 1;  // What it counts for if it is found within itself.
    int below = 0;
    for (const Value* item : value.items)
      if (item != nullptr) below = std::max(below, checked_height(*item, depth + 1, heights));
    heights[value.index] = static_cast<uint16_t>(below + 1);
  }
  check_nesting(depth + heights[value.index] - 1);
  return heights[value.index];
}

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
    : root_(Machine(values_).run(bytes)), size_in_bytes_(bytes.size()) {
  std::vector<uint16_t> heights(values_.size());
  checked_height(*root_, 1, heights);
}

void check_nesting(int depth) {
  TORCH_CHECK(depth <= kMaxNesting, "its values are nested deeper than the limit of ", kMaxNesting);
}

}  // namespace torch::serialize::impl
