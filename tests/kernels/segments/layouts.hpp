// Seeded layouts that reach every mapping of both back ends.
#pragma once

#include <algorithm>
#include <random>
#include <string>
#include <vector>

#include <halcone/kernels/norms.hpp>

namespace halcone::test {

struct SegmentLayout {
  std::string name;
  std::vector<kernels::Segment> segments;
  int length = 0;

  void add(int size, int gap = 0) {
    segments.push_back({length + gap, size});
    length += gap + size;
  }
};

/// Every small size, and the sizes around each point where a mapping changes.
inline SegmentLayout edge_layout() {
  SegmentLayout layout{"sizes at the edges"};
  for (int size = 1; size <= 66; ++size) layout.add(size);
  // 14,320 is the longest segment that one block holds on Hopper.
  for (const int edge : {128, 256, 1024, 2048, 2560, 4096, 5120, 14320, 16384, 32768}) {
    for (int size = edge - 1; size <= edge + 2; ++size) layout.add(size);
  }
  return layout;
}

/// Shuffled sizes, some with gaps between them; enough for full tiles and for a second launch.
inline SegmentLayout mixed_layout() {
  std::vector<int> sizes;
  for (const int size : {3, 4, 10, 33, 100, 257, 1000, 2047, 2048, 2049, 4096, 4097, 10000, 50000, 150000}) {
    sizes.insert(sizes.end(), 150000 / size, size);
  }
  std::mt19937 random(1);
  std::ranges::shuffle(sizes, random);
  SegmentLayout layout{"a shuffled mix"};
  for (const int size : sizes) layout.add(size, random() % 8 == 0 ? static_cast<int>(random() % 7) : 0);
  return layout;
}

inline SegmentLayout uniform_layout(int count, int size, int gap) {
  SegmentLayout layout{std::to_string(count) + " of size " + std::to_string(size)};
  for (int i = 0; i < count; ++i) layout.add(size, gap);
  return layout;
}

inline std::vector<SegmentLayout> segment_layouts() {
  return {uniform_layout(0, 1, 0),
          uniform_layout(3000, 1, 0),
          uniform_layout(3000, 2, 1),
          uniform_layout(3000, 4, 0),
          uniform_layout(20, 3, 5000),
          uniform_layout(1, 500, 3),
          uniform_layout(1, 300001, 1),
          edge_layout(),
          mixed_layout()};
}

}  // namespace halcone::test
