/// \file
/// The questions that a trace answers. Each is written once, over the events, so that a trace in
/// memory, a saved one and the viewer's page all give the same answer.
#pragma once

#include <glass/impl/History.h>

namespace glass::impl {

Report first_nan(const History& history);
Report peak_memory(const History& history);
/// `modules` is a path, with or without its root, in which `*` stands for any index.
Report checkpoint_savings(const History& history, std::string_view modules);
/// With no `tolerance`, each dtype has its own.
Report first_difference(const History& first, const History& second,
                        std::optional<double> tolerance);
Report slowdowns(const History& history);

/// The devices that had memory in use, by their peaks, with the CPU last.
std::vector<std::string> devices_by_peak(const History& history);
/// The graphs and tensors that pile up from one iteration to the next, the largest first.
std::vector<Finding> find_leaks(const History& history);
/// The modules whose checkpointing would lower the peak on `device` most.
std::vector<Finding> suggest_checkpoints(const History& history, const std::string& device);
/// What is in the memory of `device` at the end of the trace, for an out-of-memory error.
Report memory_at_end(const History& history, const std::string& device);

std::string copies(const History& history);
/// Whether the event `copy` is a conversion that the program called for.
bool was_asked_for(const History& history, const Event& copy);
std::string who_holds(const History& history);
std::string saved_memory(const History& history);

/// The answers that need no argument, in JSON, for the viewer's panels.
std::vector<std::string> standing_answers(const History& history);

}  // namespace glass::impl
