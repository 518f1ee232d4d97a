#include "worker/images/axis.hpp"

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <numeric>
#include <span>

// The order of operations, and where a float stands in for a double, decide the last bit of a
// weight. Both are PDFium's.

namespace spool::worker::images {
namespace {

int floor_of(double value) { return static_cast<int>(std::floor(value)); }

class Weigher {
 public:
  explicit Weigher(const Stretch& stretch)
      : step_(static_cast<double>(stretch.source) / stretch.target),
        origin_(stretch.target < 0 ? stretch.source : 0),
        smooth_(stretch.smooth) {
    const double rough_step =
        static_cast<float>(stretch.source) / static_cast<float>(stretch.target);
    const int shift = std::min(stretch.target, 0);
    const double one_end = rough_step * (stretch.from + shift);
    const double other_end = rough_step * (stretch.to + shift);
    lowest_ = std::max(floor_of(std::min(one_end, other_end)), 0);
    highest_ = std::min(-floor_of(-std::max(one_end, other_end)), stretch.source) - 1;
  }

  /// Appends a target pixel's weights, and gives the source pixel of the first.
  int weigh(int pixel, std::vector<int>& weights) const {
    return std::abs(step_) < 1 ? enlarge(pixel, weights) : shrink(pixel, weights);
  }

 private:
  static constexpr int whole = Axis::whole;

  static int in_units(double share) { return static_cast<int>(std::lround(share * whole)); }

  int enlarge(int pixel, std::vector<int>& weights) const {
    const double centre = pixel * step_ + step_ / 2 + origin_;
    const double reach = smooth_ ? 0.5 : 0;
    const int first = std::max(floor_of(centre - reach), lowest_);
    const int last = std::min(floor_of(centre + reach), highest_);
    if (first == last) {
      weights.push_back(whole);
    } else if (first < last) {
      const int second = in_units(centre - first - 0.5);
      weights.insert(weights.end(), {whole - second, second});
    }
    return first;
  }

  int shrink(int pixel, std::vector<int>& weights) const {
    const double start = pixel * step_ + origin_;
    const int first = std::max(floor_of(std::min(start, start + step_)), lowest_);
    const int last = std::min(floor_of(std::max(start, start + step_)), highest_);
    if (first > last) return first;
    int left = whole;
    double carried = 0;
    for (int tap = first; tap < last; ++tap) {
      const double edge = (tap - origin_) / step_;
      const double next_edge = (tap + 1 - origin_) / step_;
      const double share = std::max(0.0, std::min<double>(std::max(edge, next_edge), pixel + 1) -
                                             std::max<double>(std::min(edge, next_edge), pixel));
      weights.push_back(in_units(share + carried));
      carried = share - static_cast<double>(weights.back()) / whole;
      left -= weights.back();
    }
    if (left > 0) {
      weights.push_back(left);
    } else {
      weights.back() += left;
    }
    return first;
  }

  double step_;
  double origin_;
  bool smooth_;
  int lowest_;  // The source pixels that the wanted part covers.
  int highest_;
};

}  // namespace

std::optional<Axis> make_axis(const Stretch& stretch) {
  const Weigher weigher(stretch);
  Axis axis;
  std::vector<int> weights;
  std::vector<std::size_t> starts{0};
  for (int i = 0; i < stretch.to - stretch.from; ++i) {
    int first = weigher.weigh(stretch.target < 0 ? stretch.to - 1 - i : stretch.from + i, weights);
    const std::size_t start = starts.back();
    if (weights.size() == start) return std::nullopt;
    for (; weights[start] == 0; ++first) {
      weights.erase(weights.begin() + static_cast<std::ptrdiff_t>(start));
    }
    axis.firsts.push_back(first);
    axis.taps = std::max(axis.taps, weights.size() - start);
    starts.push_back(weights.size());
  }
  if (!std::ranges::is_sorted(axis.firsts) || std::ranges::min(weights) < 0) return std::nullopt;

  axis.weights.resize(axis.size() * axis.taps);
  for (std::size_t i = 0; i < axis.size(); ++i) {
    const int overhang = std::max(axis.firsts[i] + static_cast<int>(axis.taps) - stretch.source, 0);
    axis.firsts[i] -= overhang;
    std::copy(weights.data() + starts[i], weights.data() + starts[i + 1],
              &axis.weights[i * axis.taps + static_cast<std::size_t>(overhang)]);
  }
  return axis;
}

}  // namespace spool::worker::images
