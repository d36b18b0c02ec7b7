// One layer of an LSTM through time.
//
// Each step multiplies a few rows by the same weights, so those are packed into panels once. The
// threads part by units. Each then finds its panels in its own cache at every step, and works out
// the cells of the sums that it has just made. Only the hidden state passes between them.
#include <ATen/native/cpu/Contraction.h>
#include <ATen/native/cpu/NetworkKernels.h>
#include <ATen/native/cpu/Scratch.h>
#include <ATen/native/cpu/Tile.h>
#include <ATen/native/cpu/simd/Blocks.h>
#include <ATen/native/cpu/simd/LstmRows.h>

#include <numeric>

namespace at::native::cpu {
namespace {

constexpr int64_t kTaskRows = 24;

template <class T>
class Layer {
 public:
  explicit Layer(const LstmLayer& layer) : p_(layer) {
    std::iota(terms_.data(), terms_.data() + 4 * width_, 0);
  }

  void forward(const LstmForward& arrays) const {
    // A block of units has a panel for each gate, with a row for each unit of the old state.
    pack([&](T* panels, Interval units) {
      for (int64_t gate = 0; gate < 4; ++gate) {
        copy_matrix<T>({panels + gate * width_ * panel_, panel_, 1},
                       {weights_ + (gate * width_ + units.begin) * width_, 1, width_}, width_,
                       units.length());
      }
    });
    const T* old_hidden = static_cast<const T*>(arrays.first_hidden);
    for (int64_t step = 0; step < p_.steps; ++step) {
      T* hidden = states(static_cast<T*>(arrays.hidden), step);
      T* gates = gates_of(static_cast<T*>(p_.gates), step);
      const T* driven = gates_of(static_cast<const T*>(arrays.driven), step);
      for_each_task([&](Interval rows, Interval units, const T* panels) {
        for (int64_t gate = 0; gate < 4; ++gate) {
          multiply(gates + gate * width_, 4 * width_, old_hidden, width_,
                   panels + gate * width_ * panel_, rows, units);
        }
        for (int64_t row = rows.begin; row < rows.end; ++row) {
          const int64_t at = row * width_ + units.begin;
          const int64_t gate = 4 * row * width_ + units.begin;
          cell_.forward(gates + gate, driven + gate, old_cells(step) + at, cells(step) + at,
                        hidden + at, width_, units.length());
        }
      });
      old_hidden = hidden;
    }
  }

  // The gradients of the first states hold those of each step's states in turn.
  void backward(const LstmBackward& grads) const {
    pack([&](T* panel, Interval units) {
      copy_matrix<T>({panel, panel_, 1}, {weights_ + units.begin, width_, 1}, 4 * width_,
                     units.length());
    });
    T* of_hidden = static_cast<T*>(grads.first_hidden);
    T* of_cell = static_cast<T*>(grads.first_cell);
    std::fill_n(of_hidden, p_.batch * width_, T{0});
    std::fill_n(of_cell, p_.batch * width_, T{0});
    for (int64_t step = p_.steps - 1; step >= -1; --step) {
      for_each_task([&](Interval rows, Interval units, const T* panel) {
        T* of_gates = static_cast<T*>(grads.driven);
        if (step + 1 < p_.steps)
          multiply(of_hidden, width_, gates_of(of_gates, step + 1), 4 * width_, panel, rows, units);
        for (int64_t row = rows.begin; step >= 0 && row < rows.end; ++row) {
          const int64_t at = row * width_ + units.begin;
          const int64_t gate = 4 * row * width_ + units.begin;
          const auto add = [&](T* total, const void* all) {
            if (all == nullptr) return;
            const T* more = states(static_cast<const T*>(all), step) + at;
            std::transform(more, more + units.length(), total + at, total + at, std::plus());
          };
          add(of_hidden, grads.hidden);
          add(of_cell, grads.cells);
          cell_.backward(gates_of(of_gates, step) + gate, of_cell + at, of_hidden + at,
                         gates_of(static_cast<T*>(p_.gates), step) + gate, old_cells(step) + at,
                         cells(step) + at, width_, units.length());
        }
      });
    }
  }

