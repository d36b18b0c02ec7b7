#include <c10/trace/Listener.h>
#include <c10/util/Demangle.h>
#include <c10/util/ForkSafeMutex.h>
#include <torch/detail/Roles.h>
#include <torch/nn/impl/TracedCall.h>
#include <torch/nn/module.h>

#include <algorithm>
#include <mutex>
#include <unordered_map>

namespace trace = c10::impl::trace;

namespace torch::nn::impl {
namespace {

using trace::Entry;

struct Links {
  std::vector<const Module*> parents;  // In the order in which they took it.
  std::vector<const Module*> children;
  const char* path = nullptr;  // Interned. It holds for `round`, and for a root for `session`.
  uint64_t round = 0;
  uint64_t session = 0;
};

struct Forest {
  c10::impl::ForkSafeMutex mutex;
  std::unordered_map<const Module*, Links> links;
};

// Never destroyed, since a user's static modules may outlive our statics. Nor is it allocated,
// since a destructor may be the first to ask.
Forest& forest() {
  alignas(Forest) static char bytes[sizeof(Forest)];
  static auto* const instance = new (bytes) Forest;
  return *instance;
}

// Runs `body` on the links of `module`, under the lock.
template <class Body>
auto with_links(const Module& module, const Body& body) {
  const std::lock_guard lock(forest().mutex);
  return body(forest().links[&module]);
}

const char* known_path(const Module& module) {
  return with_links(module, [](const Links& links) {
    return links.round == trace::round_number() ? links.path : nullptr;
  });
}

const Module* parent_of(const Module& module) {
  for (const Module* parent :
       with_links(module, [](const Links& links) { return links.parents; })) {
    for (const std::shared_ptr<Module>& child : parent->children()) {
      if (child.get() == &module) return parent;
    }
  }
  return nullptr;
}

// Its class, with a number if another living tree in this trace has that name.
std::string name_root(const Module& root) {
  const std::string type = short_class_name(typeid(root));
  const uint64_t session = trace::session_number();
  const std::lock_guard lock(forest().mutex);
  Links& own = forest().links[&root];
  if (std::exchange(own.session, session) == session && own.path != nullptr) return own.path;
  for (int number = 1;; ++number) {
    std::string name = number == 1 ? type : str(type, "#", number);
    const auto has_it = [&](const auto& other) {
      const Links& links = other.second;
      return &links != &own && links.session == session && links.path && links.path == name;
    };
    if (std::ranges::none_of(forest().links, has_it)) return name;
  }
}

// A module that is in two places keeps the first path.
void report_tree(const Module& module, const std::string& path) {
  if (known_path(module) != nullptr) return;
  const char* interned = trace::intern(path);
  with_links(module, [&](Links& links) {
    links.path = interned;
    links.round = trace::round_number();
  });
  trace::record(Entry(trace::kModuleLayer, "module_class", path)
                    .add("class", demangle(typeid(module).name())));
  for (const auto& item : module.named_parameters(/*recurse=*/false))
    detail::report_parameter(*item, path, item.key());
  for (const auto& item : module.named_buffers(/*recurse=*/false))
    detail::report_buffer(*item, path, item.key());
  for (const auto& child : module.named_children()) report_tree(**child, path + "." + child.key());
}

// `caller` is the path of the module that is running, if one is.
const char* path_of(const Module& module, const char* caller) {
  if (const char* path = known_path(module)) return path;
  const trace::UncountedScope uncounted;
  const Module* root = &module;
  while (const Module* parent = parent_of(*root)) root = parent;
  const bool is_stray = caller != nullptr && root == &module;
  if (!is_stray) report_tree(*root, name_root(*root));
  if (const char* path = known_path(module)) return path;

  // It is in no tree, or has joined one since that was reported.
  const std::string type = short_class_name(typeid(module));
  report_tree(module, caller != nullptr ? str(caller, ".", type) : type);
  return with_links(module, [](const Links& links) { return links.path; });
}

thread_local const TracedCall* innermost = nullptr;
thread_local const char* innermost_path = nullptr;

}  // namespace

void TracedCall::open(const Module& module, trace::Source source) {
  // A container has reported this call already.
  if (innermost != nullptr && innermost->module_ == &module) return;
  path_ = path_of(module, innermost_path);
  Entry entry(trace::kModuleLayer, "module", path_, source);
  span_.open(entry.add("type", short_class_name(typeid(module))).add_call_site());
  module_ = &module;
  outer_ = std::exchange(innermost, this);
  innermost_path = path_;
}

void TracedCall::close() {
  innermost = outer_;
  innermost_path = outer_ != nullptr ? outer_->path_ : nullptr;
}

void report_tree_of(const Module& module) {
  if (trace::enabled(trace::kModuleLayer)) path_of(module, innermost_path);
}

void note_child(const Module& parent, const Module& child) {
  const std::lock_guard lock(forest().mutex);
  std::vector<const Module*>& parents = forest().links[&child].parents;
  if (std::ranges::find(parents, &parent) != parents.end()) return;
  // In this order, a lack of memory leaves no link upward that the parent would not take down.
  forest().links[&parent].children.push_back(&child);
  parents.push_back(&parent);
}

void forget_module(const Module& module) noexcept {
  const std::lock_guard lock(forest().mutex);
  auto& all = forest().links;
  const auto own = all.extract(&module);
  if (!own) return;
  for (const Module* child : own.mapped().children) {
    if (const auto found = all.find(child); found != all.end())
      std::erase(found->second.parents, &module);
  }
  for (const Module* parent : own.mapped().parents) {
    if (const auto found = all.find(parent); found != all.end())
      std::erase(found->second.children, &module);
  }
}

std::string short_class_name(const std::type_info& type) {
  std::string name = demangle(type.name());
  name.resize(std::min(name.find('<'), name.size()));
  name.erase(0, name.rfind(':') + 1);
  if (name.size() > 4 && name.ends_with("Impl")) name.resize(name.size() - 4);
  return name;
}

}  // namespace torch::nn::impl
