#include <c10/trace/Layers.h>
#include <glass/impl/Decoder.h>
#include <glass/impl/Describe.h>
#include <glass/impl/Paths.h>
#include <glass/impl/Tape.h>
#include <glass/impl/TextWriter.h>

namespace glass::impl {
namespace {

using c10::str;

constexpr std::string_view kFinerKinds[] = {"tensor_new", "tensor_free", "view",  "write",
                                            "plan",       "parallel",    "save",  "unsave",
                                            "node_free",  "grad",        "label", "role"};

std::string microseconds(int64_t ns) { return str(ns / 1000, ".", ns / 100 % 10, " us"); }

std::string keys_text(const Value& keys) { return "{" + keys.text() + "}"; }

std::string describe_plan(const Event& plan) {
  std::string text = str("plan by ", plan.name, ": sizes ", list_text(plan["sizes"]), " as ",
                         plan["dtype"].text(), ", loop ", list_text(plan["loop"]), ", steps");
  for (const Value& operand : plan["operands"].items()) text += " " + list_text(operand["steps"]);
  return text;
}

std::string describe_edges(const Event& node) {
  std::string text;
  for (const Value& edge : node["edges"].items()) {
    text += text.empty() ? " -> " : ", ";
    text += edge.is_null() ? "nothing" : str(edge["name"].text(), " #", edge["node"].integer());
  }
  return text;
}

// The kinds that the tensor and counts layers report.
std::string describe_tensor_event(const Event& event, bool in_full) {
  const auto number = [&](const char* key) { return str("#", event[key].integer()); };
  if (event.kind == "tensor_new") {
    return str("new tensor ", number("tensor"), " over storage ", number("storage"),
               event["alias_of"].is_null() ? "" : ", like tensor " + number("alias_of"));
  }
  if (event.kind == "tensor_free") return "free tensor " + number("tensor");
  if (event.kind == "view") {
    return str("view ", value_text(event["view"], true), " of tensor #",
               event["base"]["tensor"].integer());
  }
  if (event.kind == "write") {
    return str(event.name, " made version ", event["target"]["version"].integer(), " of tensor #",
               event["target"]["tensor"].integer());
  }
  if (event.kind == "copy")
    return str("copy of ", value_text(event["source"], in_full), ": ", event["why"].text());
  const char* object = event["tensor"].is_null() ? "storage" : "tensor";
  return str(event.name, " ", object, " ", number(object), ": ",
             counted(event["count"].integer(), "owner"));
}

std::string describe_autograd(const Event& event, bool in_full) {
  const std::string node = in_full ? str(" #", event["node"].integer()) : "";
  if (event.kind == "node")
    return str("record node ", event.name, node, in_full ? describe_edges(event) : "");
  if (event.kind == "node_run") return str("run node ", event.name, node);
  if (event.kind == "backward") return "backward over " + counted(event["nodes"].integer(), "node");
  if (event.kind == "save") {
    return str(event["node_name"].text(), node, " saves ", event.name, ": ",
               value_text(event["saved"], in_full));
  }
  if (event.kind == "unsave") return str(event.name, node, " lets go of what it saved");
  if (event.kind == "node_free") return str("free node #", event["node"].integer());
  if (event.kind == "tangent")
    return str("tangent of ", event.name, " (", event["how"].text(),
               "): ", value_text(event["tangent"], in_full));
  if (event.kind != "grad") return "";
  return str("gradient of tensor #", event["leaf"]["tensor"].integer(), " ", event["how"].text(),
             ": ", value_text(event["grad"], in_full));
}

// What a measured TENSOR holds, or nothing.
std::string describe_contents(const Value& tensor) {
  const Value& stats = tensor["stats"];
  if (!tensor["values"].is_null()) return list_text(tensor["values"]);
  std::string text;
  for (const char* key : {"nan", "inf", "neg_inf", "min", "max", "mean"}) {
    if (!stats[key].is_null())
      text += str(text.empty() ? "{" : ", ", key, " ", value_text(stats[key]));
  }
  return text.empty() ? "" : text + "}";
}

// The same for the TENSORs that an event is about, after an equals sign.
std::string describe_values(const Event& event) {
  std::string text;
  for (const char* key : {"outputs", "grads", "grad", "target"}) {
    for_each_tensor(event[key], [&](const Value& tensor) {
      const std::string contents = describe_contents(tensor);
      if (!contents.empty()) text += (text.empty() ? " = " : ", ") + contents;
    });
  }
  return text;
}

// Serves every kind that has no sentence of its own.
std::string describe_plainly(const Event& event, bool in_full) {
  std::string text = event.kind + " " + value_text({event.name});
  const char* separator = ": ";
  for (const Field& field : event.fields.fields()) {
    // Addresses differ from run to run, and the line says in its own way how the event ended.
    if (field.key == "step" || field.key == "module" || field.key == "phase") continue;
    if (field.key == "failed" || field.key == "unfinished" || (field.key == "address" && !in_full))
      continue;
    text += str(std::exchange(separator, ", "), field.key, " ", value_text(field.value, in_full));
  }
  return text;
}

}  // namespace

TextWriter::TextWriter(Detail detail, LayerMask layers)
    : in_full_(detail == Detail::Full),
      shows_all_kinds_(in_full_ ||
                       (layers & ~bit_of(c10::impl::trace::kValuesLayer)) != layers_named({})) {}

bool TextWriter::is_shown(const Event& event) const {
  if (shows_all_kinds_) return true;
  if (event.kind.starts_with("storage_") && event["bytes"].integer() == 0) return false;
  return std::ranges::find(kFinerKinds, event.kind) == std::end(kFinerKinds);
}

std::string TextWriter::lines(const Event& event) {
  if (event.kind == "storage_new") storages_made_.insert(event["storage"].integer());
  if (!is_shown(event)) return "";
  std::string margin(2 * size_t{event.depth}, ' ');
  if (!event.thread_name.empty()) {
    margin = "[" + event.thread_name + "] " + margin;
  } else if (event.thread != 0) {
    margin = str("[thread ", event.thread, "] ", margin);
  }

  std::string text;
  if (const int64_t step = event["step"].integer(); step > last_step_) {
    // A trace that starts with the first step needs no heading until the second.
    if (step > 1) text += str("== step ", step, "\n");
    last_step_ = step;
  }
  if (std::string site = event.site.str(); in_full_ && !site.empty()) {
    if (event.kind == "op" && !event["module"].is_null()) site += " in " + event["module"].text();
    if (site != last_site_) text += margin + "# " + printable(site) + "\n";
    last_site_ = site;
  }
  text += margin + describe(event) + describe_values(event);
  if (!in_full_) return shareable(text + "\n");

  if (event["failed"].truth()) text += " FAILED";
  if (event["unfinished"].truth()) text += " UNFINISHED";
  if (event.duration_ns && event.kind != "key") text += "  " + microseconds(*event.duration_ns);
  text += "\n";
  if (event.kind == "op" && !event["keys"].is_null()) {
    text += str(margin, "  keys: ", keys_text(event["from_tensors"]), " + ",
                keys_text(event["included"]), " - ", keys_text(event["excluded"]),
                " - fallthroughs = ", keys_text(event["keys"]), "\n");
  }
  return shareable(text);
}

std::string TextWriter::describe(const Event& event) {
  std::string text;
  if (event.kind == "op") {
    text = call_text(event, in_full_);
    const std::vector<Value>& outputs = event["outputs"].items();
    if (in_full_ && !outputs.empty())
      text += " -> " + value_text(outputs.size() == 1 ? outputs[0] : event["outputs"], true);
  } else if (event.kind == "key") {
    const std::string& origin = event["origin"].text();
    text = "key " + event.name + (origin == "kernel" ? "" : " (" + origin + ")");
  } else if (event.kind == "kernel") {
    text = str("kernel ", event.name, " (", event["target"].text(), ")",
               in_full_ ? " at " + event.source.str() : "");
  } else if (event.kind == "segment") {
    text = str("segment of ", counted(std::ssize(event["operators"].items()), "call"), ": ",
               event["reason"].text());
  } else if (event.kind == "program") {
    text = "program of " + counted(std::ssize(event["steps"].items()), "step");
  } else if (event.kind == "compile") {
    text = "compile " + event.name;
  } else if (event.kind == "parallel") {
    text =
        str(event["items"].integer(), " items on ", counted(event["threads"].integer(), "thread"));
  } else if (event.kind == "plan") {
    text = describe_plan(event);
  } else if (event.kind == "region") {
    text = "region " + in_quotes(event.name);
  } else if (event.kind == "module") {
    text = "module " + printable(event.name);
    if (event["type"].text() != event.name) text += " (" + printable(event["type"].text()) + ")";
  } else if (event.kind == "optimizer") {
    text = "optimizer " + printable(event.name);
  } else if (event.kind == "role") {
    const std::string& role = event["role"].text();
    const bool is_member = role == "parameter" || role == "buffer";
    text = str(event["key"].is_null() ? role : printable(event["key"].text()),
               is_member ? " " : " of ", in_quotes(event.name), ": ",
               value_text(event["target"], true));
  } else if (event.kind == "note") {
    text = "note " + in_quotes(event.name);
    if (!event["target"].is_null()) text += ": " + value_text(event["target"], in_full_);
  } else if (event.kind == "label") {
    text = str("label ", in_quotes(event.name), ": ", value_text(event["target"], true));
  } else if (event.kind.starts_with("storage_")) {
    text = describe_memory(event);
  } else if (event.layer == "tensor" || event.layer == "counts") {
    text = describe_tensor_event(event, in_full_);
  } else if (event.layer == "autograd") {
    text = describe_autograd(event, in_full_);
  }
  return text.empty() ? describe_plainly(event, in_full_) : text;
}

std::string TextWriter::describe_memory(const Event& event) {
  const int64_t number = event["storage"].integer();
  const std::string bytes = str(": ", event["bytes"].integer(), " bytes");
  if (event.kind == "storage_new")
    return str("new storage #", number, bytes, " on ", event["device"].text());
  if (event.kind == "storage_grow") return str("grow storage #", number, bytes);
  const bool was_made_here = storages_made_.erase(number) > 0;
  return was_made_here || in_full_ ? str("free storage #", number, bytes)
                                   : "free an earlier storage" + bytes;
}

void write_text(const Tape& tape, Detail detail, c10::function_ref<void(std::string_view)> write) {
  TextWriter writer(detail, tape.layers);
  Extent extent;
  tape.play([&](const Event& event) { write(writer.lines(event)); }, Measuring::Never, &extent);
  if (extent.choice.kind != StepChoice::Kind::All ||
      (extent.dropped > 0 && extent.steps_seen > 0)) {
    write("(the trace " + extent.sentence() + ")\n");
  } else if (extent.dropped > 0) {
    write(str("(", extent.dropped, " more events were dropped)\n"));
  }
  if (!tape.failure().empty())
    write("(the program ended with " + in_quotes(shareable(tape.failure())) + ")\n");
}

}  // namespace glass::impl
