// What piles up from one iteration to the next?
//
// A loop's variables hold the last iteration's results, and that is no leak. A leak is a line whose
// results from several iterations are alive at once. For a graph, the line to blame is the one that
// made its root: the node that no other node owns, and that therefore a tensor of the program does.
#include <glass/answers/Answers.h>
#include <glass/answers/MemoryTable.h>
#include <glass/impl/Describe.h>

#include <set>

namespace glass::impl {
namespace {

using c10::str;
constexpr size_t kNever = Lifetimes::kNever;

class Leaks {
 public:
  explicit Leaks(const History& history) : history_(history) {
    for (const Event& event : history.events) note(event);
    boundaries_.push_back(history.events.size());
  }

  std::vector<Finding> find() {
    std::vector<Finding> findings;
    find_graphs(findings);
    find_tensors(findings);
    std::ranges::stable_sort(findings, std::greater(), &Finding::bytes);
    findings.resize(std::min<size_t>(findings.size(), 3));
    return findings;
  }

 private:
  struct Node {
    const Event* birth = nullptr;
    size_t death = kNever;
    size_t released = kNever;
    std::optional<size_t> pass;  // The first backward pass that ran it.
    std::vector<int64_t> saved;
  };

  void note(const Event& event) {
    const int64_t number = event["node"].integer();
    if (event.kind == "node") {
      nodes_[number].birth = &event;
    } else if (event.kind == "save") {
      nodes_[number].saved.push_back(event["saved"]["storage"].integer());
    } else if (event.kind == "unsave") {
      nodes_[number].released = event.id;
    } else if (event.kind == "node_free") {
      nodes_[number].death = event.id;
    } else if (event.kind == "node_run") {
      if (!nodes_[number].pass) nodes_[number].pass = event.parent;
    } else if (event.depth == 0 || !is_nested(event)) {
      // An iteration ends with backward or a step, or else when the model is called again.
      const bool is_update = event.kind == "backward" || event.kind == "optimizer";
      if (is_update && has_forward_) updates_.push_back(event.id);
      if (is_update ? has_forward_ : event.kind == "module" && called_.contains(event.name)) {
        boundaries_.push_back(event.id);
        called_.clear();
      }
      if (event.kind == "module") called_.insert(event.name);
      has_forward_ = !is_update && (has_forward_ || event.kind == "op" || event.kind == "module");
    }
  }

  bool is_nested(const Event& event) const {
    for (auto id = event.parent; id; id = history_.events[*id].parent) {
      if (history_.events[*id].kind != "region") return true;
    }
    return false;
  }

  static size_t index_in(const std::vector<size_t>& marks, size_t event) {
    return std::ranges::upper_bound(marks, event) - marks.begin();
  }

  // All that one backward pass ran is of one iteration, however often the model was called for it.
  size_t iteration_of(const Node& node) const {
    return index_in(boundaries_, node.pass ? *node.pass - 1 : node.birth->id);
  }

  // The end of the iteration at which the most was alive. A function's locals are gone by the end.
  size_t fullest_moment(const std::vector<std::pair<size_t, size_t>>& lives) const {
    std::vector<int64_t> changes(boundaries_.size() + 1);
    for (const auto& [birth, death] : lives) {
      // What is still of the present iteration does not count.
      const size_t first = index_in(boundaries_, birth) + 1;
      const size_t last = std::min(index_in(boundaries_, death), boundaries_.size());
      if (first >= last) continue;
      ++changes[first];
      --changes[last];
    }
    std::pair<int64_t, size_t> most{0, boundaries_.back()};
    int64_t alive = 0;
    for (size_t i = 0; i < boundaries_.size(); ++i)
      most = std::max(most, {alive += changes[i], boundaries_[i]});
    return most.second;
  }

  std::string line_of(const Event& event) const {
    const Event* op = history_.outermost_op(event);
    return (op != nullptr ? op : &event)->name + place_text(history_.finding_at(event, ""));
  }

  // Two are enough only if the line ran no more often: a loop may keep its best result.
  static bool piles_up(size_t alive, size_t made) {
    return alive >= std::clamp<size_t>(made, 2, 3);
  }

  void find_graphs(std::vector<Finding>& findings) {
    std::erase_if(nodes_, [](const auto& entry) { return entry.second.birth == nullptr; });
    std::vector<std::pair<size_t, size_t>> lives;
    lives.reserve(nodes_.size());
    for (const auto& [number, node] : nodes_) lives.emplace_back(node.birth->id, node.death);
    moment_ = fullest_moment(lives);

    std::map<std::string, std::vector<int64_t>> roots;
    for (const auto& [number, node] : nodes_) {
      const auto is_owner = [&](int64_t owner) { return is_alive(owner); };
      if (is_alive(number) && std::ranges::none_of(history_.nodes.at(number).owners, is_owner))
        roots[line_of(*node.birth)].push_back(number);
    }
    for (const auto& [line, of_line] : roots) {
      if (std::optional<Finding> leak = examine(line, of_line))
        findings.push_back(std::move(*leak));
    }
  }

  bool is_alive(int64_t number) const {
    const auto node = nodes_.find(number);
    return node != nodes_.end() && node->second.birth->id < moment_ &&
           node->second.death >= moment_;
  }

  std::set<int64_t> reached_from(const std::vector<int64_t>& roots) const {
    std::set<int64_t> reached(roots.begin(), roots.end());
    for (std::vector<int64_t> pending = roots; !pending.empty();) {
      const Event& birth = *nodes_.at(pending.back()).birth;
      pending.pop_back();
      for (const Value& edge : birth["edges"].items()) {
        const int64_t next = edge["node"].integer();
        if (is_alive(next) && reached.insert(next).second) pending.push_back(next);
      }
    }
    return reached;
  }

