// The constants that tune the method. They affect how long a solve takes, never whether its answer is right:
// the thresholds of verification are in verify/, and the sizes of tiles in kernels/.
#pragma once

#include <cstdint>

namespace halcone {

/// docs/method.md explains each rule. A GPU can read these only by value, so `std::min` cannot take them.
struct Parameters {
  // Checks.
  static constexpr int shortest_check_interval = 32;
  static constexpr int longest_check_interval = 256;

  // Restarts. The decays are shares of the fixed-point error at the start of the epoch.
  static constexpr double sufficient_decay = 0.2;
  static constexpr double necessary_decay = 0.5;
  static constexpr double longest_epoch_share = 0.2;  ///< of all the iterations so far

  // The factor on the longest safe step sizes.
  static constexpr double step_size_factor = 0.998;
  static constexpr double step_size_backoff = 0.95;  ///< after a step that proved too long
  static constexpr double most_overflows = 3;        ///< Each halves the factor.

  // The primal weight.
  static constexpr double largest_weight_change = 8;  ///< at one restart
  static constexpr double slow_epoch_iterations = 512;
  static constexpr double outlier_multiple = 100;  ///< of the median cost or bound; larger ones are capped

  // Scaling weights.
  static constexpr int geometric_passes = 4;
  static constexpr int ruiz_passes = 10;
  static constexpr double scaling_pace = 0.5;    ///< how far a weight moves towards its entry's drift
  static constexpr double scaling_floor = 0.01;  ///< the least drift that is counted, beside a typical one
  static constexpr double scaling_interval = 32;
  static constexpr double scaling_interval_with_lanczos = 256;
  static constexpr double runaway_epochs = 4;

  // Shrinking. A margin is a reduced cost over its predicted move.
  static constexpr double fewest_nonzeros_to_shrink = 1e5;
  static constexpr double fewest_nonzeros_to_shrink_on_gpu = 1e6;
  static constexpr std::int64_t longest_column_to_shrink = 16'384;
  static constexpr double largest_shrunk_work = 0.7;    ///< as a share of the whole iteration's
  static constexpr double largest_shrunk_matrix = 0.5;  ///< likewise, which bounds the memory
  static constexpr double least_resting_margin = 2;
  static constexpr double largest_resting_margin = 1e4;
  static constexpr double resting_margin_growth = 2;
  static constexpr double resting_margin_decay = 0.8;
  static constexpr double tolerated_resting_error = 0.25;  ///< a share of the squared dual residual

  // A start from the solution for other costs or bounds.
  static constexpr double warm_start_pace = 0.875;
  static constexpr double warm_start_near_miss = 2;     ///< in tolerances; a nearer start keeps its scales
  static constexpr std::int64_t warm_start_budget = 4;  ///< times the iterations of a solve from the origin
  static constexpr std::int64_t least_warm_start_budget = 2048;

  // When to verify a point, and when to give up.
  static constexpr double caution_growth = 1.2;
  static constexpr double verification_spacing = 1.25;  ///< the growth in iterations that forces another try
  static constexpr double longest_verification_spacing = 2;   ///< the same, if only the normwise figures pass
  static constexpr double latest_componentwise_start = 4096;  ///< on a large problem
  static constexpr double rejections_to_drop_presolve = 12;
  static constexpr double rejections_to_give_up = 100;

  // Work on the host is slow beside a GPU's iterations, so there it is put off by multiples of a *host
  // delay*.
  static constexpr double nonzeros_per_host_delay = 200;
  static constexpr double longest_host_delay = 1024;  ///< in iterations
  static constexpr double host_delays_before_polishing = 4;
  static constexpr double host_delays_between_cone_rescalings = 8;
  static constexpr double host_delays_before_floors = 64;  ///< at the most
  static constexpr double least_host_delay_to_overlap =
      256;  ///< The floors are then found while the GPU iterates.

  // When checks begin to use the floors.
  static constexpr double residual_that_needs_floors = 0.1;
  static constexpr double floors_patience = 1.5;        ///< times the iterations of the first normwise pass
  static constexpr double extra_floors_patience = 2.5;  ///< at the longest host delay
  static constexpr double latest_floors = 1024;

