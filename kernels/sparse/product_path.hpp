#pragma once

namespace halcone::kernels {

/// How a GPU makes its sparse products.
enum class ProductPath {
  automatic,  ///< resident in shared memory if the matrix fits, and tiled if not
  tiled,
  cusparse,  ///< the library's product, followed by separate updates
  wide,      ///< tiled, with a small matrix set up as one of over 2³¹ entries is, for tests
};

}  // namespace halcone::kernels
