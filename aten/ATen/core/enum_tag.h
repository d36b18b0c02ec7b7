/// \file
/// Tags: facts about an operator that its schema does not state.
///
/// Code that treats a whole kind of operator alike asks for a tag, and never looks at names.
///
/// In PyTorch: ATen/core/enum_tag.h, which is generated from ATen/native/tags.yaml.
#pragma once

#include <cstdint>
#include <initializer_list>

namespace at {

/// What OperatorHandle::hasTag() asks about.
enum class Tag : uint8_t {
  core,                      ///< It is in Core ATen, the set that the others decompose into.
  data_dependent_output,     ///< It returns a number that depends on the elements.
  dynamic_output_shape,      ///< The sizes of its results depend on the elements.
  inplace,                   ///< It writes its first argument, and returns that.
  inplace_view,              ///< It changes the geometry of a tensor, and no element.
  nondeterministic_bitwise,  ///< Its rounding may differ from run to run.
  nondeterministic_seeded,   ///< It draws from a generator.
  out,                       ///< It writes its results to tensors that it is given.
  pointwise,                 ///< Each result depends on one element of each broadcast input.
  reduction,                 ///< It folds dimensions away.
  view_copy,                 ///< It copies what a view would show.
};

namespace impl {

class TagSet {
 public:
  constexpr TagSet() = default;
  constexpr TagSet(std::initializer_list<Tag> tags) {
    for (const Tag tag : tags) bits_ |= bit(tag);
  }
  constexpr bool has(Tag tag) const { return (bits_ & bit(tag)) != 0; }

 private:
  static constexpr uint32_t bit(Tag tag) { return uint32_t{1} << static_cast<int>(tag); }

  uint32_t bits_ = 0;
};

}  // namespace impl
}  // namespace at