 private:
  // Steps are counted in the order in which the layer reads them.
  template <class U>
  U* states(U* all, int64_t step, int64_t each = 1) const {
    return all + (p_.reverse ? p_.steps - 1 - step : step) * p_.batch * each * width_;
  }
  template <class U>
  U* gates_of(U* all, int64_t step) const {
    return states(all, step, 4);
  }
  T* cells(int64_t step) const { return states(static_cast<T*>(p_.cells), step); }
  const T* old_cells(int64_t step) const {
    return step == 0 ? static_cast<const T*>(p_.first_cell) : cells(step - 1);
  }

  Interval units_of(int64_t block) const {
    return {block * panel_, std::min(width_, (block + 1) * panel_)};
  }
  T* panels_of(int64_t block) const { return panels_.data() + block * 4 * width_ * panel_; }

  template <class Pack>
  void pack(Pack pack_block) const {
    parallel_for(0, blocks_, grain_for(4 * width_ * panel_), [&](int64_t begin, int64_t end) {
      for (int64_t block = begin; block < end; ++block) {
        if (units_of(block).length() < panel_)
          std::fill(panels_of(block), panels_of(block + 1), T{0});
        pack_block(panels_of(block), units_of(block));
      }
    });
  }

  // Calls `visit(some sequences, a block of units, its panels)`, and returns when all are done.
  template <class Visit>
  void for_each_task(Visit visit) const {
    const int64_t chunks = divup(p_.batch, kTaskRows);
    const int64_t cost = std::min(p_.batch, kTaskRows) * 4 * width_ * panel_;
    parallel_for(0, blocks_ * chunks, 1 + kProductGrain / 4 / cost,
                 [&](int64_t begin, int64_t end) {
                   for (int64_t task = begin; task < end; ++task) {
                     const int64_t first = task % chunks * kTaskRows;
                     visit(Interval{first, std::min(p_.batch, first + kTaskRows)},
                           units_of(task / chunks), panels_of(task / chunks));
                   }
                 });
  }

  // Sets these rows and units of c to those rows of a, which have `terms` elements, times a panel.
  void multiply(T* c, int64_t c_stride, const T* a, int64_t terms, const T* panel, Interval rows,
                Interval units) const {
    int64_t a_rows[kTaskRows];
    int64_t c_rows[kTaskRows];
    Walk(terms).list(a_rows, rows.begin, rows.length());
    Walk(c_stride).list(c_rows, rows.begin, rows.length());
    kernels_.multiply({rows.length(), units.length(), terms, a, a_rows, terms_.data(), panel,
                       panel_, c + units.begin, c_rows});
  }

  const LstmLayer& p_;
  const simd::BlockKernels<T>& kernels_ = simd::block_kernels<T>();
  const simd::CellKernels<T>& cell_ = simd::cell_kernels<T>();
  const T* weights_ = static_cast<const T*>(p_.weights);
  int64_t width_ = p_.width;
  int64_t panel_ =
      std::min(kernels_.panel_columns, kernels_.padded(width_));  // The units of a block.
  int64_t blocks_ = divup(width_, panel_);
  Scratch<T> panels_{blocks_ * 4 * width_ * panel_};
  Scratch<int64_t> terms_{4 * width_};
};

}  // namespace

void lstm_kernel(const LstmLayer& layer, const LstmForward& arrays) {
  layer.dtype == kFloat ? Layer<float>(layer).forward(arrays)
                        : Layer<double>(layer).forward(arrays);
}

void lstm_backward_kernel(const LstmLayer& layer, const LstmBackward& grads) {
  layer.dtype == kFloat ? Layer<float>(layer).backward(grads)
                        : Layer<double>(layer).backward(grads);
}

}  // namespace at::native::cpu
