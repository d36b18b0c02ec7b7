// Lays out a drawing in rows, so that a picture needs no Graphviz where the program runs.
//
// A box goes one row below the lowest that points to it. An arrow that passes rows takes a narrow
// slot in each, which keeps it clear of the boxes. Each row is then ordered and placed so that
// everything stands as nearly as it can under what points to it.
#include <glass/impl/Drawing.h>
#include <glass/impl/Escape.h>

namespace glass::impl {
namespace {

using c10::str;

constexpr int64_t kCharacterWidth = 7;  // A little over that of an 11-pixel monospace font.
constexpr int64_t kLineHeight = 15;
constexpr int64_t kPadding = 8;
constexpr int64_t kGap = 16;
constexpr int64_t kRowGap = 30;
// Longer arrows go straight, or a weight that every step of a long sequence uses would need n²
// slots.
constexpr size_t kMostRowsPassed = 64;

struct Slot {
  size_t row = 0;
  int64_t width = 0;
  int64_t height = 0;  // 0 where an arrow only passes.
  int64_t centre = 0;
  std::vector<size_t> above{};
};

struct Row {
  std::vector<size_t> slots;
  int64_t top = 0;
  int64_t height = 0;
};

class RowLayout {
 public:
  explicit RowLayout(const Drawing& drawing) : drawing_(drawing) {
    measure_boxes();
    assign_rows();
    route_arrows();
    place_slots();
  }

  std::string svg() const {
    std::string text =
        str(R"(<svg xmlns="http://www.w3.org/2000/svg" width=")", width_, R"(" height=")", height_,
            R"(" viewBox="0 0 )", width_, " ", height_,
            R"(" font-family="monospace" font-size="11" text-anchor="middle">)", "\n",
            R"(<defs><marker id="glass-arrow" markerWidth="8" markerHeight="8" refX="8" refY="4" )",
            R"(orient="auto"><path d="M0 1L8 4L0 7z" fill="#555"/></marker></defs>)", "\n",
            R"(<rect width="100%" height="100%" fill="white"/>)", "\n");
    for (const std::vector<size_t>& arrow : arrows_) text += arrow_svg(arrow);
    for (size_t i = 0; i < drawing_.boxes.size(); ++i)
      text += box_svg(drawing_.boxes[i], slots_[i]);
    return text + "</svg>\n";
  }

 private:
  void measure_boxes() {
    for (const Drawing::Box& box : drawing_.boxes) {
      const size_t longest = std::ranges::max(box.lines, {}, &std::string::size).size();
      slots_.push_back({.width = static_cast<int64_t>(longest) * kCharacterWidth + 2 * kPadding,
                        .height = std::ssize(box.lines) * kLineHeight + kPadding});
    }
  }

  void assign_rows() {
    std::vector<size_t> awaited(slots_.size());
    for (const Drawing::Box& box : drawing_.boxes) {
      for (const size_t next : box.next) ++awaited[next];
    }
    for (std::vector<size_t> ready{0}; !ready.empty();) {
      const size_t box = ready.back();
      ready.pop_back();
      for (const size_t next : drawing_.boxes[box].next) {
        slots_[next].row = std::max(slots_[next].row, slots_[box].row + 1);
        if (--awaited[next] == 0) ready.push_back(next);
      }
    }
  }

  void route_arrows() {
    for (size_t box = 0; box < drawing_.boxes.size(); ++box) {
      for (const size_t next : drawing_.boxes[box].next) {
        std::vector<size_t>& arrow = arrows_.emplace_back(1, box);
        const size_t first = slots_[box].row + 1;
        const size_t last = slots_[next].row;
        for (size_t row = first; row < last && last - first <= kMostRowsPassed; ++row) {
          slots_.push_back({.row = row, .above = {arrow.back()}});
          arrow.push_back(slots_.size() - 1);
        }
        slots_[next].above.push_back(arrow.back());
        arrow.push_back(next);
      }
    }
  }

