// Pointwise operators: brings the operands to one dtype, and picks a kernel for the functor.
#include <ATen/native/cuda/Kernels.h>
#include <ATen/native/cuda/Temporary.h>

#include <ATen/native/cuda/Elementwise.cuh>
#include <ATen/native/cuda/Functors.cuh>

namespace at::native::cuda {
namespace {

constexpr FunctorTraits kFunctorTraits[] = {
#define AT_POINTWISE_ROW(Name, domain) kTraitsOf<functors::Name, Domain::domain>,
    AT_FORALL_POINTWISE(AT_POINTWISE_ROW)
#undef AT_POINTWISE_ROW
};

void raise_zero_divisor(const int64_t* /*values*/) {
  AT_ERROR("ZeroDivisionError: an integer is divided by 0");
}

struct Select {
  template <class T>
  __device__ T operator()(int32_t condition, T a, T b, bool /*is_wanted*/) const {
    return functors::Where<T>()(condition != 0, a, b);
  }
};

// Launches a functor over operands that are all stored as `S`, but for a mask.
template <class S>
class PointwiseLaunch {
 public:
  using T = Computed<S>;

  PointwiseLaunch(Pointwise functor, const impl::LoopPlan& plan, const FunctorParameters& given)
      : functor_(functor),
        traits_(kFunctorTraits[static_cast<size_t>(functor)]),
        plan_(plan),
        parameters_{parameter(given[0]), parameter(given[1]), parameter(given[2])} {}

  void run() const {
    if (functor_ == Pointwise::Where) {
      return map_elements<S>("where", plan_, Select(), input<bool>(1), input(2), input(3));
    }
    if (traits_.returns_bool)
      return map<bool>(NamedFunctor<bool, T>{functor_, parameters_, {}, {}});

    // [choice]
    if constexpr (std::is_same_v<T, float>) {
      switch (functor_) {
        case Pointwise::Add: return map_fixed<functors::Add>();
        case Pointwise::Mul: return map_fixed<functors::Mul>();
        case Pointwise::Div: return map_fixed<functors::Div>();
        case Pointwise::Relu: return map_fixed<functors::Relu>();
        case Pointwise::ThresholdBackward: return map_fixed<functors::ThresholdBackward>();
        case Pointwise::Gelu: return map_fixed<functors::Gelu>();
        case Pointwise::GeluBackward: return map_fixed<functors::GeluBackward>();
        case Pointwise::GeluTanh: return map_fixed<functors::GeluTanh>();
        case Pointwise::GeluTanhBackward: return map_fixed<functors::GeluTanhBackward>();
        default: break;
      }
    }
    // [choice]
    const bool refuses_zero = traits_.divides && std::is_integral_v<T>;
    map<S>(NamedFunctor<T, T>{functor_, parameters_, refuses_zero,
                              refuses_zero ? FaultReporter(raise_zero_divisor) : FaultReporter()});
  }

 private:
  // The CPU computes on unsigned bytes as they are, so their parameters wrap round as there.
  static T parameter(const Scalar& value) {
    return value.to_unchecked<std::conditional_t<std::is_unsigned_v<S>, uint8_t, T>>();
  }

  template <class Stored = S>
  Input<Stored> input(size_t k) const {
    using Value = Computed<Stored>;
    if (k >= plan_.operands.size()) return {};
    const impl::LoopOperand& operand = plan_.operands[k];
    if (!operand.constant) return {operand.data};
    const Scalar& number = *operand.constant;
    const bool is_exact = traits_.takes_exact_numbers && std::is_floating_point_v<Value>;
    return {nullptr, is_exact ? number.to_unchecked<Value>()
                              : convert<Value>(number.to_unchecked<Stored>())};
  }

  template <class Out, class Functor>
  void map(const Functor& functor) const {
    map_elements<Out>(name_of(functor_), plan_, functor, input(1), input(2), input(3));
  }

  template <template <class> class Functor>
  void map_fixed() const {
    map<S>(FixedFunctor<Functor, T>{parameters_});
  }

  Pointwise functor_;
  FunctorTraits traits_;
  const impl::LoopPlan& plan_;
  Parameters<T> parameters_;
};

}  // namespace

void pointwise(Pointwise functor, const impl::LoopPlan& given,
               const FunctorParameters& parameters) {
  if (given.numel() == 0) return;
  impl::LoopPlan plan = given;
  std::optional<Temporary> temporaries[4];
  for (size_t k = 0; k < plan.operands.size(); ++k) {
    const bool is_mask = k == 0 ? kFunctorTraits[static_cast<size_t>(functor)].returns_bool
                                : k == 1 && functor == Pointwise::Where;
    const ScalarType needed = is_mask ? kBool : plan.common_dtype;
    if (plan.operands[k].constant || plan.operands[k].dtype == needed) continue;
    temporaries[k].emplace(plan.shape, plan.operands[k], needed);
    if (k > 0) temporaries[k]->load();
  }
  c10::impl::visit_dtype(plan.common_dtype,
                         [&]<class S>() { PointwiseLaunch<S>(functor, plan, parameters).run(); });
  if (temporaries[0]) temporaries[0]->store();
}

}  // namespace at::native::cuda
