#include <glass/answers/Flow.h>
#include <glass/impl/Describe.h>

namespace glass::impl {
namespace {

using c10::str;

bool is_in_place(const Event& op) {
  const std::string_view name = bare_name(op);
  return name.ends_with('_') && (!name.ends_with("__") || name.starts_with("__i"));
}

// Some calls use a tensor only for its shape, or as the place to write.
bool reads_values(const Event& op, std::string_view argument) {
  if (argument == "out") return false;
  if (argument != "self") return true;
  static constexpr std::string_view kOverwriters[] = {
      "copy_",      "fill_",   "zero_",        "normal_",        "uniform_",
      "bernoulli_", "random_", "exponential_", "_foreach_zero_", "_foreach_copy_"};
  const std::string_view name = bare_name(op);
  return !name.ends_with("_like") && !name.starts_with("new_") &&
         std::ranges::find(kOverwriters, name) == std::end(kOverwriters);
}

// The stretch of its storage that a tensor lies in, in elements. Doubles cannot overflow.
struct Range {
  explicit Range(const Value& tensor) : begin(tensor["offset"].real()), end(begin + 1) {
    const std::vector<Value>& sizes = tensor["sizes"].items();
    const std::vector<Value>& strides = tensor["strides"].items();
    for (size_t i = 0; i < std::min(sizes.size(), strides.size()); ++i)
      end += (sizes[i].real() - 1) * strides[i].real();
    is_dense = static_cast<double>(elements_of(tensor)) >= end - begin;
  }

  bool overlaps(const Range& other) const { return begin < other.end && other.begin < end; }
  bool covers(const Range& other) const {
    return is_dense && begin <= other.begin && other.end <= end;
  }

  double begin;
  double end;
  bool is_dense;
};

class Builder {
 public:
  explicit Builder(Flow& flow) : flow_(flow) {}

  void add_call(const Event& op) {
    const std::vector<const Value*> written = written_by(op);
    if (written.empty()) return;  // It made a view, or a plain number.
    const size_t number = flow_.calls.size();
    Flow::Call call{&op, {}, {}};
    for (const Field& argument : op["inputs"].fields()) {
      if (!reads_values(op, argument.key)) continue;
      for_each_tensor(argument.value, [&](const Value& tensor) {
        call.inputs.push_back({argument.key, &tensor, writers_of(tensor, op)});
        for (const size_t writer : call.inputs.back().writers)
          flow_.results[writer].readers.push_back(number);
      });
    }
    for (const Value* tensor : written) call.results.push_back(write(*tensor, op, number));
    flow_.calls.push_back(std::move(call));
  }

 private:
  struct Piece {
    Range range;
    size_t result;
  };

  // Memory that no call has written holds a given value.
  std::vector<size_t> writers_of(const Value& tensor, const Event& event) {
    if (tensor["number"].truth() || !has_memory(tensor)) return {};
    const Range range(tensor);
    std::vector<size_t> found;
    for (const Piece& piece : pieces_[tensor["storage"].integer()]) {
      if (piece.range.overlaps(range)) found.push_back(piece.result);
    }
    if (found.empty()) found.push_back(write(tensor, event, Flow::kNone));
    return found;
  }

  static bool has_memory(const Value& tensor) {
    return tensor["storage"].integer() != 0 && elements_of(tensor) > 0;
  }

  static std::vector<const Value*> written_by(const Event& op) {
    std::vector<const Value*> written;
    const bool writes = is_in_place(op) || !op["inputs"]["out"].is_null();
    for_each_tensor(op["outputs"], [&](const Value& result) {
      bool is_alias = false;
      for_each_tensor(op["inputs"], [&](const Value& input) {
        is_alias |= input["storage"].integer() == result["storage"].integer();
      });
      if (has_memory(result) && (writes || !is_alias)) written.push_back(&result);
    });
    for_each_tensor(op["written"], [&](const Value& target) {
      if (has_memory(target)) written.push_back(&target);
    });
    return written;
  }

  size_t write(const Value& tensor, const Event& event, size_t call) {
    const Range range(tensor);
    std::vector<Piece>& pieces = pieces_[tensor["storage"].integer()];
    std::erase_if(pieces, [&](const Piece& piece) {
      Flow::Result& old = flow_.results[piece.result];
      return old.is_overwritten = range.covers(piece.range);
    });
    // A loop that fills a tensor by columns would make every read depend on every write.
    constexpr size_t kMostPieces = 256;
    if (pieces.size() == kMostPieces) pieces.erase(pieces.begin());
    pieces.push_back({range, flow_.results.size()});
    flow_.results.push_back({call, &event, &tensor});
    return pieces.back().result;
  }

  Flow& flow_;
  std::unordered_map<int64_t, std::vector<Piece>> pieces_;  // What each storage now holds.
};

}  // namespace

Flow::Flow(const History& history) {
  const auto is_primitive = [](const Event& event) { return event["primitive"].truth(); };
  // Version 1 does not mark them, and there the outermost calls serve.
  const bool marks_primitives = std::ranges::any_of(history.events, is_primitive);
  Builder builder(*this);
  for (const Event& event : history.events) {
    if (event.kind != "op") continue;
    if (marks_primitives ? is_primitive(event) : history.outermost_op(event) == &event)
      builder.add_call(event);
  }
}

void Flow::for_each_source(size_t result, c10::function_ref<void(size_t)> visit) const {
  if (results[result].call == kNone) return;
  for (const Input& input : calls[results[result].call].inputs) {
    for (const size_t writer : input.writers) visit(writer);
  }
}

void Flow::for_each_user(size_t result, c10::function_ref<void(size_t)> visit) const {
  for (const size_t reader : results[result].readers) {
    for (const size_t user : calls[reader].results) visit(user);
  }
}

bool is_measured(const Value& tensor) { return !tensor["stats"].is_null(); }

bool is_floating(const Value& tensor) {
  return mentions(tensor["dtype"].text(), {"Float", "Double", "Half"});
}

std::string contents_text(const Value& tensor) {
  const Value& stats = tensor["stats"];
  if (stats.is_null()) return tensor_text(tensor) + ", not measured";
  std::string parts;
  for (const auto& [key, word] : {std::pair("nan", "NaN"), {"inf", "+inf"}, {"neg_inf", "-inf"}}) {
    if (stats[key].integer() > 0)
      parts += str(parts.empty() ? "" : ", ", stats[key].integer(), " ", word);
  }
  if (!stats["min"].is_null()) {
    const std::string least = number_text(stats["min"].real(), 6);
    const std::string most = number_text(stats["max"].real(), 6);
    parts += parts.empty() ? "" : ", the rest ";
    parts += least == most ? least : str("from ", least, " to ", most);
  }
  return str(tensor_text(tensor), ": ", parts);
}

std::string options_text(const Event& op) {
  std::string text;
  for (const Field& argument : op["inputs"].fields()) {
    const Value& value = argument.value;
    const bool is_number = value["number"].truth() && !value["values"].items().empty();
    bool has_tensor = false;
    for_each_tensor(value, [&](const Value& /*tensor*/) { has_tensor = true; });
    if (value.is_null() || (has_tensor && !is_number)) continue;
    text += str(text.empty() ? "" : ", ", argument.key, "=",
                value_text(is_number ? value["values"].items()[0] : value));
  }
  return text;
}

}  // namespace glass::impl