  std::optional<Finding> examine(const std::string& line, const std::vector<int64_t>& roots) {
    const Event& root = *nodes_.at(roots.back()).birth;
    const auto is_of_line = [&](const Node& node) {
      return node.birth->name == root.name && line_of(*node.birth) == line;
    };
    std::set<size_t> iterations;  // In which this line made a node that is still alive.
    std::set<size_t> updates;     // Between which any of the graph was made.
    std::set<int64_t> storages;
    const std::set<int64_t> reached = reached_from(roots);
    bool has_run = false;
    for (const int64_t number : reached) {
      const Node& node = nodes_.at(number);
      if (is_of_line(node)) iterations.insert(iteration_of(node));
      updates.insert(index_in(updates_, node.birth->id));
      has_run |= node.pass.has_value();
      if (node.released >= moment_) storages.insert(node.saved.begin(), node.saved.end());
    }
    constexpr size_t kLongestChain = 3;  // A GAN's graph spans two backward passes.
    const bool is_chain = updates.size() > kLongestChain;
    if (iterations.size() < 2 && !is_chain) return std::nullopt;
    std::set<size_t> made;
    for (const auto& [number, node] : nodes_) {
      if (made.size() < 3 && node.birth->id < moment_ && is_of_line(node))
        made.insert(iteration_of(node));
    }
    if (!piles_up(iterations.size(), made.size()) && !is_chain) return std::nullopt;

    Finding finding = history_.finding_at(root, "leak");
    finding.count = static_cast<int64_t>(std::max(iterations.size(), updates.size()));
    for (const int64_t number : roots)
      storages.insert((*nodes_.at(number).birth)["result"]["storage"].integer());
    for (const int64_t number : storages) {
      const auto storage = history_.storages.find(number);
      if (storage == history_.storages.end() || storage->second.role < Role::Activation) continue;
      finding.bytes += storage->second.bytes;
      in_graphs_.insert(number);
    }
    finding.text = str("The result of ", line, " keeps the graphs of ",
                       counted(finding.count, "iteration"), " alive.");
    finding.details = {str("they have ", counted(std::ssize(reached), "node"), ", and hold ",
                           bytes_text(finding.bytes), " of tensors")};
    // The line may be a library's. The program got the tensor from the outermost module.
    const Event* model = nullptr;
    for (const Event* inner = &root; inner != nullptr; inner = history_.around(*inner, "module"))
      model = inner;
    if (model != &root && model->site.line > 0)
      finding.details.push_back(str(model->name, " was called at ", model->site.str()));
    if (iterations.size() < 2) {
      finding.remedy = "detach() the state that one iteration hands to the next";
    } else {
      finding.remedy = str("keep its item() or its detach() instead",
                           has_run ? "" : ", or if it needs no gradient, compute it in no_grad()");
    }
    return finding;
  }

  // Tensors with no graph pile up too, as when a loop collects its outputs on the device.
  void find_tensors(std::vector<Finding>& findings) const {
    std::vector<const History::Storage*> storages;
    std::vector<std::pair<size_t, size_t>> lives;
    for (const auto& [number, storage] : history_.storages) {
      if (storage.birth == nullptr || storage.role < Role::Activation) continue;
      if (in_graphs_.contains(number)) continue;
      storages.push_back(&storage);
      lives.emplace_back(birth_of(storage), death_of(storage));
    }
    const size_t moment = fullest_moment(lives);
    struct Pile {
      std::set<size_t> iterations;
      int64_t bytes = 0;
      const Event* birth = nullptr;
    };
    std::map<std::string, Pile> piles;
    for (const History::Storage* storage : storages) {
      if (birth_of(*storage) >= moment || death_of(*storage) < moment) continue;
      Pile& pile = piles[line_of(*storage->birth)];
      // What a backward pass will use belongs to that pass, however many calls led up to it.
      const bool is_saved = storage->role == Role::Activation;
      pile.iterations.insert(index_in(is_saved ? updates_ : boundaries_, birth_of(*storage)));
      pile.bytes += storage->bytes;
      pile.birth = storage->birth;
    }
    constexpr int64_t kWorthTelling = int64_t{64} << 10;
    for (const auto& [line, pile] : piles) {
      if (pile.iterations.size() < 3 || pile.bytes < kWorthTelling) continue;
      Finding finding = history_.finding_at(*pile.birth, "growth");
      finding.bytes = pile.bytes;
      finding.count = std::ssize(pile.iterations);
      finding.text = str("The results of ", line, " from ", counted(finding.count, "iteration"),
                         " are alive at once, with ", bytes_text(pile.bytes), ".");
      finding.remedy = "if the program collects them, keep only what it needs of each";
      findings.push_back(std::move(finding));
    }
  }

  const History& history_;
  std::map<int64_t, Node> nodes_;
  std::vector<size_t> boundaries_;  // The events at which an iteration ends.
  std::vector<size_t> updates_;     // Those of them that are a backward pass or a step.
  std::set<std::string> called_;    // The models that this iteration has called.
  bool has_forward_ = false;        // Whether anything has run since the last update.
  size_t moment_ = 0;
  std::set<int64_t> in_graphs_;  // The storages that a leaked graph accounts for.
};

}  // namespace

std::vector<Finding> find_leaks(const History& history) { return Leaks(history).find(); }

}  // namespace glass::impl
