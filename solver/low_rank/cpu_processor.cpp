#include <cstring>
#include <vector>

#include "kernels/cones/team.hpp"
#include "kernels/cpu/dispatch.hpp"
#include "kernels/cpu/panel.hpp"
#include "kernels/cpu/threads.hpp"
#include "solver/low_rank/processor.hpp"

namespace halcone::low_rank {
namespace {

/// One thread, with a strip in its vector registers.
struct StripTeam : kernels::SoloTeam {
  struct Strip : kernels::PanelRow<strip_width> {
    Strip operator+(const Strip& other) const { return {{lanes + other.lanes}}; }
    Strip operator*(const Strip& other) const { return {{lanes * other.lanes}}; }
    Strip operator*(double factor) const { return {{lanes * factor}}; }
    void operator+=(const Strip& other) { lanes += other.lanes; }
  };

  static Strip load(const double* from) {
    Strip strip;
    std::memcpy(&strip.lanes, from, sizeof strip);
    return strip;
  }
  static void store(double* to, const Strip& strip) { std::memcpy(to, &strip.lanes, sizeof strip); }
  static double total(const Strip& strip) { return strip.sum(); }
  static bool leads() { return true; }
};

class CpuProcessor final : public Processor {
 public:
  explicit CpuProcessor(int threads) : threads_(kernels::resolve_threads(threads)) {}

  void* allocate(std::size_t bytes) override { return arrays_.emplace_back(bytes / sizeof(Line) + 1).data(); }
  void release() override { arrays_.clear(); }
  void copy(void* to, const void* from, std::size_t bytes) override {
    if (bytes > 0) std::memcpy(to, from, bytes);
  }

  Sums run(Pass pass, const Operands& operands, int count, double work) override {
    constexpr int chunk = 64;
    constexpr double work_per_thread = 1e4;
    partial_sums_.resize((count + chunk - 1) / chunk);
    const int threads = static_cast<int>(std::clamp<double>(work / work_per_thread, 1, threads_));
    with_pass(pass, [&](auto constant) {
      kernels::for_each_in_runs(std::ssize(partial_sums_), threads, [&](std::int64_t part) {
        kernels::run_vectorised([&] {
          const Operands own = operands;
          Sums sums{};
          for (int index = static_cast<int>(part) * chunk, end = std::min(count, index + chunk); index < end;
               ++index)
            perform<decltype(constant)::value>(StripTeam{}, own, index, sums);
          partial_sums_[part] = sums;
        });
      });
    });
    Sums sums{};
    for (std::size_t part = 0; has_sums(pass) && part < partial_sums_.size(); ++part)
      sums.merge(partial_sums_[part]);
    return sums;
  }

 private:
  using Line = kernels::PanelRow<strip_width>;

  int threads_;
  std::vector<std::vector<Line>> arrays_;
  std::vector<Sums> partial_sums_;
};

}  // namespace

std::unique_ptr<Processor> make_cpu_processor(int threads) { return std::make_unique<CpuProcessor>(threads); }

}  // namespace halcone::low_rank
