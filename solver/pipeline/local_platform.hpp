// The Platform of a solve in one process, which holds the whole problem.
#pragma once

#include "solver/core/sparse_matrices.hpp"
#include "solver/core/validate.hpp"
#include "solver/pipeline/platform.hpp"
#include "solver/verify/certificate.hpp"

namespace halcone {

class LocalPlatform : public Platform {
 public:
  /// The problem and the options must outlive it.
  LocalPlatform(const Problem& problem, const Options& options)
      : device(options), options_(options), formulation_{problem, nullptr, options.threads} {}

  const Ranks& ranks() const override { return only_rank(); }
  void collectively(const std::function<void()>& work) const override { work(); }

  void begin_solve(Controller& controller) override {
    formulation_.threads = options_.threads;
    if (convexity == Convexity::nearly) controller.warn(nearly_convex_warning);
    device.check_request();
  }

  std::optional<std::string> crossed_bounds() const override {
    return find_crossed_bounds(formulation_.original, formulation_.threads);
  }

  Formulation& formulation() override { return formulation_; }

  Reformulation formulate(Occasion occasion, const Controller& controller,
                          const kernels::Poll& poll) override {
    if (!options_.presolve && !has_sparse_matrices(formulation_.original)) return Reformulation::untouched;
    occasion.may_defer =
        options_.method != Method::interior_point && device.starts_on_gpu(formulation_.original);
    return presolve.refresh(occasion, options_, controller.deadline(), poll);
  }

  void drop_presolve() override {
    formulation_.presolved.reset();
    formulation_.presolve_is_deferred = false;
  }

  PlacedBackend make_backend(std::int64_t iterations, const Controller& controller,
                             const kernels::Poll& poll) override {
    return device.make_backend(formulation_.working(), iterations, controller.deadline(), poll);
  }

  int gpu() const override { return device.gpu(); }
  bool has_gpu() override { return device.has_gpu(); }
  std::int64_t iterations_until_gpu() const override {
    return device.iterations_until_gpu(formulation_.working());
  }

  Convexity convexity = Convexity::exact;
  DeviceChoice device;
  PresolveCache presolve{formulation_};

 private:
  const Options& options_;
  Formulation formulation_;
};

}  // namespace halcone
