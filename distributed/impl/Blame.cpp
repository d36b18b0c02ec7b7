#include <distributed/impl/Blame.h>

#include <sstream>

namespace c10d::impl {
namespace {

const char* by_count(const std::vector<int>& ranks, const char* one, const char* several) {
  return ranks.size() == 1 ? one : several;
}

std::string cut_links(const std::vector<std::optional<Report>>& reports, const Roster& roster) {
  std::vector<int> isolated;
  std::string first_link;
  for (int rank = 0; rank < roster.size; ++rank) {
    const std::vector<int>& unheard = reports[rank]->unheard;
    if (roster.size > 2 && std::ssize(unheard) == roster.size - 1) isolated.push_back(rank);
    if (first_link.empty() && !unheard.empty())
      first_link = roster.named({rank}) + " is cut off from " + roster.named(unheard);
  }
  if (isolated.empty()) return first_link;
  return roster.named(isolated) + by_count(isolated, " is", " are") + " cut off from all others";
}

}  // namespace

std::string Report::to_text() const {
  std::string text = c10::str(roll_call, " ", sequence);
  for (const int rank : unheard) text += c10::str(" ", rank);
  return text + '\n' + doing;
}

Report Report::from_text(const std::string& text) {
  const size_t end = std::min(text.find('\n'), text.size());
  std::istringstream numbers(text.substr(0, end));
  Report report;
  numbers >> report.roll_call >> report.sequence;
  for (int rank = 0; numbers >> rank;) report.unheard.push_back(rank);
  report.doing = text.substr(std::min(end + 1, text.size()));
  return report;
}

Verdict blame_departed(const std::vector<int>& departed, const Roster& roster) {
  return {roster.named(departed) + by_count(departed, " has", " have") + " died or left the group",
          departed.size()};
}

// A fault of each kind also causes the symptoms of the later kinds, so the first one found counts.
Verdict blame_for_timeout(const Call& call, const std::vector<std::optional<Report>>& reports,
                          const Roster& roster) {
  std::vector<int> silent;
  for (int rank = 0; rank < roster.size; ++rank)
    if (!reports[rank]) silent.push_back(rank);
  if (!silent.empty()) {
    return {roster.named(silent) +
                by_count(silent, " does not answer: it is", " do not answer: they are") +
                " dead, stopped or cut off",
            silent.size()};
  }
  if (std::string links = cut_links(reports, roster); !links.empty()) return {std::move(links)};

  std::vector<int> late;
  for (int rank = 0; rank < roster.size; ++rank) {
    const bool is_awaited = call.sequence != 0 ? reports[rank]->sequence < call.sequence
                                               : call.peer < 0 || call.peer == rank;
    if (is_awaited && rank != roster.rank) late.push_back(rank);
  }
  if (late.empty()) return {"every rank has called it, so the network or a device is too slow"};
  std::string cause = roster.named(late) +
                      by_count(late, " is alive, but has", " are alive, but have") +
                      " not made the matching call";
  const auto is_busy = [&](int rank) { return !reports[rank]->doing.empty(); };
  if (const auto busy = std::ranges::find_if(late, is_busy); busy != late.end())
    cause += "; " + roster.named({*busy}) + " waits in " + reports[*busy]->doing;
  return {cause};
}

Verdict blame_without_store(const std::string& store_error, const std::vector<int>& unheard,
                            const Roster& roster) {
  std::string cause = store_error;
  if (!unheard.empty()) cause += ", and nothing is heard from " + roster.named(unheard);
  if (std::ssize(unheard) == roster.size - 1)
    cause += "; " + roster.named({roster.rank}) + " may itself be cut off";
  return {cause};
}

std::string show_both(int rank, const std::string& call, int other_rank,
                      const std::string& other_call, const Roster& roster) {
  if (other_rank < rank) return show_both(other_rank, other_call, rank, call, roster);
  return c10::str("the ranks' calls do not match:\n  ", roster.named({rank}), " called ", call,
                  "\n  ", roster.named({other_rank}), " called ", other_call);
}

}  // namespace c10d::impl