  // A solve has stalled when its error has not halved while its iterations grew by this ratio.
  static constexpr double stall_ratio = 10;
  static constexpr double earliest_stall = 500'000;
  static constexpr double rounding_error = 1e-13;  ///< An error this small stalls sooner.
  static constexpr double earliest_rounding_stall = 10'000;
  static constexpr double marked_growth = 1.1;  ///< A stall is blamed on a point that grew by this ratio.

  // A point that runs away is given thorough scaling, if that changes some ratio of scales by this much.
  static constexpr double earliest_thorough_scaling = 2048;
  static constexpr int thorough_geometric_passes = 1000;
  static constexpr double thorough_scaling_change = 100;

  // Rescaling cones. A change is the natural logarithm of a factor on one entry's size.
  static constexpr double first_cone_rescaling = 256;
  static constexpr double latest_first_cone_rescaling = 2048;  ///< on a GPU
  static constexpr double cone_rescaling_spacing = 1.5;
  static constexpr double last_cone_rescaling = 100'000;
  static constexpr double least_cone_change = 1;    ///< A cone that needs less is left alone.
  static constexpr double largest_cone_change = 2;  ///< at one rescaling
  static constexpr double largest_total_cone_change = 20;
  static constexpr double worthwhile_cone_change = 2.5;   ///< repays setting the problem up again
  static constexpr double minor_cone_share = 0.1;         ///< of the mean cone's part in the objective
  static constexpr double largest_cone_disagreement = 1;  ///< between the two estimates for a minor cone
  static constexpr double least_head_share = 1e-8;  ///< A smaller head counts as this share of the largest.
  static constexpr double least_diagonal_share = 1e-4;  ///< the same in a semidefinite cone

  // Shearing thin cones. The counts are of iterations.
  static constexpr double thin_cone_misfit = 0.05;      ///< of its ray, to its rows and to the boundary
  static constexpr double least_thin_cone_share = 0.1;  ///< of all the cones
  static constexpr double earliest_shearing = 1024;
  static constexpr double latest_shearing = 20'000;
  static constexpr double end_of_shearing_trial = 50'000;
  static constexpr double error_that_keeps_shearing = 1e-2;

  // Searches for a ray.
  static constexpr double first_ray_search = 32;
  static constexpr double ray_search_spacing = 1.1;
  static constexpr double shortest_ray_search_interval = 512;
  static constexpr double longest_ray_search_interval = 4096;

  // Feasibility polishing.
  static constexpr double first_polish = 256;
  // If the two tolerances are equal, polishing ends after the larger of these counts.
  static constexpr double last_polish = 8192;
  static constexpr double last_polish_per_root_of_nonzeros = 16;
  static constexpr double polish_gap_share =
      0.5;  ///< of the tolerance, which the componentwise gap must be under
  static constexpr double polish_share = 0.25;  ///< of the iterations so far, for each of its two problems

  // The search for a conflict. Its work is counted in iterations times the size of the problem that takes
  // them.
  static constexpr double least_thinning_work = 1e9;
  static constexpr double thinning_work_per_solve = 3;  ///< as a multiple of the first solve's
  static constexpr double most_conflict_iterations =
      100'000;                                      ///< of any one solve, unless the first took more
  static constexpr double set_up_iterations = 500;  ///< what a solve costs besides its iterations
  static constexpr int most_relaxations = 3;
  static constexpr double conflict_tolerance = 1e-9;

  // When the interior-point method takes over. Work is modelled, in nanoseconds.
  static constexpr double dense_operation_time = 0.03;
  static constexpr double dense_operation_time_on_gpu = 0.003;
  static constexpr double usual_finish_steps = 10;
  static constexpr double least_analysis_patience = 0.7;  ///< PDHG's work first, over that of ordering
  static constexpr double most_analysis_patience = 300;
  static constexpr double analysis_work_per_patience = 1e7;
  static constexpr double extra_ordering_patience = 10;
  static constexpr double finish_retry_spacing = 8;  ///< the growth in iterations after a failure
  static constexpr double earliest_finish_retry = 1024;

  // The shares of the host's memory that it may use. A batch may have a scenario on every core.
  static constexpr double finish_memory_share = 0.25;
  static constexpr double finish_memory_share_if_asked = 0.75;
  static constexpr double finish_memory_share_in_batch = 0.01;

