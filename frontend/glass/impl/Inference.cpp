#include <glass/impl/Inference.h>

#include <algorithm>

namespace glass::impl {
namespace {

using Path = std::string_view;

Path above(Path path) {
  const size_t dot = path.rfind('.');
  return dot == Path::npos ? Path() : path.substr(0, dot);
}

Path lowest_above_both(Path a, Path b) {
  while (!a.empty() && !is_within(b, a)) a = above(a);
  return a;
}

// The reported calls on either side of a deed. One is empty if there is none in the same pass.
struct Neighbours {
  Path before;
  Path after;
};

std::vector<Neighbours> find_neighbours(const std::vector<Deed>& deeds) {
  std::vector<Neighbours> all(deeds.size());
  Path first, latest;
  size_t unfilled = 0;
  for (size_t i = 0; i < deeds.size(); ++i) {
    if (deeds[i].kind == Deed::Kind::Barrier) {
      first = latest = {};
      unfilled = i;
    } else if (deeds[i].kind == Deed::Kind::Module) {
      const Path path = deeds[i].path;
      const bool starts_again = path == first;
      for (; unfilled < i; ++unfilled) all[unfilled].after = starts_again ? Path() : path;
      if (first.empty()) first = path;
      latest = path;
    } else {
      all[i].before = latest;
    }
  }
  return all;
}

class Inference {
 public:
  explicit Inference(const Asides& asides) : asides_(asides) {
    for (const auto& [path, name] : asides.classes) instances_[name].emplace_back(path);
  }

  // Notes on which side of its children a place in a method lies, if this deed shows that.
  void study(const Deed& deed, Neighbours near) {
    const auto [name, place] = method_in(deed);
    if (name.empty()) return;
    const bool follows = !instance_around(near.before, name).empty();
    const bool precedes = !instance_around(near.after, name).empty();
    if (follows != precedes) sides_[place] |= follows ? kAfterChildren : kBeforeChildren;
  }

  // [infer]
  Path infer(const Deed& deed, Neighbours near) {
    const Path owner = owner_of_an_argument(deed);
    const auto [name, place] = method_in(deed);
    if (name.empty()) return owner.empty() ? lowest_above_both(near.before, near.after) : owner;

    if (instances_.at(name).size() == 1) return instances_.at(name).front();
    if (const Path own = instance_around(owner, name); !own.empty()) return own;
    const Path before = instance_around(near.before, name);
    const Path after = instance_around(near.after, name);
    if (before.empty() && after.empty()) return lowest_above_both(near.before, near.after);
    if (after.empty() || (!before.empty() && sides_[place] == kAfterChildren)) return before;
    if (before.empty() || sides_[place] == kBeforeChildren) return after;
    return lowest_above_both(before, after);
  }
  // [infer]

 private:
  static constexpr int kBeforeChildren = 1;
  static constexpr int kAfterChildren = 2;

  // The class of the innermost method of a module on the deed's stack, and the place in it.
  std::pair<std::string_view, uintptr_t> method_in(const Deed& deed) {
    for (const Caller& caller : deed.callers) {
      const auto [known, is_new] = class_of_function_.try_emplace(caller.function);
      if (is_new) known->second = class_of(*caller.function);
      if (!known->second.empty()) return {known->second, caller.address};
    }
    return {};
  }

  std::string_view class_of(std::string_view function) const {
    for (const auto& [name, paths] : instances_) {
      // A template's name starts with the type of its result.
      const size_t at = function.find(name);
      if (at != Path::npos && (at == 0 || function[at - 1] == ' ') &&
          function.substr(at + name.size()).starts_with("::"))
        return name;
    }
    return {};
  }

  Path instance_around(Path path, std::string_view name) const {
    const std::vector<Path>& instances = instances_.at(name);
    while (!path.empty() && !std::ranges::binary_search(instances, path)) path = above(path);
    return path;
  }

  Path owner_of_an_argument(const Deed& deed) const {
    for (const int64_t tensor : deed.arguments) {
      const auto member = asides_.members.find(tensor);
      if (member != asides_.members.end() && asides_.classes.contains(member->second.module))
        return member->second.module;
    }
    return {};
  }

  const Asides& asides_;
  std::map<std::string_view, std::vector<Path>> instances_;  // Each in sorted order.
  std::unordered_map<const std::string*, std::string_view> class_of_function_;
  std::unordered_map<uintptr_t, int> sides_;
};

}  // namespace

bool is_within(std::string_view path, std::string_view above) {
  return path.starts_with(above) && (path.size() == above.size() || path[above.size()] == '.');
}

void infer_modules(std::vector<Deed>& deeds, const Asides& asides) {
  const std::vector<Neighbours> neighbours = find_neighbours(deeds);
  Inference inference(asides);
  for (size_t i = 0; i < deeds.size(); ++i) {
    if (deeds[i].kind == Deed::Kind::Operator) inference.study(deeds[i], neighbours[i]);
  }
  for (size_t i = 0; i < deeds.size(); ++i) {
    if (deeds[i].kind == Deed::Kind::Operator)
      deeds[i].path = inference.infer(deeds[i], neighbours[i]);
  }
}

}  // namespace glass::impl
