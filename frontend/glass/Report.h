/// \file
/// An answer about a training run: words for a person, and the same as data for a program.
///
///     const glass::Report report = trace.first_nan();
///     std::cout << report;
///     if (!report.findings.empty()) log(report.findings[0].module, report.findings[0].site.line);
///
/// The viewer's panels draw the same data. docs/answers.md lists the kinds of finding.
#pragma once

#include <glass/Event.h>

#include <iosfwd>

namespace glass {

/// One thing that an answer points at.
struct Finding {
  std::string kind{};                  ///< Such as "origin", "leak" or "wait".
  std::string text{};                  ///< What happened and where, in a sentence.
  std::vector<std::string> details{};  ///< The evidence, a line for each piece.
  std::string remedy{};                ///< What is likely to help; empty if nothing is known.
  std::optional<size_t> event{};       ///< The id of the event that shows it best.
  std::string module{};                ///< The module's path; empty at the top of the model.
  Place site{};                        ///< The user's line. In backward, that of the forward call.
  int64_t bytes = 0;                   ///< The memory at stake, if it is about memory.
  int64_t ns = 0;                      ///< The time at stake, if it is about time.
  int64_t count = 0;                   ///< How often it happened, if it can recur.
};

/// Figures with a name for each row.
struct Table {
  /// What a column's numbers count.
  enum class Unit : uint8_t { Bytes, Nanoseconds, Count };
  /// A column of numbers.
  struct Column {
    std::string name;  ///< Its heading.
    Unit unit;         ///< What it counts.
  };
  /// A name and its numbers.
  struct Row {
    std::string name{};              ///< Such as a module's path.
    std::vector<int64_t> numbers{};  ///< One for each column.
    int depth = 0;                   ///< A row is a part of the last one of lesser depth.
  };

  std::string title{};            ///< What it shows.
  std::string heading{};          ///< What the rows' names are, such as "module".
  std::vector<Column> columns{};  ///< Those after the names.
  std::vector<Row> rows{};        ///< In the order to show them.
};

/// The answer to one question.
struct Report {
  /// The answer in words. A long table shows only its upper levels.
  std::string text() const;
  /// All of it as a JSON object, as the viewer's page carries it.
  std::string json() const;

  std::string question{};            ///< "nan", "memory", "checkpoint", "differ" or "slow".
  std::string title{};               ///< The question in words.
  std::string summary{};             ///< The answer in a sentence or two.
  std::vector<Finding> findings{};   ///< The most important first.
  std::vector<Table> tables{};       ///< The figures behind them.
  std::vector<std::string> notes{};  ///< Why the answer may be incomplete.
};

/// Prints Report::text().
std::ostream& operator<<(std::ostream& out, const Report& report);

}  // namespace glass
