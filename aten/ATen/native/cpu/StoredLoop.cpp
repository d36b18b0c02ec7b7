#include <ATen/Parallel.h>
#include <ATen/native/cpu/StoredLoop.h>

#include <array>

namespace at::native::cpu {
namespace {

using simd::kStoredBlock;
using Inputs = std::array<simd::StoredInput, 3>;

float number_at(const char* element, ScalarType dtype) {
  if (dtype == kBFloat16) return *reinterpret_cast<const BFloat16*>(element);
  if (dtype == kHalf) return *reinterpret_cast<const Half*>(element);
  return *reinterpret_cast<const float*>(element);
}

// A row function takes whole blocks, so the last block of a row overlaps the one before it. That
// one is computed first and written last, since the result may be one of the inputs.
void run_row(simd::StoredRowFunction row, char* out, const Inputs& inputs, int64_t count,
             int64_t bytes, const Scalar* parameters) {
  const int64_t whole = count - count % kStoredBlock;
  if (whole == count) return row(out, inputs.data(), count, parameters);

  const int64_t last = (count - kStoredBlock) * bytes;
  Inputs ends = inputs;
  for (simd::StoredInput& end : ends) end.elements += end.elements != nullptr ? last : 0;
  alignas(64) char block[kStoredBlock * sizeof(float)];
  row(block, ends.data(), kStoredBlock, parameters);
  row(out, inputs.data(), whole, parameters);
  copy_in_chunks<32, sizeof block>(out + last, block, kStoredBlock * bytes);
}

}  // namespace

bool run_as_stored(const impl::LoopPlan& plan, simd::StoredRowFunction row,
                   const Conversion* conversions, const Scalar* parameters) {
  const auto& operands = plan.operands;
  const ScalarType dtype = plan.common_dtype;
  const auto bytes = static_cast<int64_t>(elementSize(dtype));
  const int64_t columns = plan.shape[0];
  if (columns < kStoredBlock || operands[0].strides[0] != bytes) return false;
  Inputs constants = {};
  for (size_t k = 0; k < operands.size(); ++k) {
    const impl::LoopOperand& operand = operands[k];
    if (operand.constant) {
      TileBuffer rounded;
      fill_buffer(rounded, 1, *operand.constant, conversions[k]);
      constants[k - 1].number = number_at(rounded.bytes, kFloat);
    } else if (operand.dtype != dtype || (operand.strides[0] != bytes && operand.strides[0] != 0)) {
      return false;
    }
  }

  // Threads share blocks. The last of a row takes what is left over too.
  const int64_t blocks = columns / kStoredBlock;
  const int64_t height = plan.shape.size() > 1 ? plan.shape[1] : 1;
  const auto run_blocks = [&](int64_t begin, int64_t end) {
    Inputs inputs = constants;
    char* starts[4] = {};
    int64_t number = begin / blocks;
    for (int64_t first = begin % blocks, down = height; begin < end; first = 0, ++number, ++down) {
      // Step to the next row, or work out where a new plane starts.
      for (size_t k = 0; k < operands.size(); ++k) {
        if (operands[k].constant) continue;
        starts[k] = down < height ? starts[k] + operands[k].strides[1]
                                  : operands[k].data + plan.offset_of(operands[k], number, 1);
        if (k == 0) continue;
        inputs[k - 1] = operands[k].strides[0] == 0
                            ? simd::StoredInput{nullptr, number_at(starts[k], dtype)}
                            : simd::StoredInput{starts[k] + first * kStoredBlock * bytes, 0};
      }
      if (down >= height) down = number % height;
      const int64_t last = std::min(blocks, first + end - begin);
      const int64_t count = (last == blocks ? columns : last * kStoredBlock) - first * kStoredBlock;
      run_row(row, starts[0] + first * kStoredBlock * bytes, inputs, count, bytes, parameters);
      begin += last - first;
    }
  };
  parallel_for(0, plan.numel() / columns * blocks, internal::GRAIN_SIZE / kStoredBlock, run_blocks);
  return true;
}

}  // namespace at::native::cpu
