// Operators' schemas and the names of devices. Each must print as text that parses to the same.
#include <ATen/core/dispatch/Dispatcher.h>
#include <tests/fuzz/Target.h>

#include <set>

namespace glass::fuzz {
namespace {

// Read from the parts, and not from the text that the schema keeps for printing.
std::string meaning_of(const c10::FunctionSchema& schema) {
  std::string meaning = c10::str(schema.name(), ' ', schema.overload_name());
  for (const auto* list : {&schema.arguments(), &schema.returns()}) {
    meaning += '\n';
    for (const c10::Argument& argument : *list) {
      const c10::impl::SchemaType& type = argument.schema_type();
      meaning += c10::str(argument.name(), ' ', static_cast<int>(type.kind), ' ', type.is_list,
                          type.is_optional, type.is_written, argument.kwarg_only(), type.list_size);
      if (argument.default_value()) meaning += description_of(*argument.default_value());
    }
  }
  return meaning;
}

bool run_schema(std::string_view input) {
  c10::FunctionSchema schema;
  if (refusal_of([&] { schema = c10::FunctionSchema::parse(input, "demo"); })) return false;
  const std::string printed = c10::str(schema);
  const c10::FunctionSchema again = c10::FunctionSchema::parse(printed);
  require(c10::str(again) == printed && meaning_of(again) == meaning_of(schema),
          "printing and parsing changed it");
  return true;
}

Seeds schema_seeds() {
  Seeds seeds = {R"(f.g(Tensor(a!)? x, float[] w=[1e3, -2], *, str s='a\'"') -> (int n, bool))"};
  c10::Dispatcher& dispatcher = c10::Dispatcher::singleton();
  for (const c10::OperatorName& name : dispatcher.getAllOpNames())
    seeds.push_back(c10::str(dispatcher.findSchema(name)->schema()));
  return seeds;
}

// There are few enough names to list.
std::set<std::string> every_device_name() {
  std::set<std::string> names;
  for (const char* kind : {"cpu", "cuda", "meta", "mps", "sim", "privateuseone"}) {
    names.emplace(kind);
    for (int index = 0; index <= 127; ++index) names.insert(c10::str(kind, ':', index));
  }
  return names;
}

bool run_device(std::string_view input) {
  static const std::set<std::string> kNames = every_device_name();
  std::string name(input);
  c10::Device device = c10::kCPU;
  const bool is_accepted = !refusal_of([&] { device = c10::Device(name); });
  require(is_accepted == kNames.contains(name), "the parser and the list of names disagree");
  if (!is_accepted) return false;
  if (name.starts_with("privateuseone")) name.replace(0, name.find(':'), "sim");
  require(device.str() == name && c10::Device(name) == device, "it prints as another device");
  return true;
}

Seeds device_seeds() { return {"cpu", "cuda:0", "meta", "mps", "sim:127", "privateuseone:10"}; }

}  // namespace

const Target kSchema = {"schema", run_schema, schema_seeds};
const Target kDevice = {"device", run_device, device_seeds};

}  // namespace glass::fuzz