  void place_slots() {
    for (size_t i = 0; i < slots_.size(); ++i) {
      rows_.resize(std::max(rows_.size(), slots_[i].row + 1));
      rows_[slots_[i].row].slots.push_back(i);
    }
    int64_t top = kGap;
    for (Row& row : rows_) {
      place_row(row);
      row.top = top;
      top += row.height + kRowGap;
    }
    height_ = top - kRowGap + kGap;

    int64_t left = 0;
    for (const Slot& slot : slots_) left = std::min(left, slot.centre - slot.width / 2);
    for (Slot& slot : slots_) {
      slot.centre += kGap - left;
      width_ = std::max(width_, slot.centre + slot.width / 2 + kGap);
    }
  }

  // Each slot goes where it would like, or as far right of that as its neighbour forces it. The
  // whole row then moves back by the mean of those pushes.
  void place_row(Row& row) {
    for (const size_t i : row.slots) {
      Slot& slot = slots_[i];
      for (const size_t above : slot.above) slot.centre += slots_[above].centre;
      slot.centre /= std::max<int64_t>(std::ssize(slot.above), 1);
      row.height = std::max(row.height, slot.height);
    }
    std::ranges::sort(row.slots, {}, [&](size_t i) { return std::pair(slots_[i].centre, i); });
    int64_t right = INT64_MIN / 2;
    int64_t pushed = 0;
    for (const size_t i : row.slots) {
      Slot& slot = slots_[i];
      const int64_t centre = std::max(slot.centre, right + kGap + slot.width / 2);
      pushed += centre - std::exchange(slot.centre, centre);
      right = centre + slot.width / 2;
    }
    for (const size_t i : row.slots) slots_[i].centre -= pushed / std::ssize(row.slots);
  }

  std::string arrow_svg(const std::vector<size_t>& arrow) const {
    const Slot& first = slots_[arrow[0]];
    std::string path = str("M", first.centre, " ", rows_[first.row].top + first.height);
    for (size_t i = 1; i < arrow.size(); ++i) {
      const Slot& from = slots_[arrow[i - 1]];
      const Slot& to = slots_[arrow[i]];
      const int64_t start = rows_[from.row].top + rows_[from.row].height;
      const int64_t end = rows_[to.row].top - (i + 1 == arrow.size() ? kPadding : 0);
      const int64_t middle = (start + end) / 2;
      path += str("V", start, "C", from.centre, " ", middle, " ", to.centre, " ", middle, " ",
                  to.centre, " ", end);
    }
    return str(R"(<path d=")", path, "v", kPadding,
               R"x(" fill="none" stroke="#555" marker-end="url(#glass-arrow)"/>)x", "\n");
  }

  std::string box_svg(const Drawing::Box& box, const Slot& slot) const {
    const int64_t top = rows_[slot.row].top;
    std::string text = str(R"(<rect x=")", slot.centre - slot.width / 2, R"(" y=")", top,
                           R"(" width=")", slot.width, R"(" height=")", slot.height,
                           R"(" rx="5" stroke="#555" fill=")", box.colour(), "\"/>\n");
    for (int64_t i = 0; i < std::ssize(box.lines); ++i) {
      const bool is_saved = i > 0 && box.shape == Drawing::Shape::Node;
      text += str(R"(<text x=")", slot.centre, R"(" y=")", top + (i + 1) * kLineHeight, "\"",
                  i == 0 ? R"( font-weight="bold")" : "", R"( fill=")",
                  is_saved ? "#a04a00" : "#111", "\">", xml_text(box.lines[i]), "</text>\n");
    }
    return text;
  }

  const Drawing& drawing_;
  std::vector<Slot> slots_;  // The boxes, in their order, and then the places where arrows pass.
  std::vector<std::vector<size_t>> arrows_;
  std::vector<Row> rows_;
  int64_t width_ = 0;
  int64_t height_ = 0;
};

}  // namespace

std::string drawing_as_svg(const Drawing& drawing) { return RowLayout(drawing).svg(); }

}  // namespace glass::impl