  // Its start.
  static constexpr int interior_ruiz_passes = 3;
  static constexpr double starting_caution =
      10;  ///< μ over the scaled error of the point that it starts near
  static constexpr double least_starting_error = 1e-6;

  // Its steps. A share is of the way to the boundary, and is greatest if the predictor is not blocked.
  static constexpr double step_share = 0.999;
  static constexpr double least_step_share = 0.99;
  static constexpr double least_conic_step_share = 0.9;
  static constexpr double short_step = 0.1;
  static constexpr double long_step = 0.8;
  static constexpr double cautious_centring = 0.8;  ///< after a short step
  static constexpr int most_centrality_correctors = 2;

  // Its linear equations.
  static constexpr double regularisation = 1e-9;  ///< of a diagonal entry that is 0
  static constexpr double distant_bound = 1e4;    ///< times the size of its variable
  static constexpr double relative_regularisation = 2e-15;
  static constexpr double error_of_a_breakdown =
      1e6;  ///< in allowed errors; the matrix is then factored again
  static constexpr double rescuing_regularisation = 1e-11;  ///< of every unknown, after a breakdown
  static constexpr double last_regularisation = 1e-8;       ///< after a second one
  static constexpr double largest_tilt = 1e4;
  static constexpr double largest_tilt_change = 10;
  static constexpr double refinement_share = 0.1;
  static constexpr int most_refinements = 10;

  // Its end.
  static constexpr double excess_worth_verifying = 2;
  static constexpr double growth_of_a_ray = 1e4;
  static constexpr double sharp_tolerance = 1e-8;  ///< An answer is taken this far if a few steps will do.
  static constexpr int usual_sharpening_steps = 2;
  static constexpr int most_sharpening_steps = 6;
  static constexpr double interior_patience = 10;  ///< the steps in which μ must halve
  static constexpr double most_interior_steps = 200;
  static constexpr double least_interior_mu = 1e-30;

  // Presolve. A cost is that of one iteration, in nonzeros.
  static constexpr std::int64_t presolve_small_cost = 500'000;  ///< Up to this it always runs to the end.
  static constexpr double presolve_worthwhile_share = 0.02;     ///< repays a copy, or one more round
  static constexpr double presolve_worthwhile_share_on_gpu = 0.4;
  static constexpr double presolve_large_cost_on_gpu = 6e6;  ///< A smaller problem needs a smaller share.
  static constexpr std::int64_t late_presolve = 32'768;      ///< iterations, if it was put off
  static constexpr int most_presolve_rounds = 30;
  static constexpr std::int64_t most_nonzeros_to_presolve_again = 30'000;  ///< on a GPU, after an update

  // Eliminating a network's potentials.
  static constexpr double fewest_potentials = 32;
  static constexpr double least_potential_share = 0.05;     ///< of the variables
  static constexpr double largest_cycle_form_growth = 1.5;  ///< in the cost of an iteration
  static constexpr std::int32_t small_tree_size = 16;

  // The most of a time limit that is set aside for verifying the last point.
  static constexpr double largest_reserved_share = 0.25;

  // Device::automatic. Times are modelled, in nanoseconds.
  static constexpr double gpu_iteration_time = 6'000;  ///< at the least, with some margin
  static constexpr double cpu_time_before_gpu = 2e8;
  static constexpr double cost_that_stays_on_gpu = 1e6;  ///< Presolve will hardly make it too small for one.
  static constexpr double iterations_of_a_short_solve = 1000;

  // Chordal decomposition. Times are in nanoseconds.
  static constexpr int least_chordal_order = 64;
  static constexpr double least_chordal_gain = 4;  ///< in the time of a projection
  static constexpr double least_step_worth_splitting = 5e7;
  static constexpr double hopeless_interior_step = 6e10;

  // The low-rank method.
  static constexpr int least_low_rank_order = 200;
  static constexpr double low_rank_budget = 6;                ///< in steps of the interior-point method
  static constexpr double fewest_low_rank_iterations = 1500;  ///< that the budget must pay for
  static constexpr double least_low_rank_work_for_gpu = 2e6;  ///< of an iteration

  /// The seconds that a stopped solve may spend on measuring its point, or this share of its time if that is
  /// more.
  static constexpr double stopping_grace = 0.4;
  static constexpr double stopping_grace_share = 0.03;
};

}  // namespace halcone
